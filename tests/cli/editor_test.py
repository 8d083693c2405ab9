"""`compile-commands` without Bazel. tests/integration runs it with Bazel and clangd."""

from pathlib import Path

import pytest

from amdgpu_targets import TargetError
from amdgpu_targets._editor import database
from amdgpu_targets._editor.bazel import Folders


@pytest.mark.parametrize(
    ("word", "resolved"),
    [
        ("bazel-out/k8/bin", "/root_of/bazel-out/k8/bin"),
        ("--sysroot=external/llvm/sysroot", "--sysroot=/base/external/llvm/sysroot"),
        ("-stdlib++-isystemexternal/llvm/c++", "-stdlib++-isystem/base/external/llvm/c++"),
        ("../other/include", "/base/external/other/include"),
        ("-DPATH=external/x", "-DPATH=external/x"),
        ("my_external/x.c", "my_external/x.c"),
    ],
)
def test_paths_into_bazels_folders(word, resolved):
    assert Folders(Path("/ws"), Path("/root_of"), Path("/base")).resolve(word) == resolved


def test_only_our_own_stale_entries_go(tmp_path):
    (tmp_path / "kept.c").touch()
    old = [database.entry(tmp_path, name, ["old"]) for name in ("kept.c", "deleted.c", "new.c")]
    foreign = {"file": str(tmp_path / "new.c"), "command": "cc"}
    new = database.entry(tmp_path, "new.c", ["new"])
    assert database.merged([foreign, *old], [new]) == [new, old[0], foreign]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_database_as_editors_save_it(tmp_path, encoding):
    (tmp_path / "real").write_text('[\r\n{"file": "é.c"}\r\n]\r\n', encoding)
    (tmp_path / "link").symlink_to("real")
    database.write(tmp_path / "link", database.read(tmp_path / "link"))
    assert (tmp_path / "link").is_symlink()
    assert database.read(tmp_path / "real") == [{"file": "é.c"}]


@pytest.mark.parametrize("text", ["[{", "{}", "[1]"])
def test_a_damaged_database_is_not_replaced(tmp_path, text):
    (tmp_path / "db").write_text(text)
    with pytest.raises(TargetError, match="would be lost"):
        database.read(tmp_path / "db")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gfx110X-all"], "is not one GPU"),
        (["gfx1100", "--bazel", "/no/such/bazel"], "name Bazel with --bazel"),
        (["gfx1100", "--bazel", "false"], "`bazel info` failed"),
    ],
)
def test_refusals(cli, arguments, message):
    done = cli("compile-commands", *arguments)
    assert (done.status, message in done.err) == (2, True)
