"""Declares a toolchain from labels."""

load("//amdgpu/private/toolchain:toolchain.bzl", _amdgpu_toolchain = "amdgpu_toolchain")

amdgpu_toolchain = _amdgpu_toolchain
