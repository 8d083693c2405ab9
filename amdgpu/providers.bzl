"""Providers for rules that make or use code objects."""

load(
    "//amdgpu/private:public_providers.bzl",
    _AmdgpuLibraryInfo = "AmdgpuLibraryInfo",
    _AmdgpuSelectionInfo = "AmdgpuSelectionInfo",
    _AmdgpuToolchainInfo = "AmdgpuToolchainInfo",
)

AmdgpuLibraryInfo = _AmdgpuLibraryInfo
AmdgpuSelectionInfo = _AmdgpuSelectionInfo
AmdgpuToolchainInfo = _AmdgpuToolchainInfo
