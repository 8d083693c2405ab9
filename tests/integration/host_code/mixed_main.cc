#include <stdio.h>

#include "mixed.h"

int main() {
  float value = rounded(514);
  int threads = in_cc_threads(count_once);
  printf("%g %d\n", value, threads);
  return value != 256 || threads != 3;
}
