"""The documented names that need a module of their own. tests/released has the rest."""

import runpy

from tests.integration.workspace import ROOT, families
from tests.support import assert_built

NAMES = runpy.run_path(str(ROOT / "tests/released/names.bzl"))
ROCM_LIBRARIES = """headers runtime hipcub rocprim rocthrust rocwmma hipblas hipblaslt hipfft
hiprand hiprtc hipsolver hipsparse hsa miopen rccl rocblas rocfft rocrand rocsolver rocsparse"""


def test_every_tag_and_flag(ws, llvm):
    ws.module(
        # No machine fits the archive, so it is never fetched.
        f"""
amdgpu.archive(
    urls = ["file:///no/such/llvm.tar"],
    sha256 = "{"0" * 64}",
    strip_prefix = "llvm",
    exec_compatible_with = ["//site:elsewhere"],
    llvm_version = 22,
)
amdgpu.local(path = "{llvm}", rocm_path = "{llvm}")
amdgpu.gpu(
    name = "gfx9-lab",
    like = "gfx942",
    generic = "gfx9-4-generic",
    families = ["dcgpu-all"],
    features = ["+errata", "-xf32-insts"],
    isa_version = "9.4.9",
    wave_sizes = [64],
    sramecc = "selectable",
    xnack = "selectable",
)
amdgpu.family(name = "lab", members = ["gfx9-lab", "gfx90a-dcgpu"])
"""
    )
    ws.write(
        "site/BUILD.bazel",
        'package(default_visibility = ["//visibility:public"])\n'
        'constraint_setting(name = "site")\n'
        'constraint_value(name = "elsewhere", constraint_setting = ":site")',
    )
    flags = (
        families("lab"),
        "--@amdgpu_targets//:policy=generic",
        "--repo_env=AMDGPU_LLVM_PATH=/none",
        "--@amdgpu_targets//:rocm=6.4",
        "--@amdgpu_targets//:checks=off",
        "--@amdgpu_targets//:copt=-Wall",
        "--@amdgpu_targets//:cxxopt=-std=c++17",
        "--@amdgpu_targets//:linkopt=-Wl,-O1",
        "--@amdgpu_targets//:hip_runtime=@amdgpu_targets//amdgpu/runtime",
    )
    built = ws.outputs("//:kernels", *flags)
    assert_built(built, "kernels", ["gfx90a", "gfx9-4-generic"], ["number_lanes"])


def test_every_label_is_visible(ws):
    code_objects = NAMES["CODE_OBJECTS"]
    compiling = [*code_objects, "wave32", "wave64", *(f"has_{name}" for name in NAMES["FEATURES"])]
    ours = [
        *(":families", ":policy", "amdgpu:toolchain_type", "amdgpu/runtime:runtime"),
        *(
            f"amdgpu:{name}.bzl"
            for name in ("defs", "embed", "extensions", "target_map", "toolchain")
        ),
        *(":rocm", ":checks", ":copt", ":cxxopt", ":linkopt", ":hip_runtime"),
        *("amdgpu:hip.bzl", "amdgpu:providers.bzl", "tools:amdgpu-targets"),
        *("amdgpu/selected:any", "amdgpu/compiling:device", "amdgpu/compiling:target"),
        *(f"amdgpu/hip:{name}" for name in ROCM_LIBRARIES.split()),
        *("amdgpu/cmake:AmdgpuTargets.cmake", "amdgpu/cmake:target_map.cmake"),
        *(f"amdgpu/selected:{name}" for name in code_objects),
        *(f"amdgpu/compiling:{name}" for name in compiling),
    ]
    labels = [f"@amdgpu_targets//{label}" for label in ours]
    labels += [f"//:kernels.{name}" for name in ["manifest", *code_objects]]
    quoted = " ".join(f'"{label}"' for label in labels)
    found = ws.bazel("query", f"visible(//host:host_test, set({quoted}))").split()
    assert set(labels) - set(found) == set()


def test_every_symbol_can_be_loaded(ws):
    symbols = {
        "defs": "amdgpu_bundle amdgpu_coverage_test amdgpu_device_library amdgpu_library "
        "AmdgpuSelectionInfo amdgpu_import amdgpu_load_test amdgpu_resource_test",
        "hip": "hip_binary hip_library hip_test rocm_library",
        "providers": "AmdgpuLibraryInfo AmdgpuSelectionInfo AmdgpuToolchainInfo",
        "embed": "amdgpu_cc_embed",
        "target_map": "AUDITED_LLVM FAMILIES PROCESSORS",
        "toolchain": "amdgpu_toolchain",
    }
    loads = [
        f'load("@amdgpu_targets//amdgpu:{file}.bzl", "{name}")'
        for file, names in symbols.items()
        for name in names.split()
    ]
    ws.write("loads/BUILD.bazel", "\n".join([*loads, 'filegroup(name = "loaded")']))
    assert "//loads:loaded" in ws.bazel("query", "//loads:all")
