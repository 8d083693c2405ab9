#include <hip/hip_runtime.h>

// The intrinsic needs a constant, which it has only once the loop is unrolled. So the first IR does not verify.
__attribute__((device)) void nap(int) __asm("llvm.amdgcn.s.sleep");

__attribute__((global)) void k() {
#pragma unroll
  for (int i = 0; i < 3; i++) nap(i);
}
