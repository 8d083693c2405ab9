"""The files and values of the rules for device libraries, the flags and the extension."""

import json
import re
from pathlib import Path

import pytest

from tests.released.shapes import (
    HERE,
    KERNEL,
    NAMES,
    PLAN,
    PROCESSOR,
    losses,
    manifest_losses,
    read,
)

STARLARK = read("starlark.json")
TOOLCHAIN_FIELDS = """problem clang lld bundler llvm_version processors files compiler_files
execution_requirements copts device_libs hip_headers hip_include hip_version hip_copts host_runtimes
hipify rocm_headers rocm_kernels rocm_libraries rocm_library_path rocm_needs"""
TAGS = {
    "archive": "exec_compatible_with llvm_version sha256 strip_prefix urls",
    "family": "name members",
    "gpu": "name families features generic isa_version like sramecc wave_sizes xnack",
    "local": "path rocm_path",
    "rocm": "exec_compatible_with sha256 urls variant version",
}
SUFFIXES = {"default": "hsaco", "assembly": "s", "ir": "ll", "resources": "resources.json"}


@pytest.mark.parametrize(
    ("target", "stem", "groups"),
    [
        ("kernels", "kernels.gfx11-generic", SUFFIXES),
        ("kernels.gfx90a-sramecc+-xnack-", "kernels.gfx90a-sramecc+-xnack-", SUFFIXES),
        ("imported", "imported.gfx11-generic", ["default", "resources"]),
    ],
)
def test_output_groups(target, stem, groups):
    outputs = read("device.json")[target]
    for group in groups:
        assert [Path(path).name for path in outputs[group]] == [f"{stem}.{SUFFIXES[group]}"]


def test_other_files():
    assert read("device.json")["variants"]["default"] == ["variants/rdna3/exports.map"]
    assert (HERE / "bundle.hipfb").read_bytes().startswith(b"CCOB\2\0")
    assert losses({"kernels": [KERNEL]}, read("kernels.gfx11-generic.resources.json")) == []


def test_there_is_a_target_for_each_code_object():
    assert {f"kernels.{name}" for name in NAMES["CODE_OBJECTS"]} - set(STARLARK["targets"]) == set()


@pytest.mark.parametrize("library", ["kernels", "imported"])
def test_manifest_format_1(library):
    old, new = read("recorded/kernels.manifest.json"), read(f"{library}.manifest.json")
    assert old["format"] == new["format"] == 1
    assert manifest_losses(old, new) + losses(PLAN, new) == []
    assert new["files"]["gfx11-generic"]["file"] == f"{library}.gfx11-generic.hsaco"


def test_the_plan_of_the_flags():
    families = {name: ["gfx"] for name in NAMES["FAMILIES"]}
    for plan in (json.loads(Path("families.json").read_text()), STARLARK["AmdgpuSelectionInfo"]):
        assert losses(PLAN | {"families": families}, plan) == []
        assert plan["code_objects"] == STARLARK["flag"] == ["gfx942:xnack+", "gfx1100"]


def test_make_variables():
    assert STARLARK["variables"].items() >= {
        ("AMDGPU_GPUS", "gfx942 gfx1100"),
        ("AMDGPU_CODE_OBJECTS", "gfx942:xnack+ gfx1100"),
        ("AMDGPU_OFFLOAD_ARCH_FLAGS", "--offload-arch=gfx942:xnack+ --offload-arch=gfx1100"),
        ("AMDGPU_CODE_OBJECT_VERSION", "5"),
    }


def test_providers():
    library = {"files": ["gfx11-generic"], "skipped": {"gfx900": "lacks dot7-insts"}}
    assert STARLARK["AmdgpuLibraryInfo"] == library
    assert set(TOOLCHAIN_FIELDS.split()) - set(STARLARK["AmdgpuToolchainInfo"]) == set()


def test_target_map():
    assert losses({"AUDITED_LLVM": [22], "PROCESSORS": {"gfx942": PROCESSOR}}, STARLARK) == []
    assert set(NAMES["PROCESSORS"]) <= set(STARLARK["PROCESSORS"])
    assert set(NAMES["FAMILIES"]) <= set(STARLARK["FAMILIES"])


@pytest.mark.parametrize("tag", TAGS)
def test_the_extensions_tags(tag):
    text = (HERE / "extension.textproto").read_text()
    assert 'extension_name: "amdgpu"' in text
    section = text.partition(f'tag_name: "{tag}"')[2].partition("tag_name:")[0]
    assert set(TAGS[tag].split()) - set(re.findall(r' name: "(\w+)"', section)) == set()


@pytest.mark.parametrize(
    ("new", "lost"),
    [
        ({"a": [{"b": "x"}, {"b": 2, "c": 3}], "d": 4, "e": 5}, []),
        ({"a": [{"b": 1}]}, ["$.d is gone"]),
        ({"a": [{"renamed": 1}], "d": None}, ["$.a[].b is gone"]),
        ({"a": [{"b": True}], "d": None}, ["$.a[].b was int, and is bool"]),
        ({"a": [], "d": None}, ["$.a is empty"]),
    ],
)
def test_the_comparison_allows_only_additions(new, lost):
    assert losses({"a": [{"b": 1}], "d": None}, new) == lost
