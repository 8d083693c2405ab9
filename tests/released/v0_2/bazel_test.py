"""The files and values that release 0.2.0 added to the rules for device libraries."""

import json
from pathlib import Path

import pytest

from tests.released.shapes import losses, recorded
from tests.support import CodeObject

HERE = Path("tests/released/v0_2")


def read(name):
    return json.loads((HERE / name).read_text())


@pytest.mark.parametrize(
    "name", ["kernels.manifest.json", "imported.manifest.json", "kernels.gfx1100.resources.json"]
)
def test_json_keeps_its_keys(name):
    old, new = recorded(f"v0_2/{name}"), read(name)
    assert losses(old, new) == []
    for key in ("format", "gpus", "code_objects", "code_object_version"):
        assert new.get(key) == old.get(key)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("kernels.gfx1100.s", b"s_endpgm"),
        ("kernels.gfx1100.ll", b"amdgpu_kernel"),
        ("kernels.gfx1100.hsaco", b"gfx1100 gfx1100 32 5\0"),
        ("imported.gfx11-generic.hsaco", b"\177ELF"),
        ("bundle.hipfb", b"__CLANG_OFFLOAD_BUNDLE__"),
        ("make_variables.txt", b"5 any\n"),
    ],
)
def test_files(name, content):
    assert content in (HERE / name).read_bytes()


def test_the_flags_take_effect():
    assert "from_linkopt" in CodeObject(HERE / "kernels.gfx1100.hsaco").symbols
    assert json.loads(Path("families.json").read_text())["code_object_version"] == 5


def test_the_providers():
    assert read("passed_on.json") == {
        "code_object_version": 5,
        "files": {gpu: f"kernels.{gpu}.hsaco" for gpu in ("gfx1100", "gfx1200")},
        "flags": ["6.2", "strict"],
        "skipped": {"gfx90a": "lacks gfx10-insts"},
    }
