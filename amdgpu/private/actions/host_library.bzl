"""Builds host code with the `cc` toolchain."""

load("@rules_cc//cc:find_cc_toolchain.bzl", "find_cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")

visibility("//...")

# Tells cc_shared_library that several shared libraries may each have their own copy.
LINKABLE_MORE_THAN_ONCE = "LINKABLE_MORE_THAN_ONCE"

def host_tools(ctx, unsupported_features = []):
    """Returns the arguments that most functions of `cc_common` share, for a rule with the `cc` toolchain."""
    toolchain = find_cc_toolchain(ctx)
    return {
        "actions": ctx.actions,
        "cc_toolchain": toolchain,
        "feature_configuration": cc_common.configure_features(
            ctx = ctx,
            cc_toolchain = toolchain,
            requested_features = ctx.features,
            unsupported_features = ctx.disabled_features + unsupported_features,
        ),
    }

def linking_context_of(label, **kwargs):
    """Returns a linking context of one input, given the arguments of `create_linker_input`."""
    return cc_common.create_linking_context(linker_inputs = depset([cc_common.create_linker_input(owner = label, **kwargs)]))

def archives_of(linker_inputs):
    """Returns the static libraries in a list of `LinkerInput`."""
    return [file for each in linker_inputs for file in [library.pic_static_library or library.static_library for library in each.libraries] if file]

def library_of_objects(host, name, objects, compiled, *, alwayslink, is_static, runtimes = []):
    """Builds a library, as `cc_library` would from the same object files.

    Args:
      host: What `host_tools` returned.
      name: The library's name.
      objects: Position-independent object files.
      compiled: A list of `CcCompilationOutputs` with more of them.
      alwayslink: As in `cc_library`.
      is_static: Whether it has no shared form.
      runtimes: A list of `LinkerInput`. Their archives hide their symbols, so the shared form gets its own copy.

    Returns:
      A list of its `LibraryToLink`, which is empty if it has no code.
    """
    if not objects and not compiled:
        return []
    own = cc_common.create_compilation_outputs(objects = depset(objects), pic_objects = depset(objects))
    _, linked = cc_common.create_linking_context_from_compilation_outputs(
        name = name,
        compilation_outputs = cc_common.merge_compilation_outputs(compilation_outputs = [own] + compiled),
        alwayslink = alwayslink,
        disallow_dynamic_library = is_static,
        user_link_flags = [flag for each in runtimes for flag in each.user_link_flags] + [file.path for file in archives_of(runtimes)],
        additional_inputs = archives_of(runtimes),
        **host
    )
    return [linked.library_to_link]

def unexported_library(host, label, **compile_arguments):
    """Builds a library whose symbols no program or shared library exports.

    A `cc_test` links each `cc_library` as a shared library of its own, and those do need the symbols.
    So only the static form hides them.

    Args:
      host: What `host_tools` returned.
      label: The target.
      **compile_arguments: For `cc_common.compile`.

    Returns:
      A linking context.
    """
    forms = []
    for is_static in [True, False]:
        name = label.name + ("" if is_static else ".shared")
        flags = ["-fvisibility=hidden", "-DAMDGPU_HIDDEN"] if is_static else ["-fvisibility=default"]
        _, objects = cc_common.compile(name = name, user_compile_flags = flags, **(host | compile_arguments))
        _, linked = cc_common.create_linking_context_from_compilation_outputs(
            name = name,
            compilation_outputs = objects,
            disallow_dynamic_library = is_static,
            disallow_static_libraries = not is_static,
            **host
        )
        forms.append(linked.library_to_link)
    static, shared = forms
    library = cc_common.create_library_to_link(
        static_library = static.static_library,
        pic_static_library = static.pic_static_library,
        dynamic_library = shared and (shared.resolved_symlink_dynamic_library or shared.dynamic_library),
        **host
    )
    return linking_context_of(label, libraries = depset([library]))
