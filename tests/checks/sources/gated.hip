// A generic leaves this kernel empty.
#include <hip/hip_runtime.h>
extern "C" __global__ void gated(float* v) {
#if defined(__gfx1100__) || defined(__gfx1101__) || defined(__gfx1151__)
  v[threadIdx.x] = v[threadIdx.x] * 3.f + 1.f;
#endif
}
