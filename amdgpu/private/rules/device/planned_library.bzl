"""The rule behind `amdgpu_device_library`: every code object of a plan."""

load("//amdgpu/private:context.bzl", "amdgpu_context")
load("//amdgpu/private:providers.bzl", "CodeObjectInfo", "PlanInfo")
load("//amdgpu/private:public_providers.bzl", "AmdgpuLibraryInfo")
load("//amdgpu/private/config:inputs.bzl", "BranchesInfo")
load("//amdgpu/private/config:request.bzl", "REQUEST_ATTRS", "split_by_code_object", "split_by_fold")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE")
load(":publish.bzl", "publish")

visibility("//...")

def _planned_library_impl(ctx):
    plan = ctx.attr.manifest[PlanInfo].plan
    code_objects = [ctx.split_attr.code[name][CodeObjectInfo] for name in plan.code_objects]
    for built in code_objects:
        if built.problem:
            fail(built.problem)
    return publish(
        ctx,
        amdgpu_context(ctx),
        library = ctx.label.name,
        code_objects = code_objects,
        serves = plan.serves,
        skipped = plan.skipped,
        named = plan.selectors,
        branches = {name: inputs[BranchesInfo] for name, inputs in ctx.split_attr._inputs.items() if name},
        output_groups = {"manifest": ctx.attr.manifest[DefaultInfo].files},
    )

def _inputs(name, manifest):
    return manifest.same_package_label(name + ".code_if_any")

planned_library = rule(
    implementation = _planned_library_impl,
    attrs = REQUEST_ATTRS | {
        "code": attr.label(cfg = split_by_code_object),
        "known_groups": attr.string(),
        "manifest": attr.label(providers = [PlanInfo]),
        "_flags": attr.label(default = "//amdgpu/private:flags_for_checks"),
        # Bazel runs the validations of all that a public attribute leads to.
        "_inputs": attr.label(default = _inputs, cfg = split_by_fold),
    },
    provides = [AmdgpuLibraryInfo],
    toolchains = [TOOLCHAIN_TYPE],
)
