"""Declares a rule that is analysed only for a code object."""

load(":inputs.bzl", "declare_inputs")
load(":needs_hip.bzl", "needs_of_sources")

visibility("//...")

_CHECKING_FOLDS = Label("//amdgpu/compiling:_checking_folds")
_IN_DEVICE_CODE = Label("//amdgpu/compiling:device")
_NOTHING = Label("//amdgpu/private:nothing")

# For `target_compatible_with`.
ONLY_IN_DEVICE_CODE = select({Label("//amdgpu/private:on_host"): [Label("//amdgpu/private:only_in_a_device_library")], "//conditions:default": []})

def hidden_attributes(attrs):
    """Returns the common attributes for a helper of a target with `attrs`, which `//...` skips."""
    common = {key: attrs[key] for key in ["compatible_with", "testonly"] if key in attrs}
    return common | {"tags": depset(list(attrs.get("tags") or []) + ["manual"]).to_list()}

def device_only(*, rule, name, alias, attrs):
    """Declares a private target, and an alias that is that target in device code and empty elsewhere.

    Its selects then need no branch for "no GPU", which `cquery //...` and an empty plan would ask for.

    Args:
      rule: The rule to call.
      name: The private target.
      alias: The attributes of the alias.
      attrs: The attributes of the private target.
    """
    private = hidden_attributes(alias) | {"target_compatible_with": ONLY_IN_DEVICE_CODE, "visibility": ["//visibility:private"]}
    rule(name = name, **(attrs | private | {"target_compatible_with": ONLY_IN_DEVICE_CODE + needs_of_sources(attrs)}))
    declare_inputs(name + ".inputs", attrs, private)
    native.alias(actual = select({_CHECKING_FOLDS: name + ".inputs", _IN_DEVICE_CODE: name, "//conditions:default": _NOTHING}), **alias)
