"""Compiles and links one code object, in its device configuration."""

load("//amdgpu/private:providers.bzl", "CodeObjectInfo", "DeviceBuildInfo")
load("//amdgpu/private/actions:hints.bzl", "hip_link_hints", "link_hints")
load("//amdgpu/private/actions:link.bzl", "link_code_object")
load("//amdgpu/private/actions:options.bzl", "linker_options")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE", "find_toolchain")
load(":attributes.bzl", "read_options")
load(":device_code.bzl", "DEVICE_CODE_ATTRS", "compile_device_code")

visibility("//...")

def code_object_info(target, *, file = None, code = None, generated = None, link = None, problem = None, missing = None):
    """Returns `CodeObjectInfo`, whose fields these are."""
    return CodeObjectInfo(target = target, file = file, code = code, generated = generated, link = link, problem = problem, missing = missing)

def _code_object_impl(ctx):
    toolchain, build = find_toolchain(ctx), ctx.attr._build[DeviceBuildInfo]
    target = build.target
    if [file.extension for file in ctx.files.srcs] == ["hsaco"] and not ctx.attr.deps and not ctx.attr.hip_srcs:
        return [code_object_info(target, file = ctx.files.srcs[0])]

    code = compile_device_code(ctx, toolchain, build)
    if code.problems:
        return [code_object_info(target, problem = code.problems.to_list()[0])]
    if code.missing:
        return [code_object_info(target, missing = code.missing.to_list()[0])]
    if not code.objects:
        problem = "there is no source for %s; give it one, or leave that GPU out with `requires` or `families`" % target.id
        return [code_object_info(target, problem = problem)]

    compiles = [each for each in code.units.to_list() if not each.unit.language.startswith("assembler")]
    own = [each for each in compiles if each.output.owner == ctx.label]
    has_hip = [each for each in compiles if each.unit.language == "hip"]
    file, generated, link = link_code_object(
        ctx.actions,
        toolchain = toolchain,
        build = build,
        name = ctx.label.name,
        objects = code.objects,
        copts = toolchain.copts + build.copts + read_options(ctx, "copts"),
        linkopts = linker_options(build.linkopts) + [option for group in code.linkopts.to_list() for option in group],
        inputs = code.link_inputs,
        strip = ctx.attr.strip,
        compiles = {each.unit.applied_options: None for each in own or compiles}.keys(),
        hints = hip_link_hints(target) if has_hip else link_hints(target),
    )
    return [code_object_info(target, file = file, code = code, generated = generated, link = link)]

code_object = rule(
    implementation = _code_object_impl,
    attrs = DEVICE_CODE_ATTRS | {"strip": attr.bool()},
    provides = [CodeObjectInfo],
    toolchains = [TOOLCHAIN_TYPE],
)
