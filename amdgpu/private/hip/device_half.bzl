"""`<library>.code`: the device half of a HIP target, in the configuration of one GPU."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//amdgpu/private:providers.bzl", "DeviceBuildInfo")
load("//amdgpu/private/actions:command.bzl", "compile_unit")
load("//amdgpu/private/actions:options.bzl", "applied_options", "code_generation_options", "linker_options", "option_problems")
load("//amdgpu/private/rules:attributes.bzl", "object_stem")
load("//amdgpu/private/rules:publish.bzl", "short_label")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE", "find_toolchain")
load(":device_actions.bzl", "compile_for_one_gpu", "compile_relocatable", "link_device_code")
load(":graph.bzl", "merge_graphs")
load(":providers.bzl", "HipDeviceInfo", "HipSupportInfo")
load(":sources.bzl", "SOURCE_ATTRS", "options_of_both_halves", "read_sources", "why_no_hip")

visibility("//...")

def _problem(label, copts, linkopts, of_deps):
    # Here `-march=` is the host's, and clang's driver gives each half only its own.
    problems = option_problems(label, [option for option in copts if not option.startswith(("-march=", "-mcpu="))], linkopts)
    problems += ["%s: remove %s from its options; set `rdc` instead" % (label, option) for option in copts if option in ["-fgpu-rdc", "-fno-gpu-rdc"]]
    problems += of_deps
    return problems[0] if problems else None

def _compile(ctx, toolchain, support, build, library, sources, source):
    options, inputs = options_of_both_halves(toolchain, support, library, source, ctx.attr.rdc), []
    if not ctx.attr.rdc:
        options += ["-B" + support.lld.dirname] + [word for option in linker_options(build.linkopts) for word in ["-Xoffload-linker", option]]
        inputs = [support.lld]
    unit = compile_unit(
        toolchain = toolchain,
        build = build,
        source = source,
        language = "hip",
        context = sources.context,
        copts = sources.copts,
        options = options,
        inputs = depset(inputs, transitive = [toolchain.hip_headers, support.files]),
    )
    common = {"stem": object_stem(ctx.label.name, source), "support": support, "target": build.target, "toolchain": toolchain, "unit": unit}
    if ctx.attr.rdc:
        return compile_relocatable(ctx.actions, label = short_label(library), **common)
    return compile_for_one_gpu(ctx.actions, **common)

def _link(ctx, toolchain, support, build, copts, own):
    compiles = own + merge_graphs(None, ctx.attr.rdc_deps).compiles.to_list()
    late = [option for each in compiles for option in code_generation_options(list(each.unit.applied_options))]
    return link_device_code(
        ctx.actions,
        toolchain = toolchain,
        support = support,
        build = build,
        name = ctx.label.name,
        compiles = compiles,
        copts = applied_options(toolchain.copts + copts, build.target.processor.name, is_hip = True),
        linkopts = linker_options(build.linkopts) + depset(late).to_list(),
        is_final = ctx.attr.is_program,
    ) if compiles else None

def _device_half_impl(ctx):
    toolchain, support, build = find_toolchain(ctx), ctx.attr._support[HipSupportInfo], ctx.attr._build[DeviceBuildInfo]
    library, sources = ctx.label.same_package_label(ctx.label.name.removesuffix(".code")), read_sources(ctx)
    compiles, linked = {}, None
    if not why_no_hip(toolchain):
        compiles = {source.short_path: _compile(ctx, toolchain, support, build, library, sources, source) for source in sources.hip}
        linked = _link(ctx, toolchain, support, build, sources.copts, compiles.values()) if ctx.attr.rdc else None
    return [HipDeviceInfo(
        bin_dir = ctx.bin_dir.path,
        build = build,
        compiles = compiles,
        headers = CcInfo(compilation_context = ctx.attr.interface[CcInfo].compilation_context),
        linked = linked,
        problem = _problem(short_label(library), sources.copts, linker_options(build.linkopts), merge_graphs(None, ctx.attr.rdc_deps).problems.to_list()),
    )]

device_half = rule(
    implementation = _device_half_impl,
    attrs = SOURCE_ATTRS | {"is_program": attr.bool(), "_build": attr.label(default = "//amdgpu/private:device_build")},
    provides = [HipDeviceInfo],
    toolchains = [TOOLCHAIN_TYPE],
)
