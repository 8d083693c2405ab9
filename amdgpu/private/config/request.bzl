"""What a library asks of the planner, and the transitions that follow from it.

A transition and a rule see the same attributes and flags, so both get the same code objects.
"""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("//amdgpu/private:providers.bzl", "CompilerInfo", "PlanInfo", "SwitchInfo")
load("//amdgpu/private/model:plan.bzl", "POLICIES", "fold", "folded_gpus", "make_plan")
load("//amdgpu/private/model:selection.bzl", "is_none", "parse_requires", "parse_selection")
load("//amdgpu/private/toolchain:settings.bzl", "DEVICE_TARGET", "GUARD", "HOST", "to_request_guard")
load(":branches.bzl", "declare_conditions")
load(":device_target.bzl", "NOT_IN_A_REQUEST", "device_configuration")
load(":known_processors.bzl", "known_processors")
load(":switch.bzl", "FAMILIES")

visibility("//...")

_CHECKS = str(Label("//:checks"))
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
    "guarded": attr.label(cfg = to_request_guard),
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

def request_attributes(name, hidden, *, families, policy, requires, wavefront_size, exact = None):
    """Turns a macro's arguments into `REQUEST_ATTRS`.

    Args:
      name: Starts the name of a helper target.
      hidden: Its common attributes.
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
    for attribute, value in attrs.items():
        if type(value) == "select" and "amdgpu/compiling:" in str(value):
            fail("`%s` %s" % (attribute, NOT_IN_A_REQUEST))
    return attrs | {
        "flag": _FLAG if type(families) in ["NoneType", "select"] else None,
        "guarded": declare_conditions(name + ".request", attrs, hidden).get("conditions"),
    }

def required_features(attr):
    """Returns `requires` with the wave size, from `NEEDS_ATTRS`."""
    return attr.requires + (["wavefrontsize%d" % attr.wavefront_size] if attr.wavefront_size else [])

def configuration_for(code_object, attr):
    """Returns the settings in which a rule with `NEEDS_ATTRS` builds a code object."""
    return device_configuration(code_object, parse_requires(required_features(attr))[0])

def _follows_flag(attr):
    """A branch of a select() may have given `families` a value."""
    return attr.flag and not attr.families

def _arguments(attr, flag, policy, rocm, folds):
    return {
        "exact": attr.exact,
        "policy": (attr.policy or policy) if folds else "exact",
        "requires": required_features(attr),
        "rocm": rocm,
        "selection": flag if _follows_flag(attr) or is_none(flag) else attr.families,
    }

def policy_of(ctx):
    """Returns the policy of a rule that `plan_request` takes."""
    return ctx.attr.policy or ctx.attr._policy[BuildSettingInfo].value

def plan_request(ctx, label, folds = True):
    """Plans a rule with `REQUEST_ATTRS` and `PLANNER_ATTRS`, or fails.

    Args:
      ctx: The rule's context.
      label: The library, for a warning; or None for no warning.
      folds: Whether a GPU may get a generic that the user did not name.

    Returns:
      The plan.
    """
    attr = ctx.attr
    if _follows_flag(attr) and folds and not (attr.exact or attr.policy or required_features(attr)):
        return attr.flag[PlanInfo].plan  # which saves most libraries the time and memory of their own
    if policy_of(ctx) not in POLICIES:
        folds = True  # so that the planner refuses it
    arguments = _arguments(attr, attr._switch[SwitchInfo].selection, policy_of(ctx), attr._rocm[BuildSettingInfo].value, folds)
    plan, error = make_plan(compiler = attr._compiler[CompilerInfo].compiler, **arguments)
    if error:
        fail(error)
    if plan.skipped and not plan.code_objects and not _follows_flag(ctx.attr):
        reasons = "; ".join(depset(plan.skipped.values()).to_list())
        fail("no GPU of %s is left: %s. Change `families`, `requires` or `wavefront_size`" % (",".join(plan.selectors), reasons))
    if label and plan.warning and not (_follows_flag(ctx.attr) and ctx.attr.flag[PlanInfo].plan.warning):
        print("warning: %s: %s" % (label, plan.warning))  # buildifier: disable=print
    return plan

def _configurations(settings, attr, folds):
    code_objects = fold(
        processors = known_processors(attr.known_groups),
        **_arguments(attr, settings[FAMILIES], settings[_POLICY], settings[_ROCM], folds)
    )
    return {name: configuration_for(name, attr) for name in code_objects} or {"": HOST}

# For a rule with `REQUEST_ATTRS` and `known_groups`.
split_by_code_object = transition(
    implementation = lambda settings, attr: _configurations(settings, attr, folds = True),
    inputs = [FAMILIES, _POLICY, _ROCM],
    outputs = [DEVICE_TARGET],
)

def _split_by_fold_impl(settings, attr):
    arguments = _arguments(attr, settings[FAMILIES], settings[_POLICY], settings[_ROCM], folds = True)
    folded = folded_gpus(processors = known_processors(attr.known_groups), **arguments) if settings[_CHECKS] != "off" else {}
    requires = parse_requires(required_features(attr))[0]
    return {name: device_configuration(name, requires, gpus) for name, gpus in folded.items()} or {"": HOST}

# For the same rule's edge to inputs.bzl.
split_by_fold = transition(implementation = _split_by_fold_impl, inputs = [FAMILIES, _CHECKS, _POLICY, _ROCM], outputs = [DEVICE_TARGET])

def _programs_families(settings, attr):
    """To its own attributes and to its deps, a program's `families` is the flag's value."""
    is_inherited = attr.is_program and attr.families and not is_none(settings[FAMILIES]) and parse_selection(attr.families)[0]
    return {FAMILIES: attr.families if is_inherited else settings[FAMILIES]}

# The key of the host's branch of `split_by_half`.
HOST_HALF = "host"

def _split_by_half_impl(settings, attr):
    gpus = _configurations(settings, attr, folds = False) if attr.has_select else {}
    branches = {name: branch for name, branch in gpus.items() if name} | {HOST_HALF: HOST}
    families = _programs_families(settings, attr)
    return {name: branch | families for name, branch in branches.items()}

# For the attributes of a HIP target: the host, and if one of them is a select(), each GPU.
split_by_half = transition(implementation = _split_by_half_impl, inputs = [FAMILIES, _POLICY, _ROCM], outputs = [DEVICE_TARGET, FAMILIES])

def _to_programs_impl(settings, attr):
    # A library that is a dep of device code stays with that code's GPU.
    target = "" if settings[DEVICE_TARGET] == GUARD else settings[DEVICE_TARGET]
    return {DEVICE_TARGET: target} | _programs_families(settings, attr)

# For the `cc_library` behind a HIP target.
to_programs_configuration = transition(implementation = _to_programs_impl, inputs = [DEVICE_TARGET, FAMILIES], outputs = [DEVICE_TARGET, FAMILIES])
