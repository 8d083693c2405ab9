#include "mixed.h"

template <class T, std::enable_if_t<std::is_floating_point<T>::value, int>>
T half_of(T length) {
  return length / 2;
}
template float half_of<float>(float);

int in_cc_threads(int (*work)()) {
  int sum = 0;
#pragma omp parallel num_threads(3) reduction(+ : sum)
  sum += work();
  return sum;
}
