"""A C library that no program or shared library exports."""

load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//amdgpu/private/actions:host_library.bzl", "host_tools", "unexported_library")

visibility("//...")

def _unexported_cc_library_impl(ctx):
    context = ctx.attr.headers_of[CcInfo].compilation_context
    linking_context = unexported_library(
        host_tools(ctx),
        ctx.label,
        srcs = ctx.files.srcs,
        local_defines = ctx.attr.local_defines,
        compilation_contexts = [context],
    )
    return [CcInfo(compilation_context = context, linking_context = linking_context)]

unexported_cc_library = rule(
    implementation = _unexported_cc_library_impl,
    attrs = {
        "headers_of": attr.label(providers = [CcInfo]),
        "local_defines": attr.string_list(),
        "srcs": attr.label_list(allow_files = [".c"]),
    },
    fragments = ["cpp"],
    provides = [CcInfo],
    toolchains = use_cc_toolchain(),
)
