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

def setting_with(code_object, wave, names = [], folded = []):
    """Writes a value of the setting.

    Args:
      code_object: A canonical target ID.
      wave: Its wave size.
      names: For the check of a fold, the GPUs whose conditions hold beside their generic's.
      folded: For inputs.bzl, the GPUs that are folded into it.

    Returns:
      The text.
    """
    return "/".join([code_object, str(wave), ",".join(names), ",".join(folded)]).rstrip("/")

def read_setting(text):
    """Returns a struct of the arguments of `setting_with`. For the host and the guards, `wave` is blank."""
    code_object, wave, names, folded = (text.split("/") + ["", "", ""])[:4]
    return struct(code_object = code_object, wave = wave, names = names.split(",") if names else [], folded = folded.split(",") if folded else [])

def device_configuration(code_object, requires, folded = []):
    """Builds the output of a transition.

    Args:
      code_object: A canonical target ID.
      requires: Canonical feature names, which may hold a wave size.
      folded: As for `setting_with`.

    Returns:
      The settings.
    """
    return {DEVICE_TARGET: setting_with(code_object, wave_size(code_object, requires), folded = folded)}

def device_target_info(code_object, wave, version):
    """Returns `DeviceTargetInfo` for a canonical target ID, a wave size and a code object version."""
    name, settings = target_id.split(code_object)
    return DeviceTargetInfo(id = code_object, processor = TABLE.processors[name], settings = settings, wave = wave, version = version)

def _device_target_impl(ctx):
    setting = read_setting(ctx.build_setting_value)
    text, wave = setting.code_object, setting.wave
    if text in _REFUSALS:
        return [ConditionsInfo(keys = {}, refusal = _REFUSALS[text]), DeviceTargetInfo(processor = None)]
    if not text:
        return [ConditionsInfo(keys = {}), DeviceTargetInfo(processor = None)]
    version, error = code_object_version(ctx.attr._rocm[BuildSettingInfo].value)
    if error:
        fail("--@amdgpu_targets//:rocm: " + error)
    target = device_target_info(text, int(wave), version)
    keys = [feature for feature in target.processor.capabilities if not feature.startswith("wavefrontsize")]
    for name in [target.processor.name] + setting.names:
        keys += target_id.implied(target_id.join(name, target.settings))
    keys += ["device", "wavefrontsize" + wave] + (["folded"] if setting.folded else [])
    return [ConditionsInfo(keys = {key: None for key in keys}), target]

device_target = rule(
    implementation = _device_target_impl,
    attrs = {"scope": attr.string(), "_rocm": attr.label(default = "//:rocm")},
    build_setting = config.string(),
)
