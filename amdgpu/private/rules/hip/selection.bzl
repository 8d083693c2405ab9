"""Compares the GPUs of a HIP target with those of its program."""

load("//amdgpu/private:context.bzl", "short_label")
load("//amdgpu/private:providers.bzl", "SwitchInfo")
load("//amdgpu/private/config:request.bzl", "PLANNER_ATTRS", "REQUEST_ATTRS", "plan_request")
load("//amdgpu/private/model:match.bzl", "why_uncovered")
load("//amdgpu/private/model:selection.bzl", "named_gpus", "parse_selection", "selected_gpus")
load("//amdgpu/private/model:target_id.bzl", "target_id")
load(":graph.bzl", "linked_modules")

visibility("//...")

_PARTIAL = ". If host code never uses it there, set `partial = True` on it"

def lacking_gpus(ctx, toolchain, plan):
    """Lists the GPUs that a target's program is built for, and the target is not.

    Args:
      ctx: The context of the rule behind `hip_library`.
      toolchain: `AmdgpuToolchainInfo`.
      plan: Its plan.

    Returns:
      Their names. None for a program that leaves GPUs out, since it is not meant to run there.
    """
    selectors = plan.selectors if ctx.attr.is_program else parse_selection(ctx.attr._switch[SwitchInfo].selection)[0]
    known = {gpu: None for gpu in toolchain.processors}
    lacking = sorted({gpu: None for gpu in selected_gpus(selectors or []).values() if gpu in known and gpu not in plan.gpus})
    return None if lacking and ctx.attr.is_program else lacking

def first_uncovered(libraries, gpus):
    """Finds a library that lacks some GPUs, although neither its `requires` nor `partial` explains it.

    Args:
      libraries: A list of `HipLibraryInfo`.
      gpus: Target IDs.

    Returns:
      A struct of its `label` and of those `gpus`, as text; or None.
    """
    for module in {module.label: module for module in linked_modules(libraries) if not module.partial}.values():
        lacking = [gpu for gpu in gpus if target_id.split(gpu)[0] not in module.skipped and why_uncovered(gpu, module.files.keys())]
        if lacking:
            return struct(label = short_label(module.label).removesuffix(".library"), gpus = ", ".join(lacking))
    return None

def fail_on_uncovered_deps(label, plan, linked, dynamic):
    """Fails if a dep lacks a GPU that a program's selection names.

    Args:
      label: The program.
      plan: Its plan.
      linked: The `HipLibraryInfo` of the program and its deps.
      dynamic: Those of its `dynamic_deps`.
    """
    named = named_gpus(plan.selectors).values()
    gpus = [target_id.join(gpu, target_id.split(name)[1]) for name in plan.code_objects for gpu in plan.serves[name] if gpu in named]
    for libraries, fix in [
        (linked, "Remove that dep's `families`, so that it takes the program's, or make the two agree"),
        (dynamic, "A shared library does not take a program's `families`, so give that dep the same"),
    ]:
        uncovered = first_uncovered(libraries, gpus)
        if uncovered:
            fail("%s is built for %s, and its dep %s has no code for that. %s%s" % (label, uncovered.gpus, uncovered.label, fix, _PARTIAL))

has_gpus = rule(
    implementation = lambda ctx: [config_common.FeatureFlagInfo(value = str(bool(plan_request(ctx, None, folds = False).code_objects)))],
    doc = "Tells a `config_setting` whether `requires` leaves any GPU of the selection.",
    attrs = REQUEST_ATTRS | PLANNER_ATTRS,
)
