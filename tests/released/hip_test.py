"""The files of the HIP rules."""

import json
from pathlib import Path

import pytest

from tests.released.shapes import HERE, losses, manifest_losses, read, shape

GROUPS = {
    "assembly": ".s",
    "bundles": ".hipfb",
    "code_objects": ".hsaco",
    "ir": ".ll",
    "resources": ".json",
}


def test_manifest_format_1():
    old, new = read("recorded/scale.manifest.json"), read("scale.manifest.json")
    assert old["format"] == new["format"] == 1
    assert manifest_losses(old, new) == []


def test_the_manifests_work():
    """Format 1 gained `work` after the recorded file was written."""
    work = read("scale.manifest.json")["work"]["tests/released/scale.hip"]
    expected = shape({list: "precompiled", dict: "one_stage"}, front_ends=[[""]], back_ends=[[""]])
    assert losses(expected, work) == []
    assert work["precompiled"] == []


@pytest.mark.parametrize("target", ["scale", "program.library"])
def test_output_groups(target):
    outputs = read("hip.json")[target]
    for group, suffix in GROUPS.items():
        assert {Path(path).suffix for path in outputs[group]} == {suffix}


def test_check_lists_the_libraries(cli):
    answer = json.loads(cli("check", HERE / "scale.so", "--gpus", "gfx1100", "--json").out)
    library = shape({str: "name", bool: "is_shipped", list: "files"})
    assert losses({"hip_libraries": [library]}, answer) == []
