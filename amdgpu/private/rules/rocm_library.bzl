"""The headers and shared libraries of the toolchain's ROCm, as `cc_library` targets."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//amdgpu/private:public_providers.bzl", "AmdgpuSelectionInfo")
load("//amdgpu/private/actions:host_library.bzl", "LINKABLE_MORE_THAN_ONCE", "host_tools", "linking_context_of")
load("//amdgpu/private/actions:run.bzl", "refuse")
load("//amdgpu/private/model:selection.bzl", "selected_gpus")
load("//amdgpu/private/toolchain:forwarders.bzl", "ForwardersInfo", "LIBRARY_FOLDER")
load("//amdgpu/private/toolchain:kernel_files.bzl", "files_for")
load("//amdgpu/private/toolchain:kernel_gaps.bzl", "kernel_gaps")
load("//amdgpu/private/toolchain:rocm_runtime.bzl", "by_soname", "library_name", "with_their_needs")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE", "find_toolchain")

visibility("//...")

_RUNTIME = Label("//amdgpu/hip:runtime")

# The HIP runtime has no kernel files, so it does without these.
_FOR_KERNEL_FILES = {"forwarders": Label("//amdgpu/private/toolchain:forwarders"), "selection": Label("//:families")}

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

def _empty_archive(ctx):
    """Bazel 7's cc_shared_library drops a linker input that has no library."""
    archive = ctx.actions.declare_file("lib%s.a" % ctx.label.name)
    ctx.actions.write(archive, "!<arch>\n")
    return cc_common.create_library_to_link(static_library = archive, pic_static_library = archive, **host_tools(ctx))

def _link(libraries, inputs, flags = [], kernels = {}):
    """`kernels` are files for the runfiles, by their paths there."""
    return struct(libraries = libraries, inputs = inputs, flags = flags, kernels = kernels)

def _without_run_path(ctx, toolchain, files):
    """Only the linker is told where they are, and where the libraries are that they need."""
    installed = toolchain.rocm_library_path
    folder = installed or files[0].dirname
    flags = ["%s/%s" % (folder, file.basename) for file in files] + ["-Xlinker", "-rpath-link", "-Xlinker", folder]
    return _link([_empty_archive(ctx)], files if installed else toolchain.rocm_libraries.values(), flags)

def _where_installed(ctx, folder, files):
    """A program finds an installed ROCm where it is, and each library finds its own needs from there."""
    flags = ["%s/%s" % (folder, file.basename) for file in files] + ["-Xlinker", "-rpath", "-Xlinker", folder]
    return _link([_empty_archive(ctx)], files, flags)

def _shared_library(host, file, path, interface = None):
    """With an `interface`, the linker reads that in place of the file."""
    arguments = {"dynamic_library": file, "dynamic_library_symlink_path": LIBRARY_FOLDER + path}
    if interface:
        arguments["interface_library"] = interface
        arguments["interface_library_symlink_path"] = "%s%s.%s.ifso" % (LIBRARY_FOLDER, path, interface.extension)
    return cc_common.create_library_to_link(**(host | arguments))

def _in_runfiles(ctx, toolchain, files):
    """Lays a pinned ROCm's libraries out in the runfiles as they were, so that they find each other and their kernels."""
    host, nothing, libraries = host_tools(ctx), ctx.file._nothing, []
    forwarded = ctx.attr.forwarders[ForwardersInfo].by_file if ctx.attr.forwarders else {}
    for file, path in with_their_needs(toolchain, files).items():
        # Only a library in a linking context reaches the runfiles through every rule. One that ROCm
        # finds by itself is not linked, or a program would get that LLVM's or zlib's symbols for its own.
        is_linked = file in files or not (toolchain.rocm_needs or "/" in path)
        if file in forwarded:
            real = forwarded[file].real
            libraries.append(_shared_library(host, forwarded[file].forwarder, path, real if is_linked else nothing))
            libraries.append(_shared_library(host, real, real.basename, nothing))
        else:
            libraries.append(_shared_library(host, file, path, None if is_linked else nothing))

    folder = paths.dirname(libraries[0].dynamic_library.short_path)
    kernels = files_for(toolchain, _loaded(toolchain, files), _gpus(ctx)) if ctx.attr.selection else {}
    return _link(
        libraries,
        inputs = [each.dynamic_library for each in libraries],  # GNU ld reads what the linked libraries need
        kernels = {paths.normalize(paths.join(folder, place)): file for place, file in kernels.items()},
    )

def _gpus(ctx):
    return depset(selected_gpus(ctx.attr.selection[AmdgpuSelectionInfo].gpus).values()).to_list()

def _loaded(toolchain, files):
    names = [name for file in files for name in [file.basename] + toolchain.rocm_needs.get(file.basename, [])]
    return depset([library_name(name) for name in names]).to_list()

