/* cuda_bf16.h. Only clang can read HIP's header. */
#ifndef AMDGPU_CUDA_BF16_H
#define AMDGPU_CUDA_BF16_H

#include "fp16.h"

#ifdef __HIP__
extern "C++" {
#include <hip/hip_bf16.h>

namespace amdgpu_cuda {
AMDGPU_CUDA_BOTH float real(__hip_bfloat16 x) { return __bfloat162float(x); }
template <> AMDGPU_CUDA_BOTH __hip_bfloat16 nearest<__hip_bfloat16>(float x) { return __float2bfloat16(x); }
}  /* namespace amdgpu_cuda */

AMDGPU_CUDA_CONVERSIONS(bfloat16, __hip_bfloat16, 8)
AMDGPU_CUDA_FUNCTIONS(__hip_bfloat16, __hip_bfloat162)

AMDGPU_CUDA_OURS __hip_bfloat16 __float2bfloat16_rn(float x) { return __float2bfloat16(x); }
AMDGPU_CUDA_OURS __hip_bfloat162 make_bfloat162(__hip_bfloat16 x, __hip_bfloat16 y) { return {x, y}; }
AMDGPU_CUDA_OURS __hip_bfloat162 __floats2bfloat162_rn(float x, float y) { return make_bfloat162(x, y); }
AMDGPU_CUDA_OURS __hip_bfloat162 __float2bfloat162_rn(float x) { return make_bfloat162(x, x); }
}
#endif

#endif
