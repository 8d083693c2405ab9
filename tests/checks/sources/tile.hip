// Clang asks for gfx11-insts here, which gfx12 has too.
#include <hip/hip_runtime.h>
typedef _Float16 h16 __attribute__((ext_vector_type(16)));
typedef float f8 __attribute__((ext_vector_type(8)));
extern "C" __global__ void tile(const h16* a, f8* c) { c[threadIdx.x] = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a[threadIdx.x], a[threadIdx.x + 32], c[threadIdx.x]); }
