// Each way in which host code comes to use what some GPU's code lacks.
#include <hip/hip_runtime.h>

template <class T>
__global__ void store(T* where, T what) {
  *where = what;
}

// Only the host half instantiates the kernel.
template <class T>
__host__ __device__ void put(T* where, T what) {
#ifdef __HIP_DEVICE_COMPILE__
  *where = what;
#else
  store<<<1, 1>>>(where, what);
#endif
}

namespace blas {
template <int Tile>
__global__ void gemm(int* out) {
  *out = Tile;
}
}  // namespace blas

// Only a GPU's half has this macro.
#ifdef __GFX11__
#define LANES 32
#else
#define LANES 64
#endif
template <int Lanes>
__global__ void reduce(int* out) {
  *out = Lanes;
}

#ifndef __gfx1100__
__device__ int scale = 2;
#endif

__global__ void everywhere(int* out) { *out = 1; }

void launch(int* out) {
  put(out, 7);
  blas::gemm<TILE><<<1, 1>>>(out);
  reduce<LANES><<<1, 1>>>(out);
  everywhere<<<1, 1>>>(out);
#ifndef __HIP_DEVICE_COMPILE__
  (void)hipMemcpyToSymbol(scale, out, sizeof *out);
#endif
}
