"""`//amdgpu/compiling:target`."""

load("//amdgpu/private:providers.bzl", "ConditionsInfo", "DeviceTargetInfo")

visibility("//...")

def _target_variables_impl(ctx):
    target = ctx.attr._target[DeviceTargetInfo]
    if not target.processor:
        # This is the guard. The rule that uses a variable then fails, under its own name.
        print("error: " + ctx.attr._target[ConditionsInfo].refusal)  # buildifier: disable=print
        return [platform_common.TemplateVariableInfo({})]
    return [platform_common.TemplateVariableInfo({
        "AMDGPU_CODE_OBJECT_VERSION": str(target.version),
        "AMDGPU_PROCESSOR": target.processor.name,
        "AMDGPU_TARGET_ID": target.id,
        "AMDGPU_WAVE_SIZE": str(target.wave),
    })]

target_variables = rule(
    implementation = _target_variables_impl,
    attrs = {"_target": attr.label(default = "//amdgpu/private:device_target")},
)