def _checked(ctx, toolchain, files):
    """Returns inputs for the link, whose actions say so if a library has no kernels for a selected GPU."""
    if not ctx.attr.selection or ctx.attr.partial or ctx.attr._checks[BuildSettingInfo].value == "off":
        return []
    selectors = ctx.attr.selection[AmdgpuSelectionInfo].selectors
    outputs = []
    for gap in kernel_gaps(toolchain, ctx.attr.libraries, _loaded(toolchain, files), _gpus(ctx), selectors):
        outputs.append(ctx.actions.declare_file("_kernels/%s.%d" % (ctx.label.name, len(outputs))))

        # Without a run path, the program is meant for another ROCm than this one.
        if gap.is_fatal and ctx.attr._rocm_rpath[BuildSettingInfo].value:
            refuse(ctx.actions, outputs[-1:], gap.text)
        else:
            ctx.actions.run_shell(
                command = 'printf "warning: %s\\n" "$1" >&2; : > "$2"',
                arguments = [gap.text, outputs[-1].path],
                outputs = outputs[-1:],
                mnemonic = "AmdgpuWarn",
                progress_message = "Checking %{label}",
            )
    return outputs

def _linked(ctx, toolchain):
    """Returns a linking context, and the files for the runfiles by their paths there."""
    available = by_soname(toolchain)
    missing = ["lib%s.so" % name for name in ctx.attr.libraries if name not in available]
    files = [] if missing else [available[name] for name in ctx.attr.libraries]
    if missing:
        link = _link([_empty_archive(ctx)], [_lacking(ctx, toolchain, " or ".join(missing), "so")])
    elif not ctx.attr._rocm_rpath[BuildSettingInfo].value:
        link = _without_run_path(ctx, toolchain, files)
    elif toolchain.rocm_library_path:
        link = _where_installed(ctx, toolchain.rocm_library_path, files)
    else:
        link = _in_runfiles(ctx, toolchain, files)
    inputs = depset(_checked(ctx, toolchain, files) + link.inputs)
    return linking_context_of(ctx.label, libraries = depset(link.libraries), user_link_flags = link.flags, additional_inputs = inputs), link.kernels

def _rocm_parts_impl(ctx):
    toolchain = find_toolchain(ctx)
    linking_context, kernels = _linked(ctx, toolchain) if ctx.attr.libraries else (None, {})
    own = CcInfo(
        compilation_context = _compilation_context(ctx, toolchain) if ctx.attr.header else None,
        linking_context = linking_context,
    )
    return [
        cc_common.merge_cc_infos(direct_cc_infos = [own], cc_infos = [dep[CcInfo] for dep in ctx.attr.deps]),
        DefaultInfo(runfiles = ctx.runfiles(symlinks = kernels).merge_all([dep[DefaultInfo].default_runfiles for dep in ctx.attr.deps])),
    ]

rocm_parts = rule(
    implementation = _rocm_parts_impl,
    attrs = {
        "_nothing": attr.label(default = "//amdgpu/private/toolchain:nothing.ifso", allow_single_file = True),
        "defines": attr.string_list(),
        "deps": attr.label_list(providers = [CcInfo]),
        "forwarders": attr.label(providers = [ForwardersInfo]),
        "header": attr.string(),
        "libraries": attr.string_list(),
        "only_its_folder": attr.bool(),
        "partial": attr.bool(),
        "selection": attr.label(providers = [AmdgpuSelectionInfo]),
        "_checks": attr.label(default = "//:checks"),
        "_rocm_rpath": attr.label(default = "//:rocm_rpath"),
    },
    fragments = ["cpp"],
    provides = [CcInfo],
    toolchains = [TOOLCHAIN_TYPE] + use_cc_toolchain(),
)

def rocm_library(*, name, header, libraries = [], deps = [], partial = False, **kwargs):
    """A library of the toolchain's ROCm that `@amdgpu_targets//amdgpu/hip` does not already name.

    ```starlark
    rocm_library(name = "roctx", header = "roctracer/roctx.h", libraries = ["roctx64"])
    ```

    Args:
      name: The target's name.
      header: (string) One of its headers, as `#include` spells it. A ROCm without it fails what depends on this.
      libraries: (list of strings) The shared libraries to link, as `-l` spells them.
      deps: (list of labels) Other libraries that it needs. It always has the HIP runtime.
      partial: (boolean) It may [lack kernels](toolchains.md#rocms-own-kernels) for some of the selected GPUs, because host code never uses it there.
      **kwargs: Common attributes, such as `visibility`.
    """
    tags = list(kwargs.pop("tags", None) or []) + [LINKABLE_MORE_THAN_ONCE]
    rocm_parts(name = name, header = header, libraries = libraries, deps = deps + [_RUNTIME], partial = partial, tags = tags, **(kwargs | _FOR_KERNEL_FILES))
