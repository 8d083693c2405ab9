"""The module extension: toolchains, and additions to the table."""

load("//amdgpu/private/toolchain:extension.bzl", _amdgpu = "amdgpu")

amdgpu = _amdgpu
