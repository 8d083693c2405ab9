"""The files and values that the release's rules give."""

import json
import runpy
from pathlib import Path

import pytest

from tests.released.shapes import losses, recorded
from tests.support import assert_built

HERE = Path("tests/released")
NAMES = runpy.run_path(str(HERE / "names.bzl"))
STARLARK = json.loads((HERE / "starlark.json").read_text())
PLAN = {
    "selectors": ["gfx942:xnack+", "gfx1100"],
    "gpus": ["gfx942", "gfx1100"],
    "code_objects": ["gfx942:xnack+", "gfx1100"],
    "skipped": {},
}


def test_file_names():
    names = ["gfx9-4-generic-xnack+", "gfx11-generic", "gfx90a-sramecc+-xnack-"]
    assert {path.name for path in HERE.glob("*.hsaco")} == {f"kernels.{n}.hsaco" for n in names}
    ids = ["gfx9-4-generic:xnack+", "gfx11-generic", "gfx90a:sramecc+:xnack-"]
    assert_built(HERE, "kernels", ids, ["store"])
    assert (HERE / "bundle.hipfb").read_bytes().startswith(b"CCOB\2\0")


def test_there_is_a_target_for_each_code_object():
    assert {f"kernels.{name}" for name in NAMES["CODE_OBJECTS"]} - set(STARLARK["targets"]) == set()


def test_manifest_format_1():
    old = recorded("kernels.manifest.json")
    new = json.loads((HERE / "kernels.manifest.json").read_text())
    assert losses(old, new) == []
    for key in ("format", "selectors", "gpus", "code_objects"):
        assert new[key] == old[key]
    for target_id, entry in old["files"].items():
        assert new["files"][target_id].items() >= entry.items()


@pytest.mark.parametrize(
    "plan",
    [json.loads(Path("families.json").read_text()), STARLARK["AmdgpuSelectionInfo"]],
    ids=["families.json", "AmdgpuSelectionInfo"],
)
def test_the_plan_of_the_flags(plan):
    assert {key: plan[key] for key in PLAN} == PLAN
    assert losses({name: ["gfx"] for name in NAMES["FAMILIES"]}, plan["families"]) == []


def test_the_flags_give_their_values():
    assert STARLARK["flags"] == [PLAN["selectors"], "exact"]


def test_make_variables():
    assert (HERE / "make_variables.txt").read_text().strip().split(";") == [
        "gfx942 gfx1100",
        "gfx942:xnack+ gfx1100",
        "--offload-arch=gfx942:xnack+ --offload-arch=gfx1100",
    ]


def test_target_map():
    assert losses(recorded("target_map.json"), STARLARK) == []
    assert set(NAMES["PROCESSORS"]) <= set(STARLARK["PROCESSORS"])
    assert set(NAMES["FAMILIES"]) <= set(STARLARK["FAMILIES"])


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
