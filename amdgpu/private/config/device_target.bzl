"""The one setting that a device library changes for its code: the code object and its wave size.

Nothing else differs between device configurations, so what one selection has built is reused by
every other.
"""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("//amdgpu/private:providers.bzl", "ConditionsInfo", "DeviceTargetInfo")
load("//amdgpu/private/model:rocm.bzl", "code_object_version")
load("//amdgpu/private/model:table.bzl", "TABLE")
load("//amdgpu/private/model:target_id.bzl", "target_id")
load("//amdgpu/private/toolchain:settings.bzl", "DEVICE_TARGET", "GUARD", "REQUEST_GUARD")

visibility("//...")

_NOT_IN_DEPS = (
    "a dep or a generator of a HIP target uses @amdgpu_targets//amdgpu/compiling, and Bazel names it below. It is built once, " +
    "for the host. Move that select() into the HIP target's own `copts` or `local_defines`, or test a macro such as " +
    "__HIP_DEVICE_COMPILE__ or __gfx942__"
)

NOT_IN_A_REQUEST = "decides what is compiled, so it cannot select() on //amdgpu/compiling. Make two libraries, each with its own `families`"

_REFUSALS = {GUARD: _NOT_IN_DEPS, REQUEST_GUARD: "an attribute such as `families`, `requires` or `wavefront_size` " + NOT_IN_A_REQUEST}

def wave_size(code_object, requires):
    """Returns the wave size of a canonical target ID, given canonical feature names, which may hold one."""
    sizes = TABLE.processors[target_id.split(code_object)[0]].wave_sizes
    asked = [size for size in sizes if "wavefrontsize%d" % size in requires]
    return (asked or sizes)[0]

def device_configuration(code_object, requires):
    """Builds the output of a transition.

    Args:
      code_object: A canonical target ID.
      requires: Canonical feature names, which may hold a wave size.

    Returns:
      The settings.
    """
    return {DEVICE_TARGET: "%s/%d" % (code_object, wave_size(code_object, requires))}

def device_target_info(code_object, wave, version):
    """Returns `DeviceTargetInfo` for a canonical target ID, a wave size and a code object version."""
    name, settings = target_id.split(code_object)
    return DeviceTargetInfo(id = code_object, processor = TABLE.processors[name], settings = settings, wave = wave, version = version)

def _device_target_impl(ctx):
    # branches.bzl adds a GPU, whose name then holds in place of its generic's.
    text, wave, gpu = (ctx.build_setting_value.split("/") + ["", ""])[:3]
    if text in _REFUSALS:
        return [ConditionsInfo(keys = {}, refusal = _REFUSALS[text]), DeviceTargetInfo(processor = None)]
    if not text:
        return [ConditionsInfo(keys = {}), DeviceTargetInfo(processor = None)]
    version, error = code_object_version(ctx.attr._rocm[BuildSettingInfo].value)
    if error:
        fail("--@amdgpu_targets//:rocm: " + error)
    target = device_target_info(text, int(wave), version)
    keys = [feature for feature in target.processor.capabilities if not feature.startswith("wavefrontsize")]
    names = target_id.implied(target_id.join(gpu, target.settings) if gpu else text)
    return [ConditionsInfo(keys = {key: None for key in keys + names + ["device", "wavefrontsize" + wave]}), target]

device_target = rule(
    implementation = _device_target_impl,
    attrs = {"scope": attr.string(), "_rocm": attr.label(default = "//:rocm")},
    build_setting = config.string(),
)
