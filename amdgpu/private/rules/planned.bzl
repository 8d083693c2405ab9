"""The rules that choose code objects: all those of a plan, or one by name."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("//amdgpu/private:providers.bzl", "CodeObjectInfo", "DeviceLibraryInfo", "PlanWarningInfo", "TOOLCHAIN_TYPE")
load("//amdgpu/private/actions:clang.bzl", "run_clang")
load("//amdgpu/private/config:device_target.bzl", "DEVICE_TARGET", "HOST", "device_configuration")
load("//amdgpu/private/model:plan.bzl", "fold", "make_plan", "plan_as_dict")
load("//amdgpu/private/model:selection.bzl", "parse_requires")
load("//amdgpu/private/model:target_id.bzl", "target_id")

visibility("//...")

_FAMILIES = str(Label("//:families"))
_POLICY = str(Label("//:policy"))
_MANIFEST_FORMAT = 1

_NEEDS = {
    "requires": attr.string_list(),
    "wavefront_size": attr.int(values = [0, 32, 64]),
}

def _requires(attr):
    return attr.requires + (["wavefrontsize%d" % attr.wavefront_size] if attr.wavefront_size else [])

def _flag(attr):
    """The flag's target, unless a branch of a select() has given `families` a value."""
    return None if attr.families else attr.flag

def _configuration(code_object, attr):
    return device_configuration(code_object, parse_requires(_requires(attr))[0])

def _publish(ctx, library, code_object, code):
    """Links a code object from its configuration's folder into that of the library."""
    file = ctx.actions.declare_file("%s.%s.hsaco" % (library, target_id.in_label(code_object)))
    ctx.actions.symlink(output = file, target_file = code[CodeObjectInfo].file)
    return file

def _split_impl(settings, attr):
    code_objects = fold(
        settings[_FAMILIES] if _flag(attr) else attr.families,
        attr.policy or settings[_POLICY],
        _requires(attr),
        {name: None for name in attr.known_processors},
    )
    return {name: _configuration(name, attr) for name in code_objects} or {"": HOST}

_split = transition(implementation = _split_impl, inputs = [_FAMILIES, _POLICY], outputs = [DEVICE_TARGET])

def _why_empty(plan):
    reasons = depset(plan.skipped.values()).to_list()
    return "no GPU of %s is left: %s. Change `families`, `requires` or `wavefront_size`" % (",".join(plan.selectors), "; ".join(reasons))

def _planned_library_impl(ctx):
    toolchain = ctx.toolchains[TOOLCHAIN_TYPE]
    flag = _flag(ctx.attr)
    plan, error = make_plan(
        flag[BuildSettingInfo].value if flag else ctx.attr.families,
        ctx.attr.policy or ctx.attr._policy[BuildSettingInfo].value,
        _requires(ctx.attr),
        toolchain.compiler,
    )
    if error or toolchain.problem:
        fail(error or toolchain.problem)
    if not plan.code_objects and not flag:
        fail(_why_empty(plan))
    if plan.warning and not (flag and flag[PlanWarningInfo].text):
        print("warning: %s: %s" % (ctx.label, plan.warning))  # buildifier: disable=print

    files = {}
    for name in plan.code_objects:
        code = ctx.split_attr.code[name]
        if code[CodeObjectInfo].problem:
            fail(code[CodeObjectInfo].problem)
        files[name] = _publish(ctx, ctx.label.name, name, code)

    manifest = ctx.actions.declare_file(ctx.label.name + ".manifest.json")
    ctx.actions.write(manifest, json.encode_indent(plan_as_dict(plan) | {
        "files": {name: {"file": file.basename, "gpus": plan.serves[name]} for name, file in files.items()},
        "format": _MANIFEST_FORMAT,
    }, indent = "  ") + "\n")
    return [
        DefaultInfo(files = depset(files.values()), runfiles = ctx.runfiles(files.values())),
        DeviceLibraryInfo(files = files, skipped = plan.skipped),
        OutputGroupInfo(manifest = depset([manifest])),
    ]

planned_library = rule(
    implementation = _planned_library_impl,
    attrs = _NEEDS | {
        "code": attr.label(cfg = _split),
        "families": attr.string_list(),
        # Depending on it leaves one message for a bad flag, however many libraries there are.
        "flag": attr.label(providers = [PlanWarningInfo]),
        "known_processors": attr.string_list(),
        "policy": attr.string(),
        "_policy": attr.label(default = _POLICY),
    },
    toolchains = [TOOLCHAIN_TYPE],
)

def _why_not(attr, compiler):
    plan, error = make_plan([attr.code_object], "exact", _requires(attr), compiler)
    if error or plan.code_objects == [attr.code_object]:
        return error
    if attr.code_object.partition(":")[0] in plan.skipped:
        return "%s %s" % plan.skipped.items()[0]
    return "%s lacks a required feature, or is unknown to this compiler" % attr.code_object

def _pin_impl(_settings, attr):
    return HOST if _why_not(attr, None) else _configuration(attr.code_object, attr)

_pin = transition(implementation = _pin_impl, inputs = [], outputs = [DEVICE_TARGET])

def _refuse_when_built(ctx, toolchain, reason):
    """`cquery //...` analyses every pinned target, so only building one may fail."""
    source = ctx.actions.declare_file(ctx.label.name + ".refusal.c")
    output = ctx.actions.declare_file(ctx.label.name + ".refusal")
    ctx.actions.write(source, "#error %s\n" % json.encode(reason))
    args = ["-cc1", "-fno-caret-diagnostics", "-E", source.path, "-o", output.path]
    run_clang(ctx, toolchain, args, depset([source]), output, mnemonic = "AmdgpuRefuse")
    return output

def _pinned_code_object_impl(ctx):
    toolchain, code = ctx.toolchains[TOOLCHAIN_TYPE], ctx.attr.code[0]
    if toolchain.problem:
        fail(toolchain.problem)
    reason = _why_not(ctx.attr, toolchain.compiler) or code[CodeObjectInfo].problem
    if reason:
        file = _refuse_when_built(ctx, toolchain, reason)
    else:
        library = ctx.label.name.removesuffix("." + target_id.in_label(ctx.attr.code_object))
        file = _publish(ctx, library, ctx.attr.code_object, code)
    return [DefaultInfo(files = depset([file]), runfiles = ctx.runfiles([file]))]

pinned_code_object = rule(
    implementation = _pinned_code_object_impl,
    attrs = _NEEDS | {
        "code": attr.label(cfg = _pin),
        "code_object": attr.string(),
    },
    toolchains = [TOOLCHAIN_TYPE],
)
