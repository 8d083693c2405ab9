"""The audit with the newest LLVM that Debian has, which is usually still in development."""

import os
import warnings
from pathlib import Path

import pytest

from amdgpu_targets._audit.compare import audit
from amdgpu_targets._clang import Clang
from amdgpu_targets._table.data_files import read_data
from amdgpu_targets._table.table import Table, table

# A disagreement in these means that some GPU would get wrong code.
WRONG_CODE = ("fold's code", "fold's macros", "front end", "twin_of")


@pytest.fixture(scope="module")
def clang():
    return Clang(str(Path(os.environ["AMDGPU_TEST_PATH"], "llvm-newest/bin/clang").resolve()))


def is_recorded(clang):
    data = read_data("llvm.toml")
    if snapshot := data.get("development", {}).get(str(clang.llvm)):
        return snapshot["commit"] in clang.run("--version").text
    return str(clang.llvm) in data["releases"]


def test_the_table_agrees_with_the_newest_clang(clang):
    assert clang.llvm >= 24
    report = audit(table(), clang)
    assert {"gfx942", "gfx1310"} < set(report.checked)
    found = report.disagreements
    if not is_recorded(clang):
        # Debian replaces its snapshot at any time. Mere news of a later one must not stop CI.
        news = "".join(f"\n{item}" for item in found)
        warnings.warn(f"llvm.toml does not record this build of clang{news}", stacklevel=1)
        found = [item for item in found if item.column in WRONG_CODE]
    assert list(map(str, found)) == []


def test_it_shows_why_gfx1251_does_not_fold(clang):
    processors = read_data("processors.toml")
    del processors["gfx1251"]["no_fold_reason"], processors["gfx1251"]["no_fold_source"]
    report = audit(Table(processors, {"current": {"all": {}}}), clang, only=["gfx1251"])
    found = {item.column: item.compiler for item in report.disagreements}
    # A later snapshot may have mended the generic.
    assert "waits for s_wait_xcnt" in found.get("fold's code", "") or not is_recorded(clang)
