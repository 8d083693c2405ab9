"""Rules that build AMD GPU code objects."""

load("//amdgpu/private:public_providers.bzl", _AmdgpuSelectionInfo = "AmdgpuSelectionInfo")
load("//amdgpu/private/rules:bundle.bzl", _amdgpu_bundle = "amdgpu_bundle")
load("//amdgpu/private/rules:coverage_test.bzl", _amdgpu_coverage_test = "amdgpu_coverage_test")
load("//amdgpu/private/rules:device_library.bzl", _amdgpu_device_library = "amdgpu_device_library")
load("//amdgpu/private/rules:import.bzl", _amdgpu_import = "amdgpu_import")
load("//amdgpu/private/rules:library.bzl", _amdgpu_library = "amdgpu_library")
load("//amdgpu/private/rules:load_test.bzl", _amdgpu_load_test = "amdgpu_load_test")
load("//amdgpu/private/rules:resource_test.bzl", _amdgpu_resource_test = "amdgpu_resource_test")
load("//amdgpu/private/rules:variants.bzl", _amdgpu_variants = "amdgpu_variants")

amdgpu_device_library = _amdgpu_device_library
amdgpu_library = _amdgpu_library
amdgpu_import = _amdgpu_import
amdgpu_bundle = _amdgpu_bundle
amdgpu_coverage_test = _amdgpu_coverage_test
amdgpu_resource_test = _amdgpu_resource_test
amdgpu_load_test = _amdgpu_load_test
amdgpu_variants = _amdgpu_variants
AmdgpuSelectionInfo = _AmdgpuSelectionInfo
