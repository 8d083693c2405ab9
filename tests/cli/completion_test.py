import shlex
import sys

import pytest

from tests.support import run, tool


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("in", "info inspect"),
        ("expand --pol", "--policy"),
        ("expand --policy ", "generic exact"),
        ("expand --explain gfx942,gfx94X-d", "gfx942,gfx94X-dcgpu"),
        ("expand all --requires xf", "xf32-insts"),
        ("check a.hsaco --gpus gfx90a", "gfx90a-dcgpu gfx90a"),
        ("check a.hsaco g", "gpus.txt"),
        ("features gfx900 --with -xf", "-xf32-insts"),
        ("info gfx90a", "gfx90a"),
        ("list fam", "families"),
        ("detect g", "gpus.txt"),
        ("nonsense g", ""),
    ],
)
def test_what_bash_offers(cli, tmp_path, line, words):
    (tmp_path / "gpus.txt").touch()
    typed = ["amdgpu-targets", *line.split(" ")]
    script = f"""
        {cli("completion", "bash").out}
        COMP_WORDS=({shlex.join(typed)}) COMP_CWORD={len(typed) - 1}
        [[ $(complete -p amdgpu-targets) =~ -F\\ ([^ ]+) ]] && ${{BASH_REMATCH[1]}}
        echo "${{COMPREPLY[@]}}"
    """
    assert run(tool("bash"), "-c", script, cwd=tmp_path).split() == words.split()


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_the_other_shells_get_the_same_names(cli, shell):
    script = cli("completion", shell).out
    assert all(word in script for word in ("compile-commands", "gfx94X-dcgpu", "-xf32-insts"))


def test_without_shtab_it_says_how_to_get_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "shtab", None)
    done = cli("completion", "bash")
    assert (done.status, "needs the Python package shtab" in done.err) == (2, True)
