// Two runs of this add up to the counts in the comments of the other files.
#include <sys/wait.h>
#include <unistd.h>

#include "counted.h"

int main() {
  int sum = twice(clip(3)) + larger(1, 2) + larger(1.f, 2.f);
  if (!fork()) return clip(3) != 3;
  wait(nullptr);
  return clip(3) + sum != 13;
}
