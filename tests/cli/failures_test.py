"""A broken data file or standard stream gives one line that names the cause."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import amdgpu_targets
from generator import regen

PACKAGE = Path(amdgpu_targets.__file__).parent
COMMAND = "-m amdgpu_targets"
REGEN = "-m generator.regen --root out"


@pytest.fixture
def python(tmp_path):
    """Runs the rest of a shell command on a copy of the package."""
    shutil.copytree(PACKAGE, tmp_path / "amdgpu_targets", copy_function=shutil.copyfile)

    def run(arguments, **env):
        env = os.environ | env | {"PYTHONPATH": os.pathsep.join([".", str(PACKAGE.parent)])}
        env.pop("PYTHONUNBUFFERED", None)
        command = ["sh", "-c", f'"$0" {arguments}', sys.executable]
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    return run


def assert_one_error(done, cause):
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("name", "pattern", "replacement", "cause"),
    [
        ("offload", 'aruba = "cayman"', 'aruba = "caiman"', "[r600] refers to caiman"),
        ("offload", "description = .*\n", "", "`r600.description` is missing"),
        ("offload", r"names = \[\"bmg_g21\"\]", 'names = "bmg_g21"', "`intel-gpu.names` is 'bmg"),
        ("offload", "^", "stray = 1\n", "`stray` is 1, and must be a section"),
        ("llvm", "(?s).*", "", "`mode_features` is missing"),
        ("llvm", r"releases\.19", "releases.nineteen", "in `releases.nineteen`, the name must"),
        ("llvm", r"(?s)\[releases\.19.*", "[releases]", "`releases` is empty"),
        ("llvm", "\nsilent_features", "\nsilent", "unknown key `releases.19.silent`"),
        ("llvm", "{ lds_granule", "{ lds", "unknown key `development.24.changes[0].facts.lds`"),
        ("rocm", r'releases\."6\.3"', "releases.6.3", "in `releases.6`, the name must"),
        ("rocm", r'"6\.3"', '"9.3"', "`releases` must be oldest first"),
        ("rocm", '"gfx9-generic"', '"gfx900"', "gfx900 is no generic"),
        ("rocm", "gfx906 =", "gfx908 =", "gfx908 is no GPU of processors.toml that has a generic"),
        ("products", r"\[gfx1100", "[gfx1109", "gfx1109 is not in processors.toml"),
        ("instructions", "hazards.point-", "hazards.", "[hazards.point-sample] is missing"),
        ("families", r"\[retired\]", "[retried]", "unknown key `retried`"),
        ("families", r'\["gfx906"\]', "906", "`retired.gfx90X-dgpu` is 906"),
        ("families", r"\[current\]", "[current", "Expected ']'"),
    ],
)
def test_a_fault_in_a_data_file(python, tmp_path, name, pattern, replacement, cause):
    path = tmp_path / f"amdgpu_targets/data/{name}.toml"
    path.write_text(re.sub(pattern, replacement, path.read_text(), count=1))
    assert_one_error(python(REGEN), f"error: {name}.toml: {cause}")
    assert not (tmp_path / "out").exists()


def test_regen_checks_the_processors_and_a_command_does_not(python, tmp_path):
    path = tmp_path / "amdgpu_targets/data/processors.toml"
    path.write_text(path.read_text().replace("elf_mach = 0x46", "elf_mach = 0x41"))
    assert_one_error(python(REGEN), "table entry gfx1101: elf_mach 0x41 already belongs to gfx1100")
    assert python(f"{COMMAND} expand gfx90a").stdout == "gfx90a\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (f"{COMMAND} detect - <&-", "standard input is closed"),
        (f"{COMMAND} list >/dev/full", "cannot write the result: No space left"),
        (f"{COMMAND} expand --help >/dev/full", "cannot write the result: No space left"),
        (f"{COMMAND} expand all >&-", "standard output is closed"),
        (f"{REGEN} --check >/dev/full", "cannot write the result: No space left"),
        (f"{REGEN} --root /dev/null", "cannot write /dev/null/amdgpu/"),
    ],
)
def test_a_broken_stream_or_folder(python, arguments, cause):
    assert_one_error(python(arguments), cause)


@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full"])
def test_a_lost_message_changes_neither_result_nor_status(python, redirection):
    done = python(f"{COMMAND} expand gfx1100 --rocm 6.2 {redirection}")
    assert (done.returncode, done.stdout) == (0, "gfx1100\n")


def test_a_diff_that_the_locale_cannot_show(python, tmp_path):
    (tmp_path / "out/docs").mkdir(parents=True)
    (tmp_path / "out/docs/gpus.md").write_bytes("caf\u00e9\n".encode())
    done = python(f"{REGEN} --check", LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert "-caf\\xe9\n" in done.stdout


def test_an_interrupted_regen_leaves_nothing_half_written(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupt)
    assert regen.main(["--root", str(tmp_path), "docs/gpus.md"]) == 130
    assert list((tmp_path / "docs").iterdir()) == []
