#include <omp.h>

#include "kernel.h"
#include "mixed.h"

float rounded(float value) {
  float brain = static_cast<__bf16>(half_of(value));
  return static_cast<_Float16>(brain);
}

// If the caller's threads were another runtime's, each of them would be alone here.
int count_once() {
  int count = 0;
#pragma omp single
  count = omp_get_num_threads();
  return count;
}
