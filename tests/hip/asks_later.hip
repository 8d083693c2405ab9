// The same text for all, in which the assembler tells GPUs apart.
#include <hip/hip_runtime.h>

extern "C" __global__ void stepping(int* out) {
#ifdef __HIP_DEVICE_COMPILE__
  asm("v_mov_b32 %0, .amdgcn.gfx_generation_minor" : "=v"(*out));
#endif
}
