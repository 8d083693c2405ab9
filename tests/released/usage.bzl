"""Rules as a user would write them. Each writes what analysis shows as JSON, and builds nothing else."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("//amdgpu:defs.bzl", "AmdgpuSelectionInfo")
load("//amdgpu:providers.bzl", "AmdgpuLibraryInfo", "AmdgpuToolchainInfo", SelectionInfo = "AmdgpuSelectionInfo")
load("//amdgpu:target_map.bzl", "AUDITED_LLVM", "FAMILIES", "PROCESSORS")

def _write(ctx, value):
    file = ctx.actions.declare_file(ctx.label.name + ".json")
    ctx.actions.write(file, json.encode(value))
    return DefaultInfo(files = depset([file]))

def _paths(files):
    return [file.short_path.removeprefix("tests/released/") for file in files.to_list()]

def _outputs_impl(ctx):
    outputs = {}
    for target in ctx.attr._targets:
        groups = target[OutputGroupInfo] if OutputGroupInfo in target else []
        outputs[target.label.name] = {group: _paths(groups[group]) for group in groups if not group.startswith("_")}
        outputs[target.label.name]["default"] = _paths(target.files)
    return [_write(ctx, outputs)]

def _outputs_rule(targets):
    # The attribute is private, because Bazel would run the build's checks on the targets of a public one.
    return rule(implementation = _outputs_impl, attrs = {"_targets": attr.label_list(default = targets)})

device_report = _outputs_rule([":device_labels", ":imported", ":kernels", ":kernels.gfx90a-sramecc+-xnack-", ":variants"])
hip_report = _outputs_rule([":hip_labels", ":program.library", ":scale"])

_FLAGS = {
    "//:checks": "strict",
    "//:compress": True,
    "//:copt": ["-Wall"],
    "//:cxxopt": ["-std=c++17"],
    "//:families": ["gfx942:xnack+", "gfx1100"],
    "//:linkopt": ["-O1"],
    "//:policy": "exact",
    "//:rocm": "6.2",
    "//:rocm_rpath": False,
    "//:skip_copt": ["-Werror"],
    "//:verify": True,
    "//amdgpu:skip_without_hip": True,
}

_set_flags = transition(implementation = lambda _settings, _attr: _FLAGS, inputs = [], outputs = _FLAGS.keys())

def _starlark_impl(ctx):
    families = ctx.attr._families[0]
    library = ctx.attr._library[AmdgpuLibraryInfo]
    toolchain = ctx.toolchains["//amdgpu:toolchain_type"].amdgpu
    if SelectionInfo != AmdgpuSelectionInfo or type(AmdgpuToolchainInfo) != "Provider":
        fail("defs.bzl and providers.bzl must give the documented providers")
    report = _write(ctx, {
        "AUDITED_LLVM": AUDITED_LLVM,
        "AmdgpuLibraryInfo": {"files": library.files.keys(), "skipped": library.skipped},
        "AmdgpuSelectionInfo": families[AmdgpuSelectionInfo],
        "AmdgpuToolchainInfo": dir(toolchain),
        "FAMILIES": FAMILIES,
        "PROCESSORS": PROCESSORS,
        "flag": families[BuildSettingInfo].value,
        "targets": ctx.attr.targets,
        "variables": families[platform_common.TemplateVariableInfo].variables,
    })
    return [
        DefaultInfo(files = report.files, runfiles = ctx.runfiles(ctx.files._families, transitive_files = report.files)),
        AmdgpuLibraryInfo(files = library.files, skipped = library.skipped),
    ]

_starlark_report = rule(
    implementation = _starlark_impl,
    attrs = {
        "targets": attr.string_list(),
        "_families": attr.label(default = "//:families", cfg = _set_flags),
        "_library": attr.label(default = ":kernels"),
    },
    toolchains = ["//amdgpu:toolchain_type"],
)

def starlark_report(name):
    """Writes the table, the providers with every flag set, and this package's targets so far."""
    _starlark_report(name = name, targets = native.existing_rules().keys())
