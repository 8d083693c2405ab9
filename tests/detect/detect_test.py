import contextlib
import io
import json
import os
import resource
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from amdgpu_targets import TargetError
from amdgpu_targets._detect.tool_output import read_output
from tests.support import DATA

MACHINES = DATA / "machines"
EXPECTED = dict(
    line.split("\t") for line in (MACHINES / "expected.tsv").read_text().splitlines()[1:]
)
TEXTS = {name: (MACHINES / name).read_text() for name in EXPECTED if (MACHINES / name).is_file()}


def gpus(text):
    return ",".join(gpu.target_id for gpu in read_output(text).gpus)


@pytest.mark.parametrize(("sample", "expected"), EXPECTED.items())
def test_samples(cli, sample, expected):
    done = cli("detect", MACHINES / sample)
    if expected.startswith("ERROR: "):
        assert (done.status, done.out) == (1, "")
        assert expected.removeprefix("ERROR: ") in done.err
    else:
        assert (done.status, [line.split()[0] for line in done.lines]) == (0, expected.split(","))


@pytest.mark.parametrize("sample", [name for name in TEXTS if EXPECTED[name].startswith("gfx")])
def test_samples_as_people_paste_them(sample):
    lines = TEXTS[sample].splitlines()
    command = sample.partition("/")[0]
    for text in (
        "\r\n\r\n".join(lines),
        f"My gfx803 build fails here:\n$ {command}\n```\n" + "\n".join(lines) + "\n```",
        "\n".join(f"> {line}" for line in lines),
    ):
        assert gpus(text) == EXPECTED[sample]
    if sample.startswith(("rocminfo", "amd-smi", "hipinfo")) and "grep_o" not in sample:
        assert gpus("\n".join(f"12:00:01 node: {line}" for line in lines)) == EXPECTED[sample]


@pytest.mark.parametrize("sample", [name for name in TEXTS if EXPECTED[name].startswith("gfx")])
def test_a_tool_that_was_run_twice_shows_one_machine(sample):
    run = f"$ {sample.partition('/')[0]}\n{TEXTS[sample]}\n"
    assert gpus(run * 2) == EXPECTED[sample]
    if sample.startswith(("rocminfo", "amd-smi", "hipinfo", "logs/rocm_smi")):
        assert "grep_gfx" in sample or gpus(TEXTS[sample] * 2) == EXPECTED[sample]


def test_the_fullest_of_several_runs_counts():
    whole, part = TEXTS["rocminfo/dgpu_plus_igpu.txt"], TEXTS["rocminfo/grep_gfx.txt"]
    first_only = "".join(part.splitlines(keepends=True)[:3])
    for text in (
        f"{whole}$ rocminfo | grep gfx\n{part}",
        whole + part,
        f"$ rocminfo | grep gfx\n{part}$ rocminfo\n{whole}",
        f"$ ROCR_VISIBLE_DEVICES=0 rocminfo | grep gfx\n{first_only}$ rocminfo\n{whole}",
    ):
        assert read_output(text).gpus == read_output(whole).gpus


@pytest.mark.parametrize(
    "text",
    [
        TEXTS["rocminfo/rocm61.txt"] + TEXTS["rocminfo/mi300x_two.txt"],
        "$ offload-arch\ngfx1031\n$ export SOMETHING=1\n$ offload-arch\ngfx1030",
    ],
)
def test_runs_that_disagree_are_ambiguous(text):
    machine = read_output(text)
    assert (machine.gpus, "ambiguous: one report has gfx" in machine.messages[0]) == ([], True)


@pytest.mark.parametrize(
    ("text", "expected", "is_counted"),
    [
        ("gfx1100\ngfx1100\ngfx11\ngfx1036\ngfx1036\ngfx10", "gfx1100,gfx1036", True),
        ("$ rocminfo | grep -o 'gfx\\w*'\n" + "gfx942\ngfx942\ngfx9\n" * 2, "gfx942,gfx942", True),
        ("$ rocminfo | grep -o 'gfx.*'\ngfx90a\ngfx90a:xnack-", "gfx90a:xnack-", False),
        ("$ rocminfo | grep -o 'gfx[0-9]*' | sort -u\ngfx10\ngfx1030", "gfx1030", False),
    ],
)
def test_names_that_were_cut_out_of_rocminfo(text, expected, is_counted):
    assert (gpus(text), not read_output(text).messages) == (expected, is_counted)


