"""What the two halves of a HIP target read from the same attributes."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//amdgpu/private/actions:command.bzl", "hip_options", "missing_support")
load("//amdgpu/private/rules:attributes.bzl", "HEADER_EXTENSIONS", "merged_context", "own_folders", "read_defines", "read_options")
load(":graph.bzl", "hip_graph")
load(":providers.bzl", "HipSupportInfo")

visibility("//...")

_HIP_EXTENSIONS = ["C", "c++", "cc", "cpp", "cu", "cxx", "hip"]
HOST_ONLY_EXTENSIONS = ["S", "c", "s"]

SOURCE_ATTRS = {
    "additional_compiler_inputs": attr.label_list(allow_files = True),
    "copts": attr.string_list(),
    "cxxopts": attr.string_list(),
    "implementation_deps": attr.label_list(providers = [CcInfo]),
    # A `cc_library` of all that dependents see, so that those attributes mean exactly what they mean there.
    "interface": attr.label(providers = [CcInfo]),
    "local_defines": attr.string_list(),
    "rdc": attr.bool(),
    # `interface` and `implementation_deps` again, but only with `rdc`, because an aspect has its cost.
    "rdc_deps": attr.label_list(aspects = [hip_graph]),
    "srcs": attr.label_list(allow_files = ["." + extension for extension in _HIP_EXTENSIONS + HOST_ONLY_EXTENSIONS + HEADER_EXTENSIONS]),
    "_support": attr.label(default = "//amdgpu/private/hip:support", providers = [HipSupportInfo]),
}

def why_no_hip(toolchain):
    """Returns why a toolchain cannot compile HIP, or None."""
    lacking = missing_support(toolchain, "hip")
    return toolchain.problem or ("HIP needs " + lacking if lacking else None)

def read_sources(ctx):
    """Reads `SOURCE_ATTRS`.

    Args:
      ctx: The rule's context.

    Returns:
      A struct of `hip` (the sources), `headers` (the private ones), `context` and `copts`.
    """
    files = depset(ctx.files.srcs).to_list()
    headers = [file for file in files if file.extension in HEADER_EXTENSIONS]
    contexts = [dep[CcInfo].compilation_context for dep in [ctx.attr.interface] + ctx.attr.implementation_deps]
    own = {"headers": headers + ctx.files.additional_compiler_inputs, "quote_includes": own_folders(ctx, ".")}
    defines = ["-D" + define for define in read_defines(ctx, "local_defines")]
    return struct(
        hip = [file for file in files if file.extension in _HIP_EXTENSIONS],
        headers = headers,
        context = merged_context(own, contexts),
        copts = ctx.attr._support[HipSupportInfo].copts + defines + read_options(ctx, "copts") + read_options(ctx, "cxxopts"),
    )

def source_name(library, source):
    """Returns a name that no other source of a program has. Both halves give it to clang as `-cuid`."""
    return "%s:%s" % (library, source.short_path)

def options_of_both_halves(toolchain, support, library, source, rdc):
    """Returns the options, none of them the user's, on which the halves of a source must agree."""
    return hip_options(toolchain, source_name(library, source)) + support.options + ["--no-offload-new-driver"] + (["-fgpu-rdc"] if rdc else [])
