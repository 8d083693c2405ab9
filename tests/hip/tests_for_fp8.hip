// The same text for gfx942 and gfx950, and another for their generic.
#include <hip/hip_runtime.h>

extern "C" __global__ void widen_if_able(float* out, int bits) {
#if __has_builtin(__builtin_amdgcn_cvt_f32_fp8)
  *out = __builtin_amdgcn_cvt_f32_fp8(bits, 0);
#endif
}
