"""Gathers what all device code in one configuration is built with, so that each rule has one dep."""

load("//amdgpu/private:context.bzl", "amdgpu_context")
load("//amdgpu/private:providers.bzl", "DeviceBuildInfo", "DeviceTargetInfo")
load("//amdgpu/private/actions:compile.bzl", "run_cc1")
load("//amdgpu/private/actions:device_libs.bzl", "device_libraries")
load("//amdgpu/private/actions:languages.bzl", "options_by_language")
load("//amdgpu/private/actions:processor_libs.bzl", "hip_libraries", "processor_libraries")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE")

visibility("//...")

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

def _device_build_impl(ctx):
    context, target, mode = amdgpu_context(ctx), ctx.attr._target[DeviceTargetInfo], ctx.var["COMPILATION_MODE"]
    toolchain = context.toolchain
    can_build = target.processor and not toolchain.problem
    files = processor_libraries(context, target.processor) if can_build else []
    linked = device_libraries(toolchain, target, files[0]) if files else []
    settings = _settings_module(context, target) if can_build else []
    return [context.flags, DeviceBuildInfo(
        hip_libraries = hip_libraries(files),
        isa_library = files[0] if files else None,
        language_options = options_by_language(toolchain, target, mode) if can_build else {},
        link_inputs = depset(linked + settings + [context.flags.scripts["internal.map"]]),
        link_libraries = tuple(linked),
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
