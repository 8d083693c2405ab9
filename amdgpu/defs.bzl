"""Rules that build AMD GPU code objects."""

load("//amdgpu/private:public_providers.bzl", _AmdgpuSelectionInfo = "AmdgpuSelectionInfo")
load("//amdgpu/private/rules:variants.bzl", _amdgpu_variants = "amdgpu_variants")
load("//amdgpu/private/rules/device:bundle.bzl", _amdgpu_bundle = "amdgpu_bundle")
load("//amdgpu/private/rules/device:device_library.bzl", _amdgpu_device_library = "amdgpu_device_library")
load("//amdgpu/private/rules/device:import.bzl", _amdgpu_import = "amdgpu_import")
load("//amdgpu/private/rules/device:library.bzl", _amdgpu_library = "amdgpu_library")
load("//amdgpu/private/rules/testing:coverage_test.bzl", _amdgpu_coverage_test = "amdgpu_coverage_test")
load("//amdgpu/private/rules/testing:load_test.bzl", _amdgpu_load_test = "amdgpu_load_test")
load("//amdgpu/private/rules/testing:resource_test.bzl", _amdgpu_resource_test = "amdgpu_resource_test")

amdgpu_device_library = _amdgpu_device_library
amdgpu_library = _amdgpu_library
amdgpu_import = _amdgpu_import
amdgpu_bundle = _amdgpu_bundle
amdgpu_coverage_test = _amdgpu_coverage_test
amdgpu_resource_test = _amdgpu_resource_test
amdgpu_load_test = _amdgpu_load_test
amdgpu_variants = _amdgpu_variants
AmdgpuSelectionInfo = _AmdgpuSelectionInfo
