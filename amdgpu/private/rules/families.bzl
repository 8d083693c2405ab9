"""`//:families`: the flag, and a target that holds its plan."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//amdgpu/private:providers.bzl", "CompilerInfo", "ConditionsInfo", "PlanInfo")
load("//amdgpu/private:public_providers.bzl", "AmdgpuSelectionInfo")
load("//amdgpu/private/model:plan.bzl", "make_plan", "plan_as_dict")
load("//amdgpu/private/model:rocm.bzl", "rocm_release")
load("//amdgpu/private/model:table.bzl", "TABLE")
load("//amdgpu/private/model:target_id.bzl", "target_id")

visibility("//...")

_HEADER = "amdgpu_targets/families.h"

def _c_macros(singular, names):
    return "\n".join([
        '#define AMDGPU_%sS "%s"' % (singular, " ".join(names)),
        "#define AMDGPU_%s_COUNT %d" % (singular, len(names)),
        "#define AMDGPU_FOR_EACH_%s(X) %s" % (singular, " ".join(['X("%s")' % name for name in names])),
    ])

def _cc_info(ctx, plan):
    # The selectors are left out, so that reordering them recompiles no host code.
    header = ctx.actions.declare_file("_include/" + _HEADER)
    ctx.actions.write(header, "\n\n".join([
        "/* The plan of --@amdgpu_targets//:families. */\n#pragma once",
        _c_macros("GPU", plan.gpus),
        _c_macros("CODE_OBJECT", plan.code_objects) + "\n",
    ]))
    return CcInfo(compilation_context = cc_common.create_compilation_context(
        headers = depset([header]),
        includes = depset([header.path.removesuffix("/" + _HEADER)]),
    ))

def _unfolded(plan, compiler, rocm):
    """Nothing checks a fold in a user's own command. So only a GPU that the compiler lacks keeps its generic."""
    served, names = {}, {}
    for selector in plan.selectors:
        exact, error = make_plan([selector], "exact", compiler = compiler, rocm = rocm)
        if not error:
            served |= {gpu: None for gpu in exact.gpus}
            names |= exact.serves
    names |= {name: gpus for name, gpus in plan.serves.items() if any([gpu not in served for gpu in gpus])}
    return sorted(names, key = TABLE.code_objects.get)

def _families_flag_impl(ctx):
    rocm = ctx.attr._rocm[BuildSettingInfo].value
    _, error = rocm_release(rocm)
    if error:
        fail("--@amdgpu_targets//:rocm: " + error)
    compiler = ctx.attr._compiler[CompilerInfo].compiler
    plan, error = make_plan(ctx.build_setting_value, ctx.attr._policy[BuildSettingInfo].value, compiler = compiler, rocm = rocm)
    if error:
        fail("--@amdgpu_targets//:families: " + error)
    if plan.warning:
        print("warning: " + plan.warning)  # buildifier: disable=print

    facts = plan_as_dict(plan) | {"code_object_version": plan.code_object_version, "families": TABLE.families}
    file = ctx.actions.declare_file("families.json")
    ctx.actions.write(file, json.encode_indent(facts, indent = "  ") + "\n")
    keys = [key for text in plan.gpus + plan.code_objects for key in target_id.implied(text) + ["any"]]
    return [
        AmdgpuSelectionInfo(**facts),
        ConditionsInfo(keys = {key: None for key in keys}),
        DefaultInfo(files = depset([file]), runfiles = ctx.runfiles([file])),
        BuildSettingInfo(value = ctx.build_setting_value),
        PlanInfo(plan = plan),
        _cc_info(ctx, plan),
        platform_common.TemplateVariableInfo({
            "AMDGPU_CODE_OBJECTS": " ".join(plan.code_objects),
            "AMDGPU_CODE_OBJECT_VERSION": str(plan.code_object_version),
            "AMDGPU_GPUS": " ".join(plan.gpus),
            "AMDGPU_OFFLOAD_ARCH_FLAGS": " ".join(["--offload-arch=" + name for name in _unfolded(plan, compiler, rocm)]),
        }),
    ]

families_flag = rule(
    implementation = _families_flag_impl,
    attrs = {
        # A build setting cannot resolve a toolchain itself.
        "_compiler": attr.label(default = "//amdgpu/private:current_compiler"),
        "_policy": attr.label(default = "//:policy"),
        "_rocm": attr.label(default = "//:rocm"),
    },
    build_setting = config.string_list(flag = True),
)
