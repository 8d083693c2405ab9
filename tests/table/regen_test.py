from pathlib import Path

import pytest

from amdgpu_targets import TargetError
from generator import regen


@pytest.fixture
def root(tmp_path):
    assert regen.main(["--root", str(tmp_path)]) == 0
    return tmp_path


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_check_shows_a_diff_and_changes_nothing(root, capsys):
    path = root / "amdgpu/runtime/target_map.inc"
    path.chmod(0o644)
    path.write_text(path.read_text().replace("0x41", "0x42"))
    before = contents(root)
    capsys.readouterr()
    assert regen.main(["--root", str(root), "--check"]) == 1
    out, err = capsys.readouterr()
    assert '+AMDGPU_PROCESSOR("gfx1100", "gfx11-generic", 0x41, 0, 0)' in out
    assert "bazel run //tools:regen" in err
    assert contents(root) == before


def test_it_restores_missing_and_broken_files(root):
    good = contents(root)
    (root / "amdgpu/target_map.bzl").unlink()
    (root / "docs/gpus.md").write_bytes(b"\xff<<<<<<<")
    assert regen.main(["--root", str(root)]) == 0
    assert contents(root) == good


def test_git_knows_each_generated_file():
    marked = Path(".gitattributes").read_text().splitlines()
    assert [name for name in regen.OUTPUTS if f"/{name} linguist-generated" not in marked] == []


def test_a_fault_changes_no_file(root, monkeypatch, capsys):
    def fail():
        raise TargetError("table entry gfx1: wrong")

    (root / "amdgpu/target_map.bzl").unlink()
    before = contents(root)
    monkeypatch.setitem(regen.OUTPUTS, "docs/gpus.md", ("{}", fail))
    assert regen.main(["--root", str(root)]) == 2
    assert "table entry gfx1" in capsys.readouterr().err
    assert contents(root) == before
