"""`--//:verify` has compared each code object with plain clang's, and the expected work was shared.

Without that second half, plain clang might only have been compared with itself.
tests/integration/typed_oracle_test.py checks the command that both sides use here.
"""

import json
from pathlib import Path

import pytest

CASES = sorted(Path("tests/oracle/cases").iterdir())
pytestmark = pytest.mark.parametrize("case", CASES, ids=lambda path: path.name)

# Whether some GPUs share a front end, whether some share a back end, and whether it took one stage.
SHARED = {
    "twins": (True, True, False),
    "twins_in_one_stage": (True, True, True),
    "front_end": (True, False, False),
    "back_end": (False, True, False),
    "apart": (False, False, False),
    "nothing": (False, False, True),
}


def manifest(case):
    (path,) = case.glob("*.manifest.json")
    return json.loads(path.read_text())


def test_each_code_object_was_compared(case):
    planned = manifest(case)
    compared = list(case.glob("*.hsaco.verified"))
    assert len(compared) == len(planned["sources"]) * len(planned["code_objects"]) > 1


def test_the_work_that_should_be_shared_is(case):
    for work in manifest(case)["work"].values():
        shared = [max(map(len, work[step])) > 1 for step in ("front_ends", "back_ends")]
        assert (*shared, bool(work["one_stage"])) == SHARED[(case / "expected").read_text()], work
