"""What a library asks of the planner, and the transitions that follow from it.

A transition and a rule see the same attributes and flags, so both get the same code objects.
"""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("//amdgpu/private:providers.bzl", "CompilerInfo", "PlanInfo", "SwitchInfo")
load("//amdgpu/private/model:plan.bzl", "fold", "make_plan")
load("//amdgpu/private/model:selection.bzl", "is_none", "parse_requires")
load(":device_target.bzl", "DEVICE_TARGET", "HOST", "device_configuration")
load(":known_processors.bzl", "known_processors")
load(":switch.bzl", "FAMILIES")

visibility("//...")

_POLICY = str(Label("//:policy"))
_ROCM = str(Label("//:rocm"))
_FLAG = Label("//:families")

NEEDS_ATTRS = {
    "requires": attr.string_list(),
    "wavefront_size": attr.int(values = [0, 32, 64]),
}

REQUEST_ATTRS = NEEDS_ATTRS | {
    "exact": attr.string_list(),
    "families": attr.string_list(),
    # Depending on it leaves one message for a bad flag, however many libraries there are.
    "flag": attr.label(providers = [PlanInfo]),
    "policy": attr.string(),
}

# With `REQUEST_ATTRS`, what `plan_request` reads.
PLANNER_ATTRS = {
    "_compiler": attr.label(default = "//amdgpu/private:current_compiler"),
    "_policy": attr.label(default = _POLICY),
    "_rocm": attr.label(default = _ROCM),
    "_switch": attr.label(default = "//amdgpu/private:switch"),
}

def as_list(value):
    """Returns a string as a list of one, and any other value as it is."""
    return [value] if type(value) == "string" else value

def request_attributes(*, families, policy, requires, wavefront_size, exact = None):
    """Turns a macro's arguments into `REQUEST_ATTRS`.

    Args:
      families: As the user gave it.
      policy: Likewise.
      requires: Likewise.
      wavefront_size: Likewise.
      exact: Likewise.

    Returns:
      The attributes.
    """
    attrs = {
        "exact": as_list(exact) or None,
        "families": as_list(families),
        "policy": policy,
        "requires": as_list(requires) or None,
        "wavefront_size": wavefront_size,
    }
    for name, value in attrs.items():
        if type(value) == "select" and "amdgpu/compiling:" in str(value):
            fail("`%s` decides what is compiled, so it cannot select() on //amdgpu/compiling. Make two libraries, each with its own `families`" % name)
    return attrs | {"flag": _FLAG if type(families) in ["NoneType", "select"] else None}

def required_features(attr):
    """Returns `requires` with the wave size, from `NEEDS_ATTRS`."""
    return attr.requires + (["wavefrontsize%d" % attr.wavefront_size] if attr.wavefront_size else [])

def configuration_for(code_object, attr):
    """Returns the settings in which a rule with `NEEDS_ATTRS` builds a code object."""
    return device_configuration(code_object, parse_requires(required_features(attr))[0])

def _follows_flag(attr):
    """A branch of a select() may have given `families` a value."""
    return attr.flag and not attr.families

def _arguments(attr, flag, policy, rocm, never_fold):
    selection = flag if _follows_flag(attr) or is_none(flag) else attr.families
    return {
        "exact": selection if never_fold else attr.exact,
        "policy": attr.policy or policy,
        "requires": required_features(attr),
        "rocm": rocm,
        "selection": selection,
    }

def _rule_arguments(ctx, never_fold):
    policy, rocm = ctx.attr._policy[BuildSettingInfo].value, ctx.attr._rocm[BuildSettingInfo].value
    return _arguments(ctx.attr, ctx.attr._switch[SwitchInfo].selection, policy, rocm, never_fold)

def folded_plan(ctx):
    """Returns the plan with generics of a rule that `plan_request` takes, or None if its policy is `exact`."""
    arguments = _rule_arguments(ctx, never_fold = False)
    return make_plan(compiler = ctx.attr._compiler[CompilerInfo].compiler, **arguments)[0] if arguments["policy"] == "generic" else None

def plan_request(ctx, label, never_fold = False):
    """Plans a rule with `REQUEST_ATTRS` and `PLANNER_ATTRS`, or fails.

    Args:
      ctx: The rule's context.
      label: The library, for a warning.
      never_fold: Whether each GPU keeps its own name.

    Returns:
      The plan.
    """
    attr = ctx.attr
    if _follows_flag(attr) and not (never_fold or attr.exact or attr.policy or required_features(attr)):
        return attr.flag[PlanInfo].plan  # which saves most libraries the time and memory of their own
    arguments = _rule_arguments(ctx, never_fold)
    plan, error = make_plan(compiler = ctx.attr._compiler[CompilerInfo].compiler, **arguments)
    if error:
        fail(error)
    if plan.skipped and not plan.code_objects and not _follows_flag(ctx.attr):
        reasons = "; ".join(depset(plan.skipped.values()).to_list())
        fail("no GPU of %s is left: %s. Change `families`, `requires` or `wavefront_size`" % (",".join(plan.selectors), reasons))
    if plan.warning and not (_follows_flag(ctx.attr) and ctx.attr.flag[PlanInfo].plan.warning):
        print("warning: %s: %s" % (label, plan.warning))  # buildifier: disable=print
    return plan

def _configurations(settings, attr, never_fold):
    code_objects = fold(
        processors = known_processors(attr.known_groups),
        **_arguments(attr, settings[FAMILIES], settings[_POLICY], settings[_ROCM], never_fold)
    )
    return {name: configuration_for(name, attr) for name in code_objects} or {"": HOST}

# For a rule with `REQUEST_ATTRS` and `known_groups`.
split_by_code_object = transition(
    implementation = lambda settings, attr: _configurations(settings, attr, never_fold = False),
    inputs = [FAMILIES, _POLICY, _ROCM],
    outputs = [DEVICE_TARGET],
)

def _split_by_gpu_impl(settings, attr):
    # A library that is a dep of device code stays with that code's GPU.
    if settings[DEVICE_TARGET]:
        return {"": {DEVICE_TARGET: settings[DEVICE_TARGET]}}
    return _configurations(settings, attr, never_fold = True)

split_by_gpu = transition(implementation = _split_by_gpu_impl, inputs = [DEVICE_TARGET, FAMILIES, _POLICY, _ROCM], outputs = [DEVICE_TARGET])
