"""`<library>.code.inputs`: finds each `select()` at or below a library that would choose otherwise for a folded GPU.

branches.bzl reads the library's own. No rule can read another's, such as a `cc_library`'s or a generator's. So those are also
analysed where the names of the folded GPUs hold beside their generic's, and an aspect compares their attributes. Nothing is built there.
"""

load("//amdgpu/private:context.bzl", "short_label", "targets_of")
load("//amdgpu/private/toolchain:settings.bzl", "DEVICE_TARGET")
load(":branches.bzl", "BRANCHES_ATTRS", "declare_conditions", "gpus_with_a_branch")
load(":device_target.bzl", "read_setting", "setting_with")

visibility("//...")

_INPUTS = ["additional_linker_inputs", "deps", "hdrs", "hip_srcs", "srcs", "textual_hdrs"]

_AttributesInfo = provider(
    doc = "The attributes of a target and of all below it.",
    fields = {"digest": "One hash of them all.", "hashes": "depset of pairs of a label and the hash of its own"},
)

BranchesInfo = provider(
    doc = "The branches that a fold loses.",
    fields = {
        "foreign": "depset of the names of other rules' targets that would differ",
        "own": "depset of pairs of a library and a GPU for which it has a branch",
    },
)

# Not all attributes, since the tools of a generator may be many targets.
_EDGES = ["data", "deps", "hdrs", "src", "srcs", "template", "textual_hdrs"]

def _attributes_impl(target, ctx):
    text = str([getattr(ctx.rule.attr, name) for name in dir(ctx.rule.attr) if not name.startswith(("_", "to_"))])
    below = [each[_AttributesInfo] for each in targets_of(ctx.rule.attr, _EDGES) if _AttributesInfo in each]
    return [_AttributesInfo(
        digest = hash(text + str([each.digest for each in below])),
        hashes = depset([(target.label, hash(text))], transitive = [each.hashes for each in below]),
    )]

_attributes = aspect(implementation = _attributes_impl, attr_aspects = _EDGES, apply_to_generating_rules = True)

def _digest(target):
    """A source file has no attributes, and an `alias` may choose among those."""
    return (target.label, target[_AttributesInfo].digest if _AttributesInfo in target else None)

def _hashes(target):
    return dict(target[_AttributesInfo].hashes.to_list()) if _AttributesInfo in target else {}

def _differing(built, named):
    """Lists the labels at or below an input whose attributes differ. Only a fault costs a walk of them all."""
    if _digest(built) == _digest(named):
        return []
    before, after = _hashes(built), _hashes(named)
    return [label for label in after if before.get(label, after[label]) != after[label]] or [named.label]

def _inputs_impl(ctx):
    inherited, labels = [], []
    for sides in [getattr(ctx.split_attr, name) for name in _INPUTS if getattr(ctx.attr, name)]:
        for built, named in zip(sides["built"], sides["named"]):
            if BranchesInfo in named:
                inherited.append(named[BranchesInfo])
            else:
                labels += _differing(built, named)
    library = short_label(ctx.label).removesuffix(".code.inputs")
    return [BranchesInfo(
        foreign = depset([short_label(label) for label in labels], transitive = [each.foreign for each in inherited]),
        own = depset([(library, gpu) for gpu in gpus_with_a_branch(ctx)], transitive = [each.own for each in inherited]),
    )]

def _both_sides_impl(settings, _attr):
    own = read_setting(settings[DEVICE_TARGET])
    return {
        "built": {DEVICE_TARGET: setting_with(own.code_object, own.wave)},
        "named": {DEVICE_TARGET: setting_with(own.code_object, own.wave, names = own.folded, folded = own.folded)},
    }

_both_sides = transition(implementation = _both_sides_impl, inputs = [DEVICE_TARGET], outputs = [DEVICE_TARGET])

def _as_built_impl(settings, _attr):
    """A library's own `select()` is for branches.bzl, so it must choose as it does in the build."""
    own = read_setting(settings[DEVICE_TARGET])
    return {DEVICE_TARGET: setting_with(own.code_object, own.wave, folded = own.folded)}

_inputs = rule(
    implementation = _inputs_impl,
    attrs = BRANCHES_ATTRS | {name: attr.label_list(allow_files = True, aspects = [_attributes], cfg = _both_sides) for name in _INPUTS},
    cfg = transition(implementation = _as_built_impl, inputs = [DEVICE_TARGET], outputs = [DEVICE_TARGET]),
)

def declare_inputs(name, attrs, hidden):
    """Declares a target that gives `BranchesInfo` for a library's `attrs`. It needs a configuration with folded GPUs."""
    conditions = declare_conditions(name + ".conditions", attrs | {"exec_properties": None}, hidden)
    _inputs(name = name, **({key: attrs[key] for key in _INPUTS if attrs.get(key)} | conditions | hidden))
