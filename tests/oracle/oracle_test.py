"""Each GPU's code object is, byte for byte, what plain clang's own command writes.

tests/hip/sharing_test.py shows that this command, of the policy `exact`, is the typed one.
"""

import json
from pathlib import Path

import pytest

CASES = sorted(Path("tests/oracle/cases").iterdir())
pytestmark = pytest.mark.parametrize("case", CASES, ids=lambda path: path.name)


def manifest(folder):
    (path,) = folder.glob("*.manifest.json")
    return json.loads(path.read_text())


def test_the_bytes_are_the_same(case):
    shared, plain = (
        {path.name: path.read_bytes() for path in (case / way).glob("*.hsaco")}
        for way in ("shared", "plain")
    )
    planned = manifest(case / "plain")
    assert len(plain) == len(planned["sources"]) * len(planned["code_objects"]) > 1
    assert [name for name in plain if shared[name] != plain[name]] == []


def test_the_work_that_should_be_shared_is(case):
    """Otherwise the test above might only compare plain clang with itself."""
    for work in manifest(case / "plain")["work"].values():
        assert {len(gpus) for gpus in work["front_ends"]} == {1}
    expected = (case / "expected").read_text()
    for work in manifest(case / "shared")["work"].values():
        has_twins = any(len(gpus) > 1 for gpus in work["back_ends"])
        holds = {
            "any": True,
            "nothing": work["one_stage"] and not has_twins,
            "plain": work in manifest(case / "plain")["work"].values(),
            "precompiled": work["precompiled"] and not work["one_stage"],
            "stages": not work["one_stage"] and not has_twins,
            "twins": not work["one_stage"] and has_twins,
        }
        assert holds[expected], work
