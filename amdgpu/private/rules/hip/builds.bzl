"""Gathers what HIP targets are built with for each GPU. It needs no GPU's configuration, and all targets share it."""

load("@bazel_skylib//lib:shell.bzl", "shell")
load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("//amdgpu/private:context.bzl", "amdgpu_context")
load("//amdgpu/private:providers.bzl", "DeviceBuildInfo", "HipBuildsInfo")
load("//amdgpu/private/actions:languages.bzl", "device_options_for")
load("//amdgpu/private/actions:processor_libs.bzl", "hip_libraries", "processor_libraries")
load("//amdgpu/private/config:device_target.bzl", "device_target_info")
load("//amdgpu/private/model:rocm.bzl", "code_object_version")
load("//amdgpu/private/model:table.bzl", "TABLE")
load("//amdgpu/private/model:target_id.bzl", "target_id")
load("//amdgpu/private/toolchain:settings.bzl", "to_host")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE")

visibility("//...")

def _lld_script(context):
    """A link would reach a remote executor as a copy, which no longer finds its shared libraries."""
    script = context.actions.declare_file("linker/lld")
    context.actions.write(script, '#!/bin/sh\nexec %s "$@"\n' % shell.quote(context.toolchain.lld.executable.path), is_executable = True)
    return script

def _hip_builds_impl(ctx):
    context, mode = amdgpu_context(ctx), ctx.var["COMPILATION_MODE"]
    version, error = code_object_version(ctx.attr._rocm[BuildSettingInfo].value)
    if error or context.toolchain.problem:
        return [HipBuildsInfo(builds = {})]  # Each HIP target reports it.

    lld, builds = _lld_script(context), {}
    known = [TABLE.processors[name] for name in context.toolchain.processors if name in TABLE.processors]
    libraries = {processor.name: hip_libraries(processor_libraries(context, processor)) for processor in known}
    for code_object in TABLE.code_objects:
        name = target_id.split(code_object)[0]
        for wave in TABLE.processors[name].wave_sizes if name in libraries else []:
            target = device_target_info(code_object, wave, version)
            builds[code_object, wave] = DeviceBuildInfo(
                hip_libraries = libraries[name],
                language_options = {"hip": device_options_for(context.toolchain, target, mode, "hip")},
                lld = lld,
                mode = mode,
                target = target,
            )
    return [HipBuildsInfo(builds = builds)]

hip_builds = rule(
    implementation = _hip_builds_impl,
    attrs = {
        "_flags": attr.label(default = "//amdgpu/private:flags"),
        "_rocm": attr.label(default = "//:rocm"),
    },
    cfg = to_host,
    toolchains = [TOOLCHAIN_TYPE],
)
