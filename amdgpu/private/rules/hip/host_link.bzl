"""What a HIP target gives the host's link, as a `cc_library` would."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//amdgpu/private/actions:host_library.bzl", "host_tools", "library_of_objects")
load("//amdgpu/private/rules:attributes.bzl", "read_defines", "read_options")
load(":coverage.bzl", "compile_counted_c", "instrumented_files")
load(":sources.bzl", "exported_headers")

visibility("//...")

HOST_LINK_ATTRS = {
    "additional_linker_inputs": attr.label_list(allow_files = True),
    "alwayslink": attr.bool(),
    "conlyopts": attr.string_list(),
    "data": attr.label_list(allow_files = True),
    "linkopts": attr.string_list(),
    "linkstatic": attr.bool(),
}

def prebuilt_archives(deps):
    """Returns the static libraries of some deps that Bazel did not make from objects, as those of `cc_import`."""
    inputs = depset(transitive = [dep[CcInfo].linking_context.linker_inputs for dep in deps]).to_list()
    libraries = [library for each in inputs for library in each.libraries if not library.objects and not library.pic_objects]
    return [file for file in [library.pic_static_library or library.static_library for library in libraries] if file]

def _compile_host_only(ctx, host, sources, srcs, copts):
    """C and assembly have no device half, and go to the `cc` toolchain."""
    return [cc_common.compile(
        name = ctx.label.name + ".plain",
        srcs = srcs,
        private_hdrs = sources.private_headers,
        compilation_contexts = [dep[CcInfo].compilation_context for dep in sources.deps],
        quote_includes = sources.converted_folders,
        local_defines = read_defines(ctx, "local_defines"),
        user_compile_flags = copts,
        additional_inputs = ctx.files.additional_compiler_inputs,
        **host
    )[1]] if srcs else []

def _libraries(ctx, host, objects, stubs, plain, runtimes):
    name = ctx.label.name
    if not ctx.attr.rdc:
        return library_of_objects(host, name, objects + stubs, plain, alwayslink = ctx.attr.alwayslink, is_static = ctx.attr.linkstatic, runtimes = runtimes)

    # Every linker reads every device link, a target's before those of its deps. See _build/linking/stub.py for the rest.
    return (
        library_of_objects(host, name + ".device", stubs, [], alwayslink = True, is_static = True) +
        library_of_objects(host, name, objects, plain, alwayslink = ctx.attr.alwayslink, is_static = True)
    )

def host_providers(ctx, sources, half, objects, stubs, notes):
    """Builds the host's library.

    Args:
      ctx: The context of a rule with `HOST_LINK_ATTRS` and `source_attrs`.
      sources: What `read_sources` returned.
      half: What `host_half` returned.
      objects: The host halves.
      stubs: The object files that hold the bundles.
      notes: The host halves' notes for gcov.

    Returns:
      `CcInfo`, `DefaultInfo` and `InstrumentedFilesInfo`.
    """
    host, copts = host_tools(ctx), read_options(ctx, "copts") + read_options(ctx, "conlyopts")
    counted = {file: compile_counted_c(ctx, sources, file, copts) for file in sources.host_only if half.has_notes and file.extension == "c"}
    plain = _compile_host_only(ctx, host, sources, [file for file in sources.host_only if file not in counted], copts)
    runtimes = depset(transitive = [each[CcInfo].linking_context.linker_inputs for each in half.runtimes if objects], order = "topological")
    libraries = _libraries(ctx, host, objects + [output for output, _ in counted.values()], stubs, plain, runtimes.to_list())
    own = cc_common.create_linker_input(
        owner = ctx.label,
        libraries = depset(libraries),
        user_link_flags = read_options(ctx, "linkopts"),
        additional_inputs = depset(ctx.files.additional_linker_inputs),
    )
    inherited = [dep[CcInfo].linking_context.linker_inputs for dep in sources.deps] + [runtimes]
    return [
        CcInfo(
            compilation_context = exported_headers(sources),
            linking_context = cc_common.create_linking_context(linker_inputs = depset([own], transitive = inherited, order = "topological")),
        ),
        DefaultInfo(
            files = depset([library.pic_static_library or library.static_library for library in libraries]),
            runfiles = ctx.runfiles(ctx.files.data).merge_all([dep[DefaultInfo].default_runfiles for dep in sources.deps + ctx.attr.data]),
        ),
        instrumented_files(ctx, notes + [own_notes for _, own_notes in counted.values()]),
    ]
