import csv

import pytest

from amdgpu_targets import Subarch, TargetError, processors
from tests.support import DATA

ROWS = list(csv.DictReader((DATA / "subarch.tsv").read_text().splitlines(), delimiter="\t"))
ADDED_LATER = {p.name for p in processors() if p.llvm_since > 23}  # the rows are clang 23's


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["subarch"])
def test_recorded_subarch(row):
    subarch = Subarch.parse(row["subarch"])
    assert (subarch.name, subarch.major) == (row["canonical"], row["major"])
    assert subarch.is_major == (row["is_major"] == "1")
    assert (subarch.processor or "-") == row["processor"]
    assert subarch.default_processor == row["default_processor"]
    accepted = set(row["frontend_accepts_mcpu"].split(","))
    assert set(subarch.valid_processors()) - ADDED_LATER == accepted


@pytest.mark.parametrize(("wide", "narrow"), [("amdgpu9", "amdgpu9.06"), ("amdgcn", "amdgpu11")])
def test_merging_keeps_the_more_specific(wide, narrow):
    wide, narrow = Subarch.parse(wide), Subarch.parse(narrow)
    assert wide.merge(narrow) == narrow.merge(wide) == narrow


@pytest.mark.parametrize(("a", "b"), [("amdgpu9.00", "amdgpu9.06"), ("amdgpu11", "amdgpu11.70")])
def test_siblings_do_not_merge(a, b):
    with pytest.raises(TargetError, match="cannot be linked"):
        Subarch.parse(a).merge(Subarch.parse(b))


def test_only_the_plain_triple_takes_pseudo_targets():
    assert Subarch.parse("amdgcn").accepts("generic")
    assert not Subarch.parse("amdgpu6").accepts("generic")
    assert not Subarch.parse("amdgcn").accepts("gfx940")
