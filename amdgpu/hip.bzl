"""Single-source HIP: kernels and the host code that launches them, in the same files."""

load("//amdgpu/private/rules:rocm_library.bzl", _rocm_library = "rocm_library")
load("//amdgpu/private/rules/hip:hipify.bzl", _hipify = "hipify")
load("//amdgpu/private/rules/hip:macros.bzl", _hip_binary = "hip_binary", _hip_library = "hip_library", _hip_test = "hip_test")

hip_library = _hip_library
hip_binary = _hip_binary
hip_test = _hip_test
hipify = _hipify
rocm_library = _rocm_library
