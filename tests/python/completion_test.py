import os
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
        ("expand --policy=e", "--policy=exact"),
        ("expand --explain gfx942,gfx94X-d", "gfx942,gfx94X-dcgpu"),
        ("expand all --requires xf", "xf32-insts"),
        ("check a.hsaco --gpus gfx90a", "gfx90a-dcgpu gfx90a"),
        ("features gfx900 --with -xf", "-xf32-insts"),
        ("info gfx90a", "gfx90a"),
        ("list fam", "families"),
        ("completion --l", ""),
        ("detect g", ""),
        ("nonsense g", ""),
    ],
)
def test_what_is_offered(cli, line, words):
    done = cli("completion", "zsh", f"--line=amdgpu-targets {line}")
    assert (done.status, done.lines) == (0, words.split())


def test_bash_completes_with_the_script():
    script = f"""
        amdgpu-targets() {{ {shlex.quote(sys.executable)} -m amdgpu_targets "$@"; }}
        eval "$(amdgpu-targets completion bash)"
        COMP_LINE='amdgpu-targets expand --policy=e all' COMP_POINT=32
        read -r _ _ _ _ function _ < <(complete -p amdgpu-targets)
        $function
        echo "${{COMPREPLY[@]}}"
    """
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    assert run(tool("bash"), "-c", script, env=environment) == "exact\n"
