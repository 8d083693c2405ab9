"""What stands in for each header of the CUDA toolkit.

hipify-perl's list is not used. It names files that ROCm no longer has, and replaces headers that
belong to the user, such as helper_cuda.h.
"""

from __future__ import annotations

from fnmatch import fnmatchcase
from typing import NamedTuple


class Counterpart(NamedTuple):
    hip: str = ""
    """The header to include."""
    part: str = "runtime.h"
    """The header of the layer that follows it."""
    guards: str = ""
    """The macros by which programs ask whether the original was included."""
    library: str = ""
    """Its target in @amdgpu_targets//amdgpu/hip."""
    options: str = ""
    """Macros that make the header closer to CUDA's."""


def _library(name: str, file: str = "", guards: str = "", part: str = "runtime.h") -> Counterpart:
    return Counterpart(f"{name}/{file or name + '.h'}", part, guards, name)


_API = "__CUDA_RUNTIME_API_H__ __DRIVER_TYPES_H__ __VECTOR_TYPES_H__"
RUNTIME = Counterpart(guards="__CUDA_RUNTIME_H__ " + _API)
_BLAS = _library("hipblas", guards="CUBLAS_API_H_", part="blas.h")._replace(
    options="HIPBLAS_V2 HIPBLAS_USE_HIP_HALF"
)

# Patterns, with spaces between them. The first that fits counts.
_TABLE = {
    "cuda_runtime.h": RUNTIME,
    "cuda_runtime_api.h builtin_types.h driver_types.h": Counterpart(guards=_API),
    "cuda.h": Counterpart(guards="__cuda_cuda_h__"),
    "channel_descriptor.h cuda_device_runtime_api.h cuda_profiler_api.h cudaProfiler.h "
    "cuda_surface_types.h cuda_texture_types.h device_atomic_functions.h device_functions.h "
    "device_launch_parameters.h device_types.h driver_functions.h host_defines.h library_types.h "
    "math_functions.h sm_[0-9][0-9]_intrinsics.h sm_[0-9][0-9]_atomic_functions.h "
    "surface_functions.h surface_types.h texture_fetch_functions.h texture_types.h "
    "vector_functions.h vector_types.h": Counterpart(),
    "cuda_fp16.h cuda_fp16.hpp": Counterpart(
        part="fp16.h", guards="__CUDA_FP16_H__ __CUDA_FP16_TYPES_EXIST__"
    ),
    "cuda_bf16.h cuda_bf16.hpp": Counterpart(
        part="bf16.h", guards="__CUDA_BF16_H__ __CUDA_BF16_TYPES_EXIST__"
    ),
    "cuda_fp8.h": Counterpart(part="fp8.h", guards="__CUDA_FP8_H__ __CUDA_FP8_TYPES_EXIST__"),
    "cooperative_groups.h cooperative_groups/reduce.h cooperative_groups/scan.h": Counterpart(
        part="groups.h"
    ),
    "cuComplex.h": Counterpart("hip/hip_complex.h"),
    "cuda_gl_interop.h": Counterpart("hip/hip_gl_interop.h"),
    "math_constants.h": Counterpart("hip/hip_math_constants.h"),
    "nvrtc.h": Counterpart("hip/hiprtc.h", library="hiprtc"),
    "cub/*.cuh": _library("hipcub", "hipcub.hpp", part="cub.h"),
    "cublas_api.h cublas_v2.h": _BLAS,
    "cublasLt.h": _BLAS._replace(hip="hipblaslt/hipblaslt.h", library="hipblaslt", part="bf16.h"),
    "cufft.h": _library("hipfft", guards="_CUFFT_H_"),
    "cufftXt.h": _library("hipfft", "hipfftXt.h", "_CUFFT_H_"),
    "curand.h": _library("hiprand", guards="CURAND_H_"),
    "curand_mtgp32_host.h": _library("hiprand", "hiprand_mtgp32_host.h"),
    "curand_*.h": _library("hiprand", "hiprand_kernel.h"),
    "cusolverDn.h cusolverRf.h cusolverSp.h cusolver_common.h": _library(
        "hipsolver", guards="CUSOLVER_COMMON_H_"
    ),
    "cusparse.h cusparse_v2.h": _library("hipsparse", guards="CUSPARSEAPI"),
    "nccl.h": _library("rccl"),
    # A source that knows HIP includes these, and still has the layer's names.
    "hip/hip_cooperative_groups.h": Counterpart("hip/hip_cooperative_groups.h", "groups.h"),
    "hipcub/hipcub.hpp": _library("hipcub", "hipcub.hpp", part="cub.h"),
}

GUARDS = {guard for counterpart in _TABLE.values() for guard in counterpart.guards.split()}


def counterpart_of(name: str, own: dict[str, str]) -> Counterpart | None:
    """`own` is the user's `names`."""
    if name in own:
        return None if own[name] == name else Counterpart(own[name])
    if name.startswith("thrust/system/cuda/"):
        return Counterpart(name.replace("/cuda/", "/hip/"), library="rocthrust")
    for patterns, counterpart in _TABLE.items():
        if any(fnmatchcase(name, pattern) for pattern in patterns.split()):
            return counterpart
    return None
