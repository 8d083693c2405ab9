"""Compiles and links one code object of a device library, in its device configuration."""

load("//amdgpu/private:context.bzl", "amdgpu_context")
load("//amdgpu/private:providers.bzl", "CodeObjectInfo", "DeviceBuildInfo")
load("//amdgpu/private/actions:link.bzl", "code_object_info", "link_code_object")
load("//amdgpu/private/rules:attributes.bzl", "read_options")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE")
load(":device_code.bzl", "DEVICE_CODE_ATTRS", "compile_device_code")

visibility("//...")

def _code_object_impl(ctx):
    context, build = amdgpu_context(ctx), ctx.attr._flags[DeviceBuildInfo]
    target = build.target
    if [file.extension for file in ctx.files.srcs] == ["hsaco"] and not ctx.attr.deps and not ctx.attr.hip_srcs:
        return [code_object_info(target, file = ctx.files.srcs[0])]

    code = compile_device_code(ctx)
    if code.problems:
        return [code_object_info(target, problem = code.problems.to_list()[0])]
    if code.missing:
        return [code_object_info(target, missing = code.missing.to_list()[0])]
    if not code.objects:
        problem = "there is no source for %s; give it one, or leave that GPU out with `requires` or `families`" % target.id
        return [code_object_info(target, problem = problem)]
    return [link_code_object(
        context,
        build,
        ctx.label.name,
        units = code.units,
        objects = code.objects,
        copts = context.toolchain.copts + list(context.flags.copts) + read_options(ctx, "copts"),
        linkopts = [option for group in code.linkopts.to_list() for option in group],
        inputs = [code.link_inputs],
        strip = ctx.attr.strip,
    )]

code_object = rule(
    implementation = _code_object_impl,
    attrs = DEVICE_CODE_ATTRS | {"strip": attr.bool()},
    provides = [CodeObjectInfo],
    toolchains = [TOOLCHAIN_TYPE],
)
