"""Finds a `select()` on a folded GPU in another rule's target, such as a `cc_library` or a generator.

No rule can read another's `select()`. So a library's inputs are also analysed where the names of the folded GPUs
hold beside their generic's, and an aspect compares their attributes. Nothing is built there.
"""

load("//amdgpu/private:context.bzl", "short_label")
load("//amdgpu/private/model:target_id.bzl", "target_id")
load("//amdgpu/private/toolchain:settings.bzl", "DEVICE_TARGET")
load(":device_target.bzl", "read_setting", "setting_with")

visibility("//...")

_INPUTS = ["additional_linker_inputs", "deps", "hdrs", "hip_srcs", "srcs", "textual_hdrs"]

_AttributesInfo = provider(doc = "The attributes of a target and of all below it.", fields = {"hashes": "depset of pairs of a label and a hash"})

ForeignBranchesInfo = provider(doc = "What a library's inputs lose to a fold.", fields = {"labels": "depset of the targets that would differ"})

# Not all attributes, since the tools of a generator may be many targets.
_EDGES = ["data", "deps", "hdrs", "src", "srcs", "template", "textual_hdrs"]

def _below(attr):
    values = [getattr(attr, name, None) for name in _EDGES]
    return [target for value in values for target in (value if type(value) == "list" else [value]) if type(target) == "Target"]

def _attributes_impl(target, ctx):
    text = str([getattr(ctx.rule.attr, name) for name in dir(ctx.rule.attr) if not name.startswith(("_", "to_"))])
    below = [each[_AttributesInfo].hashes for each in _below(ctx.rule.attr) if _AttributesInfo in each]
    return [_AttributesInfo(hashes = depset([(target.label, hash(text))], transitive = below))]

_attributes = aspect(implementation = _attributes_impl, attr_aspects = _EDGES, apply_to_generating_rules = True)

def _hashes(targets):
    """A source file has no attributes, and an `alias` may choose among those."""
    below = [target[_AttributesInfo].hashes for target in targets if _AttributesInfo in target]
    return dict(depset([(target.label, None) for target in targets if _AttributesInfo not in target], transitive = below).to_list())

def _inputs_impl(ctx):
    inherited, as_built, as_named = [], [], []
    for sides in [getattr(ctx.split_attr, name) for name in _INPUTS if getattr(ctx.attr, name)]:
        for built, named in zip(sides["built"], sides["named"]):
            if ForeignBranchesInfo in named:
                inherited.append(named[ForeignBranchesInfo].labels)
            else:
                as_built.append(built)
                as_named.append(named)
    before, after = _hashes(as_built), _hashes(as_named)
    changed = [label for label in after if label in before and before[label] != after[label]]
    labels = changed or [label for label in after if label not in before]
    return [ForeignBranchesInfo(labels = depset([short_label(label) for label in labels], transitive = inherited))]

def _both_sides_impl(settings, _attr):
    own = read_setting(settings[DEVICE_TARGET])
    names = [target_id.split(own.code_object)[0]] + own.folded
    return {
        "built": {DEVICE_TARGET: setting_with(own.code_object, own.wave)},
        "named": {DEVICE_TARGET: setting_with(own.code_object, own.wave, names, own.folded)},
    }

_both_sides = transition(implementation = _both_sides_impl, inputs = [DEVICE_TARGET], outputs = [DEVICE_TARGET])

def _as_built_impl(settings, _attr):
    """A library's own `select()` is for branches.bzl, so it must choose as it does in the build."""
    own = read_setting(settings[DEVICE_TARGET])
    return {DEVICE_TARGET: setting_with(own.code_object, own.wave, folded = own.folded)}

_inputs = rule(
    implementation = _inputs_impl,
    attrs = {name: attr.label_list(allow_files = True, aspects = [_attributes], cfg = _both_sides) for name in _INPUTS},
    cfg = transition(implementation = _as_built_impl, inputs = [DEVICE_TARGET], outputs = [DEVICE_TARGET]),
)

def declare_inputs(name, attrs, common):
    """Declares a target that gives `ForeignBranchesInfo` for the label attributes among a library's `attrs`."""
    _inputs(name = name, **({key: attrs[key] for key in _INPUTS if attrs.get(key)} | common))
