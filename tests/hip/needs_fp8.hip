// The same text for gfx942 and gfx950, which their generic cannot compile.
#include <hip/hip_runtime.h>

extern "C" __global__ void widen(float* out, int bits) { *out = __builtin_amdgcn_cvt_f32_fp8(bits, 0); }
