/* CUDA's runtime API, where renaming is not enough. This is also read as C. */
#ifndef AMDGPU_CUDA_RUNTIME_H
#define AMDGPU_CUDA_RUNTIME_H

#ifdef HIP_INCLUDE_HIP_HIP_RUNTIME_API_H
#define AMDGPU_CUDA_AFTER_HIP
#endif

#ifdef __cplusplus
#define AMDGPU_CUDA_INLINE inline
extern "C++" {
/* The standard headers that HIP's includes, before the macro below can reach them. */
#include <climits>
#include <cstddef>
#include <cstdint>
#include <hip/hip_vector_types.h>
/* CUDA's error codes may be ignored. */
#define nodiscard maybe_unused
#include <hip/hip_runtime_api.h>
#undef nodiscard
#else
#define AMDGPU_CUDA_INLINE static inline
#endif
#include <hip/hip_runtime.h>

#ifndef CUDART_CB
#define CUDART_CB
#define CUDA_CB
#define CUDARTAPI
#define CUDAAPI
#endif

/* HIP aligns these to 32 bytes, which would change the layout of a struct. */
typedef double4 hipified_double4 __attribute__((aligned(16)));
typedef long4 hipified_long4 __attribute__((aligned(16)));
typedef longlong4 hipified_longlong4 __attribute__((aligned(16)));
typedef ulong4 hipified_ulong4 __attribute__((aligned(16)));
typedef ulonglong4 hipified_ulonglong4 __attribute__((aligned(16)));

/* Host code sizes its launches by these, so they have to agree with the kernels' warpSize. */
AMDGPU_CUDA_INLINE hipError_t hipified_cudaGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  const hipError_t status = hipGetDeviceProperties(properties, device);
  if (status == hipSuccess) properties->warpSize = 32;
  return status;
}

AMDGPU_CUDA_INLINE hipError_t hipified_cudaDeviceGetAttribute(int* result, hipDeviceAttribute_t attribute, int device) {
  const hipError_t status = hipDeviceGetAttribute(result, attribute, device);
  if (status == hipSuccess && attribute == hipDeviceAttributeWarpSize) *result = 32;
  return status;
}
#define hipified_cuDeviceGetAttribute hipified_cudaDeviceGetAttribute

#ifndef __cplusplus
typedef hipError_t hipified_CUresult;
#else
/* Programs overload functions for the driver's errors and the runtime's, which are one type in HIP. */
struct hipified_CUresult {
  hipError_t status;
  hipified_CUresult() = default;
  constexpr hipified_CUresult(hipError_t given) : status(given) {}
  constexpr explicit hipified_CUresult(int given) : status(hipError_t(given)) {}
  constexpr operator hipError_t() const { return status; }
};

#ifdef __HIP__
/* Since CUDA 13, a context takes these. HIP has none of their members. */
struct hipified_CUctxCreateParams {};
template <class = void> hipError_t hipCtxCreate(hipCtx_t* context, const hipified_CUctxCreateParams*, unsigned flags, hipDevice_t device) {
  return hipCtxCreate(context, flags, device);
}
#endif

/* CUDA takes a kernel where HIP wants a void*. */
template <class Kernel> hipError_t hipFuncGetAttributes(hipFuncAttributes* result, Kernel* kernel) {
  return hipFuncGetAttributes(result, (const void*)kernel);
}
template <class Kernel> hipError_t hipFuncSetAttribute(Kernel* kernel, hipFuncAttribute attribute, int setting) {
  return hipFuncSetAttribute((const void*)kernel, attribute, setting);
}
template <class Kernel> hipError_t hipFuncSetCacheConfig(Kernel* kernel, hipFuncCache_t setting) {
  return hipFuncSetCacheConfig((const void*)kernel, setting);
}
template <class Kernel> hipError_t hipFuncSetSharedMemConfig(Kernel* kernel, hipSharedMemConfig setting) {
  return hipFuncSetSharedMemConfig((const void*)kernel, setting);
}
template <class Kernel>
hipError_t hipLaunchKernel(Kernel* kernel, dim3 grid, dim3 block, void** arguments, size_t shared = 0, hipStream_t stream = 0) {
  return hipLaunchKernel((const void*)kernel, grid, block, arguments, shared, stream);
}

/* Short forms that CUDA has. As templates, they give way if HIP gains them. */
template <class Kernel>
hipError_t hipLaunchCooperativeKernel(Kernel* kernel, dim3 grid, dim3 block, void** arguments, size_t shared = 0) {
  return hipLaunchCooperativeKernel((const void*)kernel, grid, block, arguments, (unsigned)shared, hipStream_t());
}
template <class = void> hipError_t hipEventCreate(hipEvent_t* event, unsigned flags) {
  return hipEventCreateWithFlags(event, flags);
}
template <class = void> hipError_t hipGraphInstantiate(hipGraphExec_t* result, hipGraph_t graph, unsigned long long flags = 0) {
  return hipGraphInstantiateWithFlags(result, graph, flags);
}
}
#endif

#endif
