"""Gathers what all device code in one configuration is built with, so that each rule has one dep."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("//amdgpu/private:providers.bzl", "DeviceBuildInfo", "DeviceTargetInfo")
load("//amdgpu/private/actions:command.bzl", "options_by_language")
load("//amdgpu/private/actions:device_libs.bzl", "PRECISE_MATH", "device_libraries", "isa_library")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE", "find_toolchain")

visibility("//...")

def _device_build_impl(ctx):
    toolchain, target = find_toolchain(ctx), ctx.attr._target[DeviceTargetInfo]
    has_libraries = target.processor and not toolchain.problem and toolchain.device_libs
    isa = isa_library(ctx.actions, toolchain, target.processor) if has_libraries else None
    libraries = device_libraries(toolchain, target, isa, PRECISE_MATH)
    support = {file.basename: file for file in ctx.files._support}
    return [DeviceBuildInfo(
        target = target,
        mode = ctx.var["COMPILATION_MODE"],
        language_options = options_by_language(toolchain, target, ctx.var["COMPILATION_MODE"]) if target.processor else {},
        copts = ctx.attr._copt[BuildSettingInfo].value,
        cxxopts = ctx.attr._cxxopt[BuildSettingInfo].value,
        linkopts = ctx.attr._linkopt[BuildSettingInfo].value,
        isa_library = isa,
        link_libraries = tuple(libraries),
        link_inputs = depset(libraries + [support["internal.map"]]),
        support = support,
    )]

device_build = rule(
    implementation = _device_build_impl,
    attrs = {
        "_copt": attr.label(default = "//:copt"),
        "_cxxopt": attr.label(default = "//:cxxopt"),
        "_linkopt": attr.label(default = "//:linkopt"),
        "_support": attr.label(default = "//amdgpu/private/templates:link_support"),
        "_target": attr.label(default = "//amdgpu/private:device_target"),
    },
    toolchains = [TOOLCHAIN_TYPE],
)