@pytest.mark.parametrize("line", ["a\n", "a\r"])
def test_millions_of_lines_are_refused_in_little_memory(tmp_path, line):
    (tmp_path / "text").write_text(line * 8_000_000)
    done = subprocess.run(
        [sys.executable, "-m", "amdgpu_targets", "detect", tmp_path / "text"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (400_000 << 10,) * 2),
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "over 500,000 lines" in done.stderr) == (2, True), done.stderr


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Name: aie2\nMarketing Name: AIE-ML\nDevice Type: DSP\nName: gfx1151\n", "gfx1151"),
        ("Name: amdgcn-amd-amdhsa--gfx90a:xnack-\n" * 2, "gfx90a:xnack-,gfx90a:xnack-"),
        ("Name: gfx906\nName: amdgcn-amd-amdhsa--gfx906+sram-ecc\n", "gfx906"),
        ("87:  Name: gfx1030\n88-  Uuid: GPU-XX\n", "gfx1030"),
        ("TARGET_GRAPHICS_VERSION: gfx9010\nTARGET_GRAPHICS_VERSION: N/A\n", "gfx90a"),
        ('gpu,market_name,target_graphics_version\n0,"A, B",gfx942\n1,C,gfx950\n', "gfx942,gfx950"),
        ('    "target_graphics_version": "gfx942",\n' * 2, "gfx942,gfx942"),
        ("gfx000;gfx1400", "gfx1400"),
    ],
)
def test_other_shapes(text, expected):
    assert gpus(text) == expected


@pytest.mark.parametrize(
    ("sample", "generics", "version"),
    [
        ("rocminfo/dgpu_plus_igpu.txt", ["gfx11-generic"], (1, 15)),
        ("rocminfo/mi300x_two.txt", ["gfx9-4-generic"], (1, 15)),
        ("rocminfo/rocm61.txt", [], (1, 13)),
        ("hipinfo/igpu_first.txt", None, None),
    ],
)
def test_what_the_runtime_says_of_itself(sample, generics, version):
    gpu = read_output(TEXTS[sample]).gpus[0]
    assert (gpu.generics, gpu.runtime_version) == (generics, version)
    assert gpu.loads_no_generics == (generics == [])


def test_a_product_name_in_an_ascii_locale(cli, tmp_path, monkeypatch):
    asic = {"target_graphics_version": "gfx1201", "market_name": "Radeon\u00a0\u2122"}
    (tmp_path / "smi").write_text(json.dumps([{"asic": asic}]))
    monkeypatch.setattr("sys.stdout", out := io.TextIOWrapper(io.BytesIO(), "ascii"))
    assert cli("detect", tmp_path / "smi").status == 0
    assert out.buffer.getvalue() == b"gfx1201  Radeon \\u2122\n"


def test_standard_input(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"\xef\xbb\xbfgfx1250-unreal\n")))
    (gpu,) = json.loads(cli("detect", "-", "--json").out)["gpus"]
    assert (gpu["target_id"], gpu["notes"]) == ("gfx1250-unreal", ["not in the table"])


def test_an_override_is_reported_only_where_it_changes_the_answer(cli, monkeypatch):
    monkeypatch.setenv("HSA_OVERRIDE_GFX_VERSION", "9.0.10")
    assert cli("detect", MACHINES / "kfd/hex_stepping").lines == [
        "gfx90a",
        "gfx90a  (HSA_OVERRIDE_GFX_VERSION=9.0.10 hides a gfx90c)",
    ]
    monkeypatch.setenv("HSA_OVERRIDE_GFX_VERSION", "gfx90a")
    assert "write it like 11.0.0" in cli("detect", MACHINES / "kfd/hex_stepping").err


def test_a_product_name_gives_an_override_away(cli):
    first, second = cli("detect", MACHINES / "rocminfo/override_active.txt").lines
    assert "HSA_OVERRIDE" not in first
    assert "gfx1151; HSA_OVERRIDE_GFX_VERSION" in second


def test_nodes_come_in_the_order_of_their_numbers(cli, tmp_path):
    for number, source in ((10, 1), (9, 2)):
        shutil.copytree(MACHINES / f"kfd/hex_stepping/nodes/{source}", tmp_path / f"nodes/{number}")
    (tmp_path / "nodes/3").mkdir()
    done = cli("detect", tmp_path)
    assert done.lines == ["gfx90c", "gfx90a"]
    assert "node 3 cannot be read" in done.err


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"Dear diary", "not the output of"),
        ("gfx1100".encode("utf-16"), "not UTF-8"),
        (b"\n" * (17 << 20), "over 16 MiB"),
    ],
    ids=["foreign", "utf-16", "large"],
)
def test_refusals(cli, tmp_path, data, message):
    (tmp_path / "file").write_bytes(data)
    done = cli("detect", tmp_path / "file")
    assert done.status == 2
    assert message in done.err


@given(st.sampled_from(list(TEXTS.values())), st.integers(0, 9000), st.integers(0, 300), st.text())
def test_damaged_text_never_gives_a_cpu_or_a_generic(text, start, length, noise):
    start %= len(text) + 1
    with contextlib.suppress(TargetError):
        found = gpus(text[:start] + noise + text[start + length :])
        assert "gfx000" not in found
        assert "-generic" not in found
