"""Gathers `FlagsInfo`. There is one target for each need of Python, and all GPUs' configurations share it."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("//amdgpu/private:providers.bzl", "BuildToolInfo", "FlagsInfo")
load("//amdgpu/private/toolchain:settings.bzl", "to_host")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE")

visibility("//...")

def _flags_impl(ctx):
    return [FlagsInfo(
        checks = ctx.attr._checks[BuildSettingInfo].value,
        compress = ctx.attr._compress[BuildSettingInfo].value,
        copts = tuple(ctx.attr._copt[BuildSettingInfo].value),
        cxxopts = tuple(ctx.attr._cxxopt[BuildSettingInfo].value),
        linkopts = ctx.attr._linkopt[BuildSettingInfo].value,
        scripts = {file.basename: file for file in ctx.files._scripts},
        skip_copts = ctx.attr._skip_copt[BuildSettingInfo].value,
        verify = ctx.attr._verify[BuildSettingInfo].value,
        tool = ctx.attr.tool[BuildToolInfo] if ctx.attr.tool else None,
    )]

_FLAGS = ["checks", "compress", "copt", "cxxopt", "linkopt", "skip_copt", "verify"]

_ATTRS = {"_" + name: attr.label(default = "//:" + name) for name in _FLAGS} | {
    "tool": attr.label(cfg = "exec", providers = [BuildToolInfo]),
    "_scripts": attr.label(default = "//amdgpu/private/templates:scripts"),
}

flags = rule(implementation = _flags_impl, attrs = _ATTRS, cfg = to_host)

# Where the build tool runs clang, Python has to be for clang's execution platform.
flags_beside_clang = rule(implementation = _flags_impl, attrs = _ATTRS, cfg = to_host, toolchains = [TOOLCHAIN_TYPE])
