"""Tells whether `--//:families` is `none`, before any compiler is looked for.

The flag's own target needs the compiler for its plan, so no condition can be put on that target.
A transition reads a flag without depending on its target, and this one copies the value.
"""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("//amdgpu/private:providers.bzl", "SwitchInfo")
load("//amdgpu/private/model:selection.bzl", "is_none")
load("//amdgpu/private/toolchain:settings.bzl", "DEVICE_TARGET", "HOST", "OFF_CONDITION")

visibility("//...")

FAMILIES = str(Label("//:families"))
_COPY = str(Label("//amdgpu/private:selection"))

# For `target_compatible_with`.
UNLESS_OFF = select({OFF_CONDITION: [Label("//amdgpu/private:needs_a_selection_other_than_none")], "//conditions:default": []})

_copy = transition(
    implementation = lambda settings, _attr: HOST | {_COPY: settings[FAMILIES]},
    inputs = [FAMILIES],
    outputs = [_COPY, DEVICE_TARGET],
)

def _switch_impl(ctx):
    selection = ctx.attr._selection[0][BuildSettingInfo].value
    is_off = is_none(selection)
    return [SwitchInfo(selection = selection, is_off = is_off), config_common.FeatureFlagInfo(value = "off" if is_off else "on")]

switch = rule(implementation = _switch_impl, attrs = {"_selection": attr.label(default = _COPY, cfg = _copy)})
