"""Rules as a user of release 0.2.0 would write them."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("//amdgpu:providers.bzl", "AmdgpuLibraryInfo", "AmdgpuSelectionInfo", "AmdgpuToolchainInfo")

_TOOLCHAIN_FIELDS = """
problem clang lld bundler llvm_version processors files compiler_files execution_requirements copts device_libs
hip_headers hip_include hip_copts rocm_headers rocm_libraries rocm_library_path
""".replace("\n", " ").strip().split(" ")

def _passed_on_impl(ctx):
    toolchain = ctx.toolchains["//amdgpu:toolchain_type"].amdgpu
    library = ctx.attr.library[AmdgpuLibraryInfo]
    if not AmdgpuToolchainInfo or [field for field in _TOOLCHAIN_FIELDS if not hasattr(toolchain, field)]:
        fail("AmdgpuToolchainInfo needs all of", _TOOLCHAIN_FIELDS)
    file = ctx.actions.declare_file(ctx.label.name + ".json")
    ctx.actions.write(file, json.encode({
        "code_object_version": ctx.attr._families[AmdgpuSelectionInfo].code_object_version,
        "files": {target_id: each.basename for target_id, each in library.files.items()},
        "flags": [flag[BuildSettingInfo].value for flag in ctx.attr._flags],
        "skipped": library.skipped,
    }))
    return [DefaultInfo(files = depset([file])), AmdgpuLibraryInfo(files = library.files, skipped = library.skipped)]

passed_on = rule(
    implementation = _passed_on_impl,
    doc = "Passes a library on, and writes what it could read of the providers as JSON.",
    attrs = {
        "library": attr.label(providers = [AmdgpuLibraryInfo]),
        "_families": attr.label(default = "//:families"),
        "_flags": attr.label_list(default = ["//:rocm", "//:checks"]),
    },
    toolchains = ["//amdgpu:toolchain_type"],
)

_FLAGS = {
    "//:checks": "strict",
    "//:copt": ["-DFROM_COPT"],
    "//:cxxopt": ["-DFROM_CXXOPT"],
    "//:families": ["gfx90a", "gfx1100", "gfx1200"],
    "//:linkopt": ["--defsym=from_linkopt=1"],
    "//:rocm": "6.2",
}

_set_flags = transition(implementation = lambda _settings, _attr: _FLAGS, inputs = [], outputs = _FLAGS.keys())

def _with_flags_impl(ctx):
    files = ctx.files.srcs + [
        file
        for group in ctx.attr.output_groups
        for file in ctx.attr.srcs[0][OutputGroupInfo][group].to_list()
    ]
    return [DefaultInfo(files = depset(files), runfiles = ctx.runfiles(files))]

with_flags = rule(
    implementation = _with_flags_impl,
    doc = "The files of `srcs`, and the `output_groups` of the first, with each new flag set.",
    attrs = {"output_groups": attr.string_list(), "srcs": attr.label_list(cfg = _set_flags)},
)
