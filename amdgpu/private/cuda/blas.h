/* cublas_v2.h, which brings the types of 16 bits with it. */
#ifndef AMDGPU_CUDA_BLAS_H
#define AMDGPU_CUDA_BLAS_H

#include "bf16.h"

#ifdef __cplusplus
extern "C++" {
namespace amdgpu_cuda {
inline hipblasComputeType_t computed_as(hipDataType type) {
  if (type == HIP_R_16F) return HIPBLAS_COMPUTE_16F;
  if (type == HIP_R_32I) return HIPBLAS_COMPUTE_32I;
  return type == HIP_R_64F || type == HIP_C_64F ? HIPBLAS_COMPUTE_64F : HIPBLAS_COMPUTE_32F;
}
}  /* namespace amdgpu_cuda */

/* In C++, cuBLAS also takes a type of data as the type to compute in. */
template <class = void>
hipblasStatus_t hipblasGemmEx(hipblasHandle_t handle, hipblasOperation_t a_op, hipblasOperation_t b_op, int rows, int columns, int depth,
                              const void* alpha, const void* a, hipDataType a_type, int a_lead, const void* b, hipDataType b_type, int b_lead,
                              const void* beta, void* c, hipDataType c_type, int c_lead, hipDataType compute, hipblasGemmAlgo_t way) {
  return hipblasGemmEx(handle, a_op, b_op, rows, columns, depth, alpha, a, a_type, a_lead, b, b_type, b_lead, beta, c, c_type, c_lead,
                       amdgpu_cuda::computed_as(compute), way);
}
}
#endif

#endif
