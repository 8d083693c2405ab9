"""`<library>.code`: the device half of a HIP target, in the configuration of one GPU.

It only says how that GPU's compile would run, since GPUs share work. With `rdc` it also compiles the bitcode,
which the device link of any dependent may need.
"""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//amdgpu/private:context.bzl", "amdgpu_context")
load("//amdgpu/private:providers.bzl", "CcOptionsInfo", "DeviceBuildInfo", "HipDeviceInfo", "HipLibraryInfo")
load("//amdgpu/private/actions:command.bzl", "hip_command")
load("//amdgpu/private/actions:compile.bzl", "compile_source")
load("//amdgpu/private/actions:options.bzl", "hip_option_problems", "linker_options")
load("//amdgpu/private/rules:attributes.bzl", "folder_problems", "object_stem")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE")
load(":graph.bzl", "merge_graphs")
load(":sources.bzl", "exported_headers", "read_sources", "source_attrs", "why_no_hip")

visibility("//...")

def _problems(ctx, context, sources):
    flags = context.flags
    copts = flags.copts + flags.cxxopts + sources.copts
    problems = hip_option_problems(context.label, copts, linker_options(flags.linkopts), ctx.attr.cc_options[CcOptionsInfo])
    if sources.bitcode and not ctx.attr.rdc:
        problems.append("%s is bitcode, which only a device link takes; set `rdc = True`" % sources.bitcode[0].short_path)
    return problems + folder_problems(ctx.files.srcs)

def _device_half_impl(ctx):
    name, build, sources = ctx.label.name.removesuffix(".code"), ctx.attr._build[DeviceBuildInfo], read_sources(ctx)
    context = amdgpu_context(ctx, name)
    problems = _problems(ctx, context, sources)
    command, code, graph = None, None, None
    if not why_no_hip(context.toolchain):
        command = hip_command(context, build, ctx.label.same_package_label(name), sources, ctx.attr.cc_options[CcOptionsInfo], ctx.attr.rdc)
    if command and ctx.attr.rdc:
        units = [compile_source(context, command, source, object_stem(ctx.label.name, source)) for source in sources.hip]
        code = HipLibraryInfo(units = units, bitcode = [unit.output for unit in units] + sources.bitcode)
        graph = merge_graphs(code, ctx.attr.graph_deps)
        problems += graph.problems.to_list()
    return [HipDeviceInfo(
        build = build,
        cc_info = CcInfo(compilation_context = exported_headers(sources)),
        code = code,
        command = command,
        graph = graph,
        problem = problems[0] if problems else None,
        sources = {source.short_path: source for source in sources.hip},
    )]

device_half = rule(
    implementation = _device_half_impl,
    attrs = source_attrs("target") | {"_build": attr.label(default = "//amdgpu/private:device_build")},
    provides = [HipDeviceInfo],
    toolchains = [TOOLCHAIN_TYPE],
)
