"""What the two halves of a HIP target read from the same attributes."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//amdgpu/private:providers.bzl", "CcOptionsInfo")
load("//amdgpu/private/actions:languages.bzl", "missing_support")
load("//amdgpu/private/rules:attributes.bzl", "HEADER_EXTENSIONS", "merged_headers", "own_folders", "read_defines", "read_options")
load(":graph.bzl", "hip_graph", "targets_of")
load(":hipify.bzl", "folders_of_converted")

visibility("//...")

_HIP_EXTENSIONS = ["C", "c++", "cc", "cpp", "cu", "cxx", "hip"]
_HOST_ONLY_EXTENSIONS = ["S", "c", "s"]
_BITCODE_EXTENSIONS = ["bc"]

def source_attrs(deps_cfg):
    """Returns the attributes that `read_sources` reads, given the configuration of the deps."""
    extensions = _HIP_EXTENSIONS + _HOST_ONLY_EXTENSIONS + _BITCODE_EXTENSIONS + HEADER_EXTENSIONS
    return {
        "additional_compiler_inputs": attr.label_list(allow_files = True),
        "cc_options": attr.label(providers = [CcOptionsInfo]),
        "copts": attr.string_list(),
        "cxxopts": attr.string_list(),
        # `interface` and `implementation_deps` again, but only where needed, because an aspect has its cost.
        "graph_deps": attr.label_list(aspects = [hip_graph], cfg = deps_cfg),
        "implementation_deps": attr.label_list(providers = [CcInfo], cfg = deps_cfg),
        # A `cc_library` of all that dependents see, so that those attributes mean exactly what they mean there.
        "interface": attr.label(providers = [CcInfo], cfg = deps_cfg),
        "local_defines": attr.string_list(),
        "pch": attr.label(allow_single_file = True),
        "rdc": attr.bool(),
        "srcs": attr.label_list(allow_files = ["." + extension for extension in extensions]),
        "_flags": attr.label(default = "//amdgpu/private:flags_for_hip"),
    }

def why_no_hip(toolchain):
    """Returns why a toolchain cannot compile HIP, or None."""
    lacking = missing_support(toolchain, "hip")
    return toolchain.problem or ("HIP needs " + lacking if lacking else None)

def _public_headers(interface):
    return interface.direct_public_headers + interface.direct_textual_headers

def _with_folders(context, folders):
    return cc_common.merge_compilation_contexts(compilation_contexts = [context, cc_common.create_compilation_context(quote_includes = depset(folders))])

def exported_headers(sources):
    """Returns the `CompilationContext` that dependents get, given what `read_sources` returned."""
    interface = sources.deps[0][CcInfo].compilation_context
    folders = folders_of_converted(_public_headers(interface))
    return _with_folders(interface, folders) if folders else interface

def read_sources(ctx):
    """Reads `source_attrs`.

    Args:
      ctx: The rule's context.

    Returns:
      A struct. `hip`, `host_only`, `bitcode` and `private_headers` are lists of files. `deps` starts with the
      interface. `headers` is as in `CommandInfo`. `prelude` and `copts` go before and after the build-wide options.
      `converted_folders` are those that `hipify`'s files add to `headers`.
    """
    files, deps = depset(ctx.files.srcs).to_list(), targets_of(ctx.attr, ["interface", "implementation_deps"])
    private_headers = [file for file in files if file.extension in HEADER_EXTENSIONS]
    converted = folders_of_converted(files + _public_headers(deps[0][CcInfo].compilation_context))
    own = {"headers": private_headers + ctx.files.pch + ctx.files.additional_compiler_inputs, "quote_includes": converted + own_folders(ctx, ".")}
    return struct(
        bitcode = [file for file in files if file.extension in _BITCODE_EXTENSIONS],
        converted_folders = converted,
        copts = tuple(read_options(ctx, "copts") + read_options(ctx, "cxxopts")),
        deps = deps,
        headers = merged_headers(own, [dep[CcInfo].compilation_context for dep in deps]),
        hip = [file for file in files if file.extension in _HIP_EXTENSIONS],
        host_only = [file for file in files if file.extension in _HOST_ONLY_EXTENSIONS],
        prelude = tuple(["-D" + define for define in read_defines(ctx, "local_defines")] + (["-include", ctx.file.pch.path] if ctx.file.pch else [])),
        private_headers = private_headers,
    )
