"""Skips what needs HIP where the toolchain has none, if `--//amdgpu:skip_without_hip` asks for that."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE", "find_toolchain")

visibility("//...")

# For `target_compatible_with`.
NEEDS_HIP = select({
    Label("//amdgpu/private:skips_hip"): [Label("//amdgpu/private:needs_rocm_in_ROCM_PATH_or_opt_rocm")],
    "//conditions:default": [],
})

def needs_of_sources(attrs):
    """Returns `NEEDS_HIP` if a library's attributes name a HIP source, also inside a `select()`."""
    srcs = str(attrs.get("srcs"))
    return NEEDS_HIP if attrs.get("hip_srcs") or '.hip"' in srcs or '.cu"' in srcs else []

def _lacks_hip_impl(ctx):
    toolchain = find_toolchain(ctx)
    is_skipped = ctx.attr._skip[BuildSettingInfo].value and not toolchain.problem and not toolchain.hip_include
    return [config_common.FeatureFlagInfo(value = str(is_skipped))]

lacks_hip = rule(
    implementation = _lacks_hip_impl,
    attrs = {"_skip": attr.label(default = "//amdgpu:skip_without_hip")},
    toolchains = [TOOLCHAIN_TYPE],
)
