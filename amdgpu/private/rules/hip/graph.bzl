"""Gathers HIP targets through any `cc_library`, which passes on no provider of ours."""

load("//amdgpu/private:providers.bzl", "HipGraphInfo", "HipLibraryInfo")

visibility("//...")

_EDGES = ["deps", "implementation_deps", "interface"]
_FIELDS = ["bitcode", "host_halves", "host_objects", "links", "modules", "problems", "units"]

def targets_of(attr, names):
    """Returns the targets in those of some attributes that a rule has."""
    values = [getattr(attr, name, None) for name in names]
    return [each for value in values for each in (value if type(value) == "list" else [value]) if type(each) == "Target"]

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

def linked_modules(graph):
    """Lists the modules that a program holds. A device link comes before those of its deps, and replaces them.

    Args:
      graph: `HipGraphInfo`.

    Returns:
      Its `modules`, with `files` and `skipped` as dicts.
    """
    modules, seen = [], {}
    for m in graph.modules.to_list():
        if [source for source in m.sources if source not in seen]:
            modules.append(struct(label = m.label, files = dict(m.files), skipped = dict(m.skipped), bundle = m.bundle, optional_kernels = m.optional_kernels))
        seen |= {source: None for source in m.sources}
    return modules

def _hip_graph_impl(target, ctx):
    return [merge_graphs(target[HipLibraryInfo] if HipLibraryInfo in target else None, targets_of(ctx.rule.attr, _EDGES))]

hip_graph = aspect(implementation = _hip_graph_impl, attr_aspects = _EDGES, provides = [HipGraphInfo])
