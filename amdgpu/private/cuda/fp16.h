/* cuda_fp16.h. */
#ifndef AMDGPU_CUDA_FP16_H
#define AMDGPU_CUDA_FP16_H

#include "runtime.h"
#include "narrow.h"
#include "sixteen.h"

#ifdef __cplusplus
extern "C++" {
#include <hip/hip_fp16.h>
#ifdef __HIP__
namespace amdgpu_cuda {
AMDGPU_CUDA_BOTH float real(__half x) { return __half2float(x); }
template <> AMDGPU_CUDA_BOTH __half nearest<__half>(float x) { return __float2half(x); }
}  /* namespace amdgpu_cuda */

AMDGPU_CUDA_CONVERSIONS(half, __half, 5)
AMDGPU_CUDA_FUNCTIONS(__half, __half2)
#endif
}
#endif

#endif
