"""Rules as a user of the release would write them."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("//amdgpu:defs.bzl", "AmdgpuSelectionInfo")
load("//amdgpu:target_map.bzl", "AUDITED_LLVM", "FAMILIES", "PROCESSORS")

def _report_impl(ctx):
    info = ctx.attr._families[AmdgpuSelectionInfo]
    file = ctx.actions.declare_file(ctx.label.name + ".json")
    ctx.actions.write(file, json.encode({
        "AUDITED_LLVM": AUDITED_LLVM,
        "AmdgpuSelectionInfo": {
            field: getattr(info, field)
            for field in ["selectors", "gpus", "code_objects", "skipped", "families"]
        },
        "FAMILIES": FAMILIES,
        "PROCESSORS": PROCESSORS,
        "flags": [flag[BuildSettingInfo].value for flag in [ctx.attr._families, ctx.attr._policy]],
        "targets": ctx.attr.targets,
    }))
    return [DefaultInfo(files = depset([file]))]

_report = rule(
    implementation = _report_impl,
    attrs = {
        "targets": attr.string_list(),
        "_families": attr.label(default = "//:families", providers = [AmdgpuSelectionInfo]),
        "_policy": attr.label(default = "//:policy"),
    },
)

def starlark_report(name):
    """Writes what Starlark can read of the release, and this package's targets so far, as JSON."""
    _report(name = name, targets = native.existing_rules().keys())

_set_flags = transition(
    implementation = lambda _settings, attr: {"//:families": attr.families, "//:policy": attr.policy},
    inputs = [],
    outputs = ["//:families", "//:policy"],
)

def _with_flags_impl(ctx):
    return [DefaultInfo(files = depset(ctx.files.srcs), runfiles = ctx.runfiles(ctx.files.srcs))]

with_flags = rule(
    implementation = _with_flags_impl,
    doc = "The files of `srcs`, built with these values of the flags.",
    attrs = {
        "families": attr.string_list(),
        "policy": attr.string(),
        "srcs": attr.label_list(cfg = _set_flags),
    },
)
