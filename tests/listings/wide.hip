#include <hip/hip_runtime.h>

// 96 VGPRs cost gfx1100 nothing, but they do cost the generic, whose code it shares here.
__global__ void wide() { asm volatile("" ::: "v95"); }
