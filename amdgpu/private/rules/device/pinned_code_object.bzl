"""`<library>.<target ID>`: one code object by name, whatever the selection."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("//amdgpu/private:context.bzl", "amdgpu_context")
load("//amdgpu/private:providers.bzl", "CodeObjectInfo", "CompilerInfo")
load("//amdgpu/private:public_providers.bzl", "AmdgpuLibraryInfo")
load("//amdgpu/private/actions:link.bzl", "code_object_info")
load("//amdgpu/private/config:device_target.bzl", "device_target_info")
load("//amdgpu/private/config:request.bzl", "NEEDS_ATTRS", "configuration_for", "required_features")
load("//amdgpu/private/model:plan.bzl", "make_plan")
load("//amdgpu/private/model:selection.bzl", "parse_exact")
load("//amdgpu/private/model:table.bzl", "TABLE")
load("//amdgpu/private/model:target_id.bzl", "target_id")
load("//amdgpu/private/toolchain:settings.bzl", "DEVICE_TARGET", "HOST")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE")
load(":publish.bzl", "publish")

visibility("//...")

# A library has over a hundred of these targets, so they read their name and spare an attribute.
CODE_OBJECT_BY_SUFFIX = {"." + target_id.in_label(name): name for name in TABLE.code_objects}

def _code_object(attr):
    return CODE_OBJECT_BY_SUFFIX["." + attr.name.rpartition(".")[2]]

def _why_not(attr, compiler, rocm):
    name = _code_object(attr)
    plan, error = make_plan([name], "exact", required_features(attr), compiler, rocm = rocm)
    if error or plan.code_objects == [name]:
        return error
    if name.partition(":")[0] in plan.skipped:
        return "%s %s" % plan.skipped.items()[0]
    return "%s lacks a required feature, is unknown to this compiler, or is too new for --@amdgpu_targets//:rocm" % name

def _pin_impl(_settings, attr):
    return HOST if required_features(attr) and _why_not(attr, None, "") else configuration_for(_code_object(attr), attr)

_pin = transition(implementation = _pin_impl, inputs = [], outputs = [DEVICE_TARGET])

def _pinned_code_object_impl(ctx):
    name, code = _code_object(ctx.attr), ctx.attr.code[0]

    # `cquery //...` analyses every pinned target, so only building one may fail.
    reason = _why_not(ctx.attr, ctx.attr._compiler[CompilerInfo].compiler, ctx.attr._rocm[BuildSettingInfo].value)
    reason = reason or code[CodeObjectInfo].problem
    built = code_object_info(device_target_info(name, None, None), missing = reason) if reason else code[CodeObjectInfo]
    exact, library = parse_exact(ctx.attr.exact)[0] or [], ctx.label.name.rpartition(".")[0]
    return publish(
        ctx,
        amdgpu_context(ctx, library),
        library = library,
        code_objects = [built],
        serves = {name: [gpu for gpu in built.target.processor.members if gpu not in exact]},
        skipped = {},
        named = [name],
    )

pinned_code_object = rule(
    implementation = _pinned_code_object_impl,
    attrs = NEEDS_ATTRS | {
        "code": attr.label(cfg = _pin),
        "exact": attr.string_list(),
        "_flags": attr.label(default = "//amdgpu/private:flags_for_checks"),
        "_compiler": attr.label(default = "//amdgpu/private:current_compiler"),
        "_rocm": attr.label(default = "//:rocm"),
    },
    provides = [AmdgpuLibraryInfo],
    toolchains = [TOOLCHAIN_TYPE],
)
