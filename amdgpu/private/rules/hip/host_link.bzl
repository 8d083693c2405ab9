"""What a HIP target gives the host's link: all that its `cc_library` would, with our object files in that one's archive."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//amdgpu/private:providers.bzl", "CcLibraryInfo")
load("//amdgpu/private/actions:host_library.bzl", "archives_of", "library_of_objects")
load(":hipify.bzl", "folders_of_converted")

visibility("//...")

HOST_LINK_ATTRS = {
    "alwayslink": attr.bool(),
    "data": attr.label_list(allow_files = True),
    "linkstatic": attr.bool(),
}

def _linker_inputs(targets):
    return [target[CcInfo].linking_context.linker_inputs for target in targets if CcInfo in target]

def _is_prebuilt(library):
    return not library.objects and not library.pic_objects

def prebuilt_archives(cc_library):
    """Returns the static libraries that a target links and Bazel did not make from objects, as those of `cc_import`."""
    inputs = cc_library[CcInfo].linking_context.linker_inputs.to_list()
    libraries = [library for each in inputs for library in each.libraries if _is_prebuilt(library)]
    return [file for file in [library.pic_static_library or library.static_library for library in libraries] if file]

def _with_folders(context, folders):
    converted = cc_common.create_compilation_context(quote_includes = depset(folders))
    return cc_common.merge_compilation_contexts(compilation_contexts = [context, converted])

def exported_headers(cc_library):
    """Returns the `CompilationContext` that a HIP target's dependents get."""
    context = cc_library[CcInfo].compilation_context
    folders = folders_of_converted(context.direct_public_headers + context.direct_textual_headers)
    return _with_folders(context, folders) if folders else context

def _take_apart(cc_library):
    """Returns a struct of the `compiled` C and assembly, the `prebuilt` libraries, and the `others` of its own `LinkerInput`s."""
    hip_objects = cc_library[CcLibraryInfo].hip_objects
    compiled, prebuilt, others = [], [], []
    for each in [each for each in cc_library[CcInfo].linking_context.linker_inputs.to_list() if each.owner == cc_library.label]:
        prebuilt += [library for library in each.libraries if _is_prebuilt(library)]
        archives = [library for library in each.libraries if not _is_prebuilt(library)]
        if not archives:
            others.append(each)
            continue
        objects, pic_objects = [[file for file in files or [] if file not in hip_objects] for files in [archives[0].objects, archives[0].pic_objects]]
        if objects or pic_objects:
            compiled.append(cc_common.create_compilation_outputs(objects = depset(objects), pic_objects = depset(pic_objects)))
        others.append(cc_common.create_linker_input(
            owner = each.owner,
            libraries = depset([library for library in each.libraries if _is_prebuilt(library)]),
            user_link_flags = each.user_link_flags,
            additional_inputs = depset(each.additional_inputs),
        ))
    return struct(compiled = compiled, prebuilt = prebuilt, others = others)

def _device_link_inputs(ctx, host, built):
    """A stub is an input of its own, so that a later link can drop it. See `write_anchor` for the rest."""
    if not built.anchor:
        return []
    name = ctx.label.name
    anchor = library_of_objects(host, name + ".anchor", [built.anchor], [], alwayslink = True, is_static = True)
    link = library_of_objects(host, name + ".device", built.link_stubs, [], alwayslink = False, is_static = True)

    # A `cc_shared_library` would link the whole archive if one of its own `deps` were the owner.
    return [
        cc_common.create_linker_input(owner = ctx.label, libraries = depset(anchor)),
        cc_common.create_linker_input(owner = ctx.attr.deps[0].label, libraries = depset(link)),
    ]

def _holds(linker_input, stubs):
    objects = linker_input.libraries and (linker_input.libraries[0].pic_objects or linker_input.libraries[0].objects)
    return bool(objects) and objects[0] in stubs

def _without(inputs, stubs):
    """Drops the device links that a later one replaces, which Bazel then never builds."""
    dropped = {stub: None for stub in stubs}
    return depset([each for each in inputs.to_list() if not _holds(each, dropped)], order = "topological") if stubs else inputs

def _runfiles(ctx, cc_library, prebuilt):
    shared = [library.dynamic_library for library in prebuilt if library.dynamic_library and not (library.static_library or library.pic_static_library)]
    inherited = [target[DefaultInfo].default_runfiles for target in cc_library[CcLibraryInfo].deps + ctx.attr.data]
    return ctx.runfiles(ctx.files.data + shared).merge_all([each for each in inherited if each])

def host_providers(ctx, host, built):
    """Builds the host's library.

    Args:
      ctx: The context of the rule behind `hip_library`.
      host: What `host_tools` returned.
      built: A struct of its `objects`, the `runtimes` that they need, their `notes` for gcov, and whether it `is_static`;
        and with `rdc`, of its `anchor`, its `link_stubs`, and the stubs that were `replaced`.

    Returns:
      `CcInfo`, `DefaultInfo` and `InstrumentedFilesInfo`.
    """
    cc_library = ctx.attr.deps[0]
    parts = _take_apart(cc_library)
    runtimes = depset(transitive = _linker_inputs(built.runtimes), order = "topological")
    libraries = library_of_objects(
        host,
        ctx.label.name,
        built.objects,
        parts.compiled,
        alwayslink = ctx.attr.alwayslink,
        is_static = ctx.attr.linkstatic or built.is_static,
        runtimes = runtimes.to_list(),
    )
    own = _device_link_inputs(ctx, host, built) + [cc_common.create_linker_input(owner = ctx.label, libraries = depset(libraries))]
    inherited = depset(transitive = _linker_inputs(cc_library[CcLibraryInfo].deps), order = "topological")
    inputs = depset(own + parts.others, transitive = [_without(inherited, built.replaced), runtimes], order = "topological")
    return [
        CcInfo(compilation_context = exported_headers(cc_library), linking_context = cc_common.create_linking_context(linker_inputs = inputs)),
        DefaultInfo(files = depset(archives_of(own)), runfiles = _runfiles(ctx, cc_library, parts.prebuilt)),
        coverage_common.instrumented_files_info(
            ctx,
            dependency_attributes = ["$attributes", "data"],
            metadata_files = built.notes + cc_library[CcLibraryInfo].notes,
        ),
    ]
