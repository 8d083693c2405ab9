#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>

#include "examples/hip/saxpy.h"

#define CHECK(condition) ((condition) ? 0 : (std::printf("failed: %s\n", #condition), std::exit(1), 0))

int main() {
  CHECK(saxpy<double>(2, nullptr, nullptr, 0) == hipSuccess);
  CHECK(saxpy<double>(2, nullptr, nullptr, 1) == hipErrorInvalidValue);

  int gpus = 0;
  CHECK(hipGetDeviceCount(&gpus) == hipSuccess);
  double* values;
  CHECK(hipMallocManaged(&values, 2 * sizeof(double)) == hipSuccess);
  values[0] = 3, values[1] = 4;
  CHECK(saxpy(2.0, values, values + 1, 1) == hipSuccess);
  CHECK(hipDeviceSynchronize() == hipSuccess);
  CHECK(values[1] == 10);
}
