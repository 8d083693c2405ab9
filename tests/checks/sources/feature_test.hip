// A test for a builtin is the right way to ask, so folding it is no fault.
#include <hip/hip_runtime.h>
extern "C" __global__ void k(int* p, float a) {
#if __has_builtin(__builtin_amdgcn_cvt_pk_fp8_f32)
  *p = __builtin_amdgcn_cvt_pk_fp8_f32(a, a, 0, false);
#else
  *p = a;
#endif
}
