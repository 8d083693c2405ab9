#include "counted.h"

#include "kernel.h"

int clip(int n) {
  if (n > 9)   // runs 6
    return 9;  // runs 0
  int sum = 0;
  for (int i = 0; i < n; i++)
    sum += 1;  // runs 18
  return sum;  // runs 6
}
