"""Gathers what all device code in one configuration is built with, so that each rule has one dep."""

load("@bazel_skylib//lib:shell.bzl", "shell")
load("//amdgpu/private:context.bzl", "amdgpu_context")
load("//amdgpu/private:providers.bzl", "DeviceBuildInfo", "DeviceTargetInfo")
load("//amdgpu/private/actions:compile.bzl", "run_cc1")
load("//amdgpu/private/actions:device_libs.bzl", "ISA_LIBRARY", "NO_LIBRARIES", "device_libraries")
load("//amdgpu/private/actions:languages.bzl", "options_by_language")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE")

visibility("//...")

def _with_own_isa_library(context, processor, name, others):
    """A GPU that is newer than the libraries lacks only one constant. Clang's driver wants all in one folder."""
    major, minor, stepping = [int(part) for part in processor.isa_version.split(".")]
    source = context.actions.declare_file("oclc_isa_version.ll")
    context.actions.write(source, "@__oclc_ISA_version = linkonce_odr hidden addrspace(4) constant i32 %d\n" % (major * 1000 + minor * 100 + stepping))
    files = [context.actions.declare_file("device_libs/" + each) for each in [name] + [file.basename for file in others]]
    run_cc1(context, ["-emit-llvm-bc"], source, files[0], "AmdgpuIsaVersion")
    for link, file in zip(files[1:], others):
        context.actions.symlink(output = link, target_file = file)
    return files

def _libraries(context, processor):
    """Returns the device library that names the processor, and then those that name none."""
    shipped = context.toolchain.device_libs
    name = ISA_LIBRARY + processor.name.removeprefix("gfx") + ".bc"
    others = [file for file in shipped.values() if not file.basename.startswith(ISA_LIBRARY)]
    return [shipped[name]] + others if name in shipped else _with_own_isa_library(context, processor, name, others)

def _settings_module(context, target):
    """From LLVM 24 on, a link takes xnack and sramecc only from module flags, which IR that was written by hand lacks."""
    if context.toolchain.llvm_version < 24 or not target.settings:
        return []
    source, output = [context.actions.declare_file("settings." + end) for end in ["ll", "bc"]]
    flags = ['!{i32 1, !"amdgpu.%s", i32 %d}' % (name, int(sign == "+")) for name, sign in target.settings.items()]
    lines = ["!%d = %s\n" % pair for pair in enumerate(flags)]
    context.actions.write(source, "".join(lines) + "!llvm.module.flags = !{%s}\n" % ", ".join(["!%d" % index for index in range(len(flags))]))
    run_cc1(context, ["-emit-llvm-bc"], source, output, "AmdgpuSettings")
    return [output]

def _lld_script(context):
    """A link would reach a remote executor as a copy, which no longer finds its shared libraries."""
    script = context.actions.declare_file("linker/lld")
    context.actions.write(script, '#!/bin/sh\nexec %s "$@"\n' % shell.quote(context.toolchain.lld.executable.path), is_executable = True)
    return script

def _device_build_impl(ctx):
    context, target, mode = amdgpu_context(ctx), ctx.attr._target[DeviceTargetInfo], ctx.var["COMPILATION_MODE"]
    toolchain = context.toolchain
    can_build = target.processor and not toolchain.problem
    files = _libraries(context, target.processor) if can_build and toolchain.device_libs else []
    linked = device_libraries(toolchain, target, files[0]) if files else []
    settings = _settings_module(context, target) if can_build else []
    return [context.flags, DeviceBuildInfo(
        bin_dir = ctx.bin_dir.path,
        hip_libraries = struct(options = ("--rocm-device-lib-path=" + files[0].dirname,), files = depset(files)) if files else NO_LIBRARIES,
        isa_library = files[0] if files else None,
        language_options = options_by_language(toolchain, target, mode) if can_build else {},
        link_inputs = depset(linked + settings + [context.flags.scripts["internal.map"]]),
        link_libraries = tuple(linked),
        lld = _lld_script(context) if can_build else None,
        mode = mode,
        settings_module = tuple(settings),
        target = target,
    )]

device_build = rule(
    implementation = _device_build_impl,
    attrs = {
        "_flags": attr.label(default = "//amdgpu/private:flags"),
        "_target": attr.label(default = "//amdgpu/private:device_target"),
    },
    toolchains = [TOOLCHAIN_TYPE],
)
