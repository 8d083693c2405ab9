"""The headers and shared libraries of the toolchain's ROCm, as `cc_library` targets."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//amdgpu/private/actions:host_library.bzl", "LINKABLE_MORE_THAN_ONCE", "host_tools", "linking_context_of")
load("//amdgpu/private/actions:run.bzl", "refuse")
load("//amdgpu/private/toolchain:rocm_runtime.bzl", "by_soname", "with_their_needs")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE", "find_toolchain")

visibility("//...")

_RUNTIME = Label("//amdgpu/hip:runtime")

def _lacking(ctx, toolchain, what, extension):
    """Returns a file whose build fails, so that only a target that needs the missing part does."""
    file = ctx.actions.declare_file("_missing/%s.%s" % (ctx.label.name, extension))
    fix = "Install it there, or point to a ROCm that has it with amdgpu.local(rocm_path = ...)"
    refuse(ctx.actions, [file], toolchain.problem or "the toolchain's ROCm has no %s. %s" % (what, fix))
    return file

def _compilation_context(ctx, toolchain):
    folder = "%s/%s/" % (toolchain.hip_include, ctx.attr.header.partition("/")[0])
    headers = toolchain.rocm_headers.to_list() or toolchain.hip_headers.to_list()
    if "%s/%s" % (toolchain.hip_include, ctx.attr.header) not in [file.path for file in headers]:
        return cc_common.create_compilation_context(headers = depset([_lacking(ctx, toolchain, ctx.attr.header, "h")]))
    return cc_common.create_compilation_context(
        # ROCm's libraries include each other's headers, in ways that change between releases.
        headers = depset([file for file in headers if file.path.startswith(folder) or not ctx.attr.only_its_folder]),
        system_includes = depset([toolchain.hip_include]),
        defines = depset(ctx.attr.defines),
    )

def _with_archive(ctx, **kwargs):
    """Bazel 7's cc_shared_library drops a linker input that has no library, so this adds an empty one."""
    archive = ctx.actions.declare_file("lib%s.a" % ctx.label.name)
    ctx.actions.write(archive, "!<arch>\n")
    library = cc_common.create_library_to_link(static_library = archive, pic_static_library = archive, **host_tools(ctx))
    return linking_context_of(ctx.label, libraries = depset([library]), **kwargs)

def _without_run_path(ctx, toolchain, files):
    """Only the linker is told where they are, and where the libraries are that they need."""
    installed = toolchain.rocm_library_path
    folder = installed or files[0].dirname
    flags = ["%s/%s" % (folder, file.basename) for file in files] + ["-Xlinker", "-rpath-link", "-Xlinker", folder]
    return _with_archive(ctx, user_link_flags = flags, additional_inputs = depset(files if installed else toolchain.rocm_libraries.values()))

def _linking_context(ctx, toolchain):
    available = by_soname(toolchain)
    missing = ["lib%s.so" % name for name in ctx.attr.libraries if name not in available]
    if missing:
        return _with_archive(ctx, additional_inputs = depset([_lacking(ctx, toolchain, " or ".join(missing), "so")]))
    files = [available[name] for name in ctx.attr.libraries]
    if not ctx.attr._rocm_rpath[BuildSettingInfo].value:
        return _without_run_path(ctx, toolchain, files)

    # A program finds an installed ROCm where it is, and each library finds its own needs from there.
    installed = toolchain.rocm_library_path
    if installed:
        flags = ["%s/%s" % (installed, file.basename) for file in files] + ["-Xlinker", "-rpath", "-Xlinker", installed]
        return _with_archive(ctx, user_link_flags = flags, additional_inputs = depset(files))

    return _in_runfiles(ctx, toolchain, files)

def _in_runfiles(ctx, toolchain, files):
    """Lays a pinned ROCm's libraries out in the runfiles as they were, so that they find each other."""
    host, libraries = host_tools(ctx), []
    for file, path in with_their_needs(toolchain, files).items():
        # Only a library in a linking context reaches the runfiles through every rule. One that ROCm
        # finds by itself is not linked, or a program would get that LLVM's or zlib's symbols for its own.
        is_linked = file in files or not (toolchain.rocm_needs or "/" in path)
        interface = {} if is_linked else {"interface_library": ctx.file._nothing, "interface_library_symlink_path": "_rocm/%s.ifso" % path}
        libraries.append(cc_common.create_library_to_link(dynamic_library = file, dynamic_library_symlink_path = "_rocm/" + path, **(host | interface)))

    # GNU ld reads what the linked libraries need.
    return linking_context_of(ctx.label, libraries = depset(libraries), additional_inputs = depset([each.dynamic_library for each in libraries]))

def _rocm_parts_impl(ctx):
    toolchain = find_toolchain(ctx)
    own = CcInfo(
        compilation_context = _compilation_context(ctx, toolchain) if ctx.attr.header else None,
        linking_context = _linking_context(ctx, toolchain) if ctx.attr.libraries else None,
    )
    return [cc_common.merge_cc_infos(direct_cc_infos = [own], cc_infos = [dep[CcInfo] for dep in ctx.attr.deps])]

rocm_parts = rule(
    implementation = _rocm_parts_impl,
    attrs = {
        "_nothing": attr.label(default = "//amdgpu/private/toolchain:nothing.ifso", allow_single_file = True),
        "defines": attr.string_list(),
        "deps": attr.label_list(providers = [CcInfo]),
        "header": attr.string(),
        "libraries": attr.string_list(),
        "only_its_folder": attr.bool(),
        "_rocm_rpath": attr.label(default = "//:rocm_rpath"),
    },
    fragments = ["cpp"],
    provides = [CcInfo],
    toolchains = [TOOLCHAIN_TYPE] + use_cc_toolchain(),
)

def rocm_library(*, name, header, libraries = [], deps = [], **kwargs):
    """A library of the toolchain's ROCm that `@amdgpu_targets//amdgpu/hip` does not already name.

    ```starlark
    rocm_library(name = "roctx", header = "roctracer/roctx.h", libraries = ["roctx64"])
    ```

    Args:
      name: The target's name.
      header: (string) One of its headers, as `#include` spells it. A ROCm without it fails what depends on this.
      libraries: (list of strings) The shared libraries to link, as `-l` spells them.
      deps: (list of labels) Other libraries that it needs. It always has the HIP runtime.
      **kwargs: Common attributes, such as `visibility`.
    """
    tags = list(kwargs.pop("tags", None) or []) + [LINKABLE_MORE_THAN_ONCE]
    rocm_parts(name = name, header = header, libraries = libraries, deps = deps + [_RUNTIME], tags = tags, **kwargs)
