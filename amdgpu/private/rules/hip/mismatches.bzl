"""Finds parts of a HIP program that were planned for other GPUs than the rest."""

load("//amdgpu/private:context.bzl", "short_label")
load("//amdgpu/private/config:request.bzl", "PLANNER_ATTRS", "REQUEST_ATTRS", "plan_request", "required_features")
load("//amdgpu/private/model:match.bzl", "why_uncovered")
load("//amdgpu/private/model:selection.bzl", "parse_requires")
load("//amdgpu/private/model:target_id.bzl", "target_id")
load(":graph.bzl", "linked_modules")

visibility("//...")

_UNMET = "%s needs %s, and is linked for %s without it. Give the target that links it the same `requires` and `wavefront_size`"

def unmet_needs(attr, label, target):
    """Returns why a library cannot join another target's device link, which chose the GPU and the wave size."""
    needed = parse_requires(required_features(attr))[0] or []
    has = [name for name in target.processor.capabilities if not name.startswith("wavefrontsize")] + ["wavefrontsize%d" % target.wave]
    return [_UNMET % (label, name, target.id) for name in needed if name not in has]

def fail_on_mismatched_halves(halves, sources, rdc):
    """Fails on a mistake in a GPU's attributes.

    Args:
      halves: The `HipDeviceInfo` of each GPU.
      sources: The host's HIP sources.
      rdc: Whether a device link joins them.
    """
    wanted = sorted([source.short_path for source in sources])
    for half in halves:
        if half.problem:
            fail(half.problem)
        if not rdc and sorted(half.sources) != wanted:
            fail(("`srcs` is %s for %s and %s for the host. A source's halves go together, so choose inside it with " +
                  "#if, or set `rdc = True`") % (sorted(half.sources), half.build.target.id, wanted))

def fail_on_uncovered_deps(label, plan, graph, dynamic_graph):
    """Fails if a dep lacks one of a program's GPUs, unless its `requires` left that GPU out.

    Args:
      label: The program.
      plan: Its plan.
      graph: The `HipGraphInfo` of the program and its deps.
      dynamic_graph: That of its `dynamic_deps`.
    """
    gpus = [target_id.join(gpu, target_id.split(name)[1]) for name in plan.code_objects for gpu in plan.serves[name]]
    for each, fix in [
        (graph, "Remove that dep's `families`, so that it takes the program's, or make the two agree"),
        (dynamic_graph, "A shared library does not take a program's `families`, so give that dep the same"),
    ]:
        for module in {module.label: module for module in linked_modules(each)}.values():
            lacking = [gpu for gpu in gpus if target_id.split(gpu)[0] not in module.skipped and why_uncovered(gpu, module.files.keys())]
            if lacking:
                fail("%s is built for %s, and its dep %s has no code for that. %s" % (label, ", ".join(lacking), short_label(module.label), fix))

has_gpus = rule(
    implementation = lambda ctx: [config_common.FeatureFlagInfo(value = str(bool(plan_request(ctx, None, folds = False).code_objects)))],
    doc = "Tells a `config_setting` whether `requires` leaves any GPU of the selection.",
    attrs = REQUEST_ATTRS | PLANNER_ATTRS,
)
