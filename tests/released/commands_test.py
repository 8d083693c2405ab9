"""The releases' commands, options, exit statuses and JSON keys."""

import io
import json
import subprocess

import pytest

from tests.released.shapes import losses, recorded
from tests.support import DATA, run, tool

FILES = {
    "code_object": "tests/released/kernels.gfx11-generic.hsaco",
    "bundle": "tests/released/bundle.hipfb",
    "machines": DATA / "machines",
}

ANSWERS = [*recorded("commands.json").items(), *recorded("v0_2/commands.json").items()]

# What gives a recorded answer now, after an upgrade step of CHANGELOG.md.
UPGRADED = {"expand gfx950 --explain": "expand gfx9-4-generic --explain"}

# A full audit is slow. This clang lists one processor, so it also disagrees with the table.
SMALL_CLANG = """#!/bin/sh
case "$*" in *"-triple amdgcn-amd-amdhsa -target-cpu ?"*)
  echo "note: valid target CPU values are: gfx900" >&2; exit 1
esac
exec "{}" "$@"
"""
# It notes its arguments, and builds nothing.
NOTING_BAZEL = """#!/bin/sh
echo "$@" >> "{0}/words"
printf '%s: {0}\\n' workspace execution_root output_base
"""


@pytest.fixture
def command(cli, tmp_path):
    small = tmp_path / "clang"
    small.write_text(SMALL_CLANG.format(tool("clang-22")))
    small.chmod(0o755)
    names = FILES | {"clang": tool("clang-22"), "small_clang": small}
    return lambda line: cli(*(word.format(**names) for word in line.split()))


@pytest.mark.parametrize(("line", "old"), ANSWERS, ids=[line for line, _ in ANSWERS])
def test_json_and_status(command, line, old):
    done = command(f"{UPGRADED.get(line, line)} --json")
    assert done.status == old["status"], done.err
    assert losses(old["json"], json.loads(done.out)) == []


@pytest.mark.parametrize(
    ("line", "out"),
    [
        ("expand gfx1100 gfx90a", "gfx90a\ngfx11-generic"),
        ("expand gfx1100 gfx90a --format lines --policy generic", "gfx90a\ngfx11-generic"),
        ("expand gfx1100 gfx90a --format cmake --policy exact", "gfx90a;gfx1100"),
        ("expand gfx1100 gfx90a --format comma", "gfx90a,gfx11-generic"),
        ("expand gfx90a --format offload-arch", "--offload-arch=gfx90a"),
        ("target-id gfx90a:xnack+:sramecc-", "gfx90a:sramecc-:xnack+"),
        ("inspect {code_object}", "gfx11-generic"),
        ("expand gfx120X-all --exact gfx1201", "gfx12-generic\ngfx1201"),
        ("expand gfx1100 --rocm 6.2", "gfx1100"),
    ],
)
def test_text_that_scripts_read(command, line, out):
    assert command(line)[:2] == (0, out + "\n")


@pytest.mark.parametrize("line", ["inspect {code_object}", "inspect {bundle}"])
def test_kinds_of_file(command, line):
    kind = json.loads(command(f"{line} --json").out)["kind"]
    assert kind == recorded("commands.json")[line]["json"]["kind"]


@pytest.mark.parametrize("line", ["detect -", "check {code_object} --machine -"])
def test_a_dash_is_standard_input(command, monkeypatch, line):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"gfx1101\n")))
    done = command(line)
    assert (done.status, done.out.split()[0]) == (0, "gfx1101")


@pytest.mark.parametrize(
    "line",
    [
        "expand gfx0",
        "list nothing",
        "info gfx0",
        "target-id gfx0",
        "features gfx0",
        "detect /no/such/file",
        "inspect /no/such/file",
        "check {code_object} --gpus gfx0",
        "audit --clang /no/such/file",
    ],
)
def test_bad_input_is_status_2(command, line):
    done = command(line)
    assert (done.status, done.out, bool(done.err)) == (2, "", True)


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completion(command, shell):
    done = command(f"completion {shell}")
    assert (done.status, "amdgpu-targets" in done.out) == (0, True)


def test_the_options_of_compile_commands(command, tmp_path):
    bazel = tmp_path / "bazel"
    bazel.write_text(NOTING_BAZEL.format(tmp_path))
    bazel.chmod(0o755)
    command(f"compile-commands gfx1100 //k/... --option=--config=x --bazel {bazel} --module gpu")
    words = (tmp_path / "words").read_text()
    assert [word for word in ("//k/...", "--config=x", "@gpu//") if word not in words] == []


def test_the_bazel_targets_run(tmp_path):
    assert run("tools/amdgpu-targets", "expand", "gfx1100") == "gfx11-generic\n"
    regen = ["tools/regen", "--root", tmp_path, "docs/gpus.md"]
    assert subprocess.run([*regen, "--check"], capture_output=True).returncode == 1
    run(*regen)
    run(*regen, "--check")
