"""`<name>.attributes`: a HIP target's own attributes, as they are for the host or for one GPU.

Only this target is analysed for each GPU, and only if an attribute is a `select()`. What it names goes back to the
host's configuration, so a dep is analysed and a generator runs once. A second edge leads to the guard.
"""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//amdgpu/private:providers.bzl", "HipAttributesInfo")
load("//amdgpu/private/rules:attributes.bzl", "include_folders", "read_defines", "read_options")
load("//amdgpu/private/toolchain:settings.bzl", "to_guard", "to_host")
load(":graph.bzl", "hip_graph", "merge_graphs")

visibility("//...")

_EXPORTED_LABELS = ["deps", "hdrs", "textual_hdrs"]
_EXPORTED_TEXTS = {
    "defines": attr.string_list(),
    "include_prefix": attr.string(),
    "includes": attr.string_list(),
    "strip_include_prefix": attr.string(),
}
_LABELS = _EXPORTED_LABELS + ["additional_compiler_inputs", "implementation_deps", "srcs"]
_TEXTS = _EXPORTED_TEXTS | {name: attr.string_list() for name in ["copts", "cxxopts", "local_defines"]}

# Stands for the folder of generated files, which is the host's and not this configuration's.
BIN_DIR = "<bin>"

def _contexts(targets):
    return [target[CcInfo].compilation_context for target in targets if CcInfo in target]

def _attributes_impl(ctx):
    def for_any_half(words):
        return tuple([word.replace(ctx.bin_dir.path, BIN_DIR) for word in words])

    attr = ctx.attr
    values = {
        "copts": for_any_half(read_options(ctx, "copts") + read_options(ctx, "cxxopts")),
        "exported": struct(
            defines = for_any_half(read_defines(ctx, "defines")),
            deps = tuple([dep.label for dep in attr.deps]),
            folders = for_any_half(include_folders(ctx)),
            hdrs = tuple(ctx.files.hdrs),
            include_prefix = attr.include_prefix,
            strip_include_prefix = attr.strip_include_prefix,
            textual_hdrs = tuple(ctx.files.textual_hdrs),
        ),
        "inputs": tuple(ctx.files.additional_compiler_inputs),
        "local_defines": for_any_half(read_defines(ctx, "local_defines")),
        "srcs": tuple(depset(ctx.files.srcs).to_list()),
    }

    # The `cc_library` would list notes for the HIP sources too, and `bazel coverage` would then compile them as C++.
    counted = coverage_common.instrumented_files_info(
        ctx,
        source_attributes = ["hdrs", "srcs"] if attr.counts_sources else [],
        dependency_attributes = ["deps", "implementation_deps"],
    )
    return [counted, HipAttributesInfo(
        deps = _contexts(attr.deps),
        graph = merge_graphs(attr.deps + attr.implementation_deps),
        implementation_deps = _contexts(attr.implementation_deps),
        key = tuple(values.values() + [dep.label for dep in attr.implementation_deps]),
        **values
    )]

def _attrs(aspects):
    attrs = _TEXTS | {"counts_sources": attr.bool(default = True), "data": attr.label_list(allow_files = True, cfg = to_host)}
    for name in _LABELS:
        attrs[name] = attr.label_list(allow_files = True, cfg = to_host, aspects = aspects if name.endswith("deps") else [])
        attrs["guarded_" + name] = attr.label_list(allow_files = True, cfg = to_guard)
    return attrs

_hip_attributes = rule(implementation = _attributes_impl, attrs = _attrs([]))

# An aspect has its cost, so only programs and device links get this one.
_hip_attributes_with_graph = rule(implementation = _attributes_impl, attrs = _attrs([hip_graph]))

_hip_exports = rule(
    implementation = lambda _ctx: [],
    doc = "In the guard's configuration, this fails if what a HIP target exports depends on the GPU.",
    attrs = _EXPORTED_TEXTS | {name: attr.label_list(allow_files = True) for name in _EXPORTED_LABELS},
)

def _given(attrs, names):
    return {name: attrs[name] for name in names if attrs.get(name) != None}

def _has_select(attrs):
    return any([type(value) == "select" for value in attrs.values()])

def declare_attributes(name, attrs, hidden, *, needs_graph, counts_sources):
    """Declares `<name>.attributes`, and if it may be needed, `<name>.hip_exports`.

    Args:
      name: The HIP target.
      attrs: Those of its `cc_library`.
      hidden: Common attributes.
      needs_graph: Whether it needs to know the HIP targets among its deps.
      counts_sources: Whether `bazel coverage` lists its sources, or None for yes.

    Returns:
      A struct of `has_select`, and of the target `exports` or None.
    """
    own = _given(attrs, _LABELS + _TEXTS.keys())
    guarded = {"guarded_" + key: value for key, value in _given(attrs, _LABELS).items()}
    rule = _hip_attributes_with_graph if needs_graph else _hip_attributes
    common = _given(attrs, ["data", "features", "toolchains"]) | hidden | {"visibility": [Label(":__pkg__")]}
    rule(name = name + ".attributes", counts_sources = counts_sources, **(own | guarded | common))

    exported = _given(attrs, _EXPORTED_LABELS + _EXPORTED_TEXTS.keys())
    if _has_select(exported):
        _hip_exports(name = name + ".hip_exports", **(exported | hidden))
    return struct(has_select = _has_select(own), exports = name + ".hip_exports" if _has_select(exported) else None)
