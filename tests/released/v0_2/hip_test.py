"""The files that release 0.2.0's HIP rules give."""

import json
from collections import Counter
from pathlib import Path

import pytest

from tests.released.shapes import losses, recorded

HERE = Path("tests/released/v0_2")


@pytest.mark.parametrize("name", ["scale.manifest.json", "program.manifest.json"])
def test_manifest_format_1(name):
    old, new = recorded(f"v0_2/{name}"), json.loads((HERE / name).read_text())
    assert losses(old, new) == []
    for key in ("format", "selectors", "gpus", "code_objects", "skipped"):
        assert new[key] == old[key]
    # Which GPUs share a compile may change, but each GPU is in one entry of each source.
    for entries in new["sources"].values():
        assert sorted(gpu for entry in entries for gpu in entry["gpus"]) == old["gpus"]


def test_output_groups():
    kinds = Counter((HERE / "hip_groups.txt").read_text().split())
    assert kinds == {"hipfb": 1, "hsaco": 2, "json": 2, "ll": 2, "s": 2}
