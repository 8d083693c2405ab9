#include <hip/hip_runtime.h>

#include <cstdio>

#include "examples/hip/saxpy.h"

constexpr unsigned kCount = 1024;

__global__ void number(float* values) { values[threadIdx.x] = threadIdx.x; }

static hipError_t run() {
  hipDeviceProp_t gpu;
  if (hipError_t error = hipGetDeviceProperties(&gpu, 0)) return error;
  std::printf("Running on %s\n", gpu.gcnArchName);

  float *values, last = 0;
  if (hipError_t error = hipMalloc(&values, kCount * sizeof(float))) return error;
  number<<<1, kCount>>>(values);
  if (hipError_t error = saxpy(2.0f, values, values, kCount)) return error;
  if (hipError_t error = hipMemcpy(&last, values + kCount - 1, sizeof last, hipMemcpyDefault)) return error;
  std::printf("2 * %u + %u = %g\n", kCount - 1, kCount - 1, last);
  return hipFree(values);
}

int main() {
  int gpus = 0;
  if (hipError_t error = hipGetDeviceCount(&gpus)) {
    std::printf("No GPU to run on: %s\n", hipGetErrorString(error));
    return 0;
  }
  hipError_t error = run();
  if (error) std::fprintf(stderr, "%s\n", hipGetErrorString(error));
  return error ? 1 : 0;
}
