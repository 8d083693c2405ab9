#include "examples/hip/saxpy.h"

namespace {

constexpr unsigned kBlockSize = 256;

template <typename T>
__global__ __launch_bounds__(kBlockSize) void saxpy_kernel(T a, const T* x, T* y, std::size_t count) {
  std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) y[i] = a * x[i] + y[i];
}

}  // namespace

template <typename T>
hipError_t saxpy(T a, const T* x, T* y, std::size_t count) {
  if (count == 0) return hipSuccess;
  if (!x || !y) return hipErrorInvalidValue;
  saxpy_kernel<<<(count + kBlockSize - 1) / kBlockSize, kBlockSize>>>(a, x, y, count);
  return hipGetLastError();
}

template hipError_t saxpy(float, const float*, float*, std::size_t);
template hipError_t saxpy(double, const double*, double*, std::size_t);
