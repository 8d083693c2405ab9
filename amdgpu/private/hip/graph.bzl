"""Gathers HIP targets through any `cc_library`, which passes on no provider of ours."""

load(":providers.bzl", "HipGraphInfo", "HipLibraryInfo")

visibility("//...")

_EDGES = ["deps", "implementation_deps", "interface"]
_FIELDS = ["compiles", "host_objects", "modules", "problems"]

def merge_graphs(own, targets):
    """Merges what the aspect has gathered.

    Args:
      own: `HipLibraryInfo`, or None.
      targets: Targets that have had `hip_graph` applied.

    Returns:
      `HipGraphInfo`, in which a library comes before its deps.
    """
    graphs = [target[HipGraphInfo] for target in targets if HipGraphInfo in target]
    return HipGraphInfo(**{
        field: depset(getattr(own, field, []), transitive = [getattr(graph, field) for graph in graphs], order = "topological")
        for field in _FIELDS
    })

def _hip_graph_impl(target, ctx):
    edges = [getattr(ctx.rule.attr, name, None) for name in _EDGES]
    targets = [each for edge in edges for each in (edge if type(edge) == "list" else [edge]) if type(each) == "Target"]
    return [merge_graphs(target[HipLibraryInfo] if HipLibraryInfo in target else None, targets)]

hip_graph = aspect(implementation = _hip_graph_impl, attr_aspects = _EDGES, provides = [HipGraphInfo])
