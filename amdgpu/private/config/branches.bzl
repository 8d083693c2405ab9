"""Finds the GPUs for which a library's `select()` has a branch that their generic does not take.

A rule sees only the branch that was taken. So a macro reads the conditions from the text of each `select()`,
and Bazel says which of them hold under each GPU's name. That also answers for an `alias` or a group.
"""

load("//amdgpu/private/model:table.bzl", "TABLE")
load("//amdgpu/private/toolchain:settings.bzl", "DEVICE_TARGET")
load(":device_target.bzl", "read_setting", "setting_with")

visibility("//...")

_DEFAULT = "//conditions:default"

_HeldInfo = provider(doc = "Which conditions hold in a configuration.", fields = ["conditions"])

_held = rule(implementation = lambda ctx: [_HeldInfo(conditions = ctx.attr.held)], attrs = {"held": attr.string_list()})

def _condition(text, is_label):
    if text.endswith(_DEFAULT):
        return _DEFAULT

    # A `Label` of the main repository prints no repository.
    return "@@" + text if is_label and text.startswith("//") else text  # buildifier: disable=canonical-repository

def _pieces(value):
    """Returns the text of a value, cut so that its strings have the odd indexes."""
    return str(value).replace("\\\\", "\\134").replace('\\"', "\\042").split('"')

def strings_in(value):
    """Returns the strings of a value with a `select()`, from all of its branches and conditions."""
    return _pieces(value)[1::2]

def _selects_in(value):
    """Returns for each `select()` in a value a dict from condition to the strings of its branch."""
    pieces = _pieces(value)
    selects, branch = [], []
    for before, text, after in zip(pieces[::2], pieces[1::2], pieces[2::2]):
        if "})" in before:
            branch = []
        if "select({" in before:
            selects.append({})
        if after.startswith((":", "):")):
            branch = selects[-1].setdefault(_condition(text, is_label = before.endswith("Label(")), [])
        else:
            branch.append(text)
    return selects

def declare_conditions(name, attrs, hidden):
    """Declares a target that has the conditions of some attributes, if they have any.

    Args:
      name: Its name.
      attrs: A macro's attributes. None of them is a dict.
      hidden: Common attributes.

    Returns:
      Values for `BRANCHES_ATTRS`.
    """
    selects = [branches for value in attrs.values() if type(value) == "select" for branches in _selects_in(value)]
    held = []
    for condition in {condition: None for branches in selects for condition in branches if condition != _DEFAULT}:
        held = held + select({condition: [condition], _DEFAULT: []})
    if type(held) != "select":
        return {}
    _held(name = name, held = held, **(hidden | {"visibility": ["//visibility:private"]}))
    return {"branches": json.encode(selects), "conditions": name}

def _by_name_impl(settings, _attr):
    own = read_setting(settings[DEVICE_TARGET])
    return {gpu: {DEVICE_TARGET: setting_with(own.code_object, own.wave, [gpu])} for gpu in own.folded} | {
        "generic": {DEVICE_TARGET: setting_with(own.code_object, own.wave)},
    }

_by_name = transition(implementation = _by_name_impl, inputs = [DEVICE_TARGET], outputs = [DEVICE_TARGET])

BRANCHES_ATTRS = {"branches": attr.string(), "conditions": attr.label(cfg = _by_name)}

def _taken(branches, held):
    return [branches[condition] for condition in held if condition in branches] or [branches.get(_DEFAULT)]

def _takes_another(branches, of_gpu, of_generic):
    return any([branch not in _taken(branches, of_generic) for branch in _taken(branches, of_gpu)])

def gpus_with_a_branch(ctx):
    """Lists those among the GPUs that are folded in this configuration.

    Args:
      ctx: The context of a rule with `BRANCHES_ATTRS`.

    Returns:
      Names of processors.
    """
    if not ctx.attr.branches:
        return []
    held = {name: target[_HeldInfo].conditions for name, target in ctx.split_attr.conditions.items()}
    of_generic, selects = held.pop("generic"), json.decode(ctx.attr.branches)
    return [gpu for gpu in TABLE.processors if gpu in held and any([_takes_another(branches, held[gpu], of_generic) for branches in selects])]
