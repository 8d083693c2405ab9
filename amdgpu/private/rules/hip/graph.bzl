"""Gathers HIP targets through any `cc_library`, which passes on no provider of ours."""

load("//amdgpu/private:context.bzl", "targets_of")
load("//amdgpu/private:providers.bzl", "HipGraphInfo", "HipLibraryInfo")

visibility("//...")

_EDGES = ["deps", "implementation_deps"]

def merge_graphs(targets, own = []):
    """Returns the `HipGraphInfo` of targets that have had `hip_graph` applied, after a list of `HipLibraryInfo`."""
    inherited = [target[HipGraphInfo].libraries for target in targets if HipGraphInfo in target]
    return HipGraphInfo(libraries = depset(own, transitive = inherited, order = "topological"))

def replaced_links(libraries):
    """Returns a dict whose keys are the labels of those `HipLibraryInfo` whose device link another one replaces."""
    return {label: None for library in libraries if library.rdc for label in library.rdc.replaces}

def linked_modules(libraries):
    """Lists the modules that a program holds.

    Args:
      libraries: The `HipLibraryInfo` of all that it links.

    Returns:
      Structs of the `bundle` and `files` of each, with its library's `label`, `skipped`, `partial` and `optional_kernels`.
    """
    replaced = replaced_links(libraries)
    return [
        struct(
            bundle = module.bundle,
            files = module.files,
            label = library.label,
            optional_kernels = library.optional_kernels,
            partial = library.partial,
            skipped = library.skipped,
        )
        for library in libraries
        if library.label not in replaced
        for module in library.modules
    ]

def _hip_graph_impl(target, ctx):
    own = [target[HipLibraryInfo]] if HipLibraryInfo in target else []
    graph = merge_graphs(targets_of(ctx.rule.attr, _EDGES), own)
    return [graph] if graph.libraries else []

hip_graph = aspect(implementation = _hip_graph_impl, attr_aspects = _EDGES)
