"""`inspect` and `check`, on files that the rules and clang built."""

import json
import struct
import tracemalloc
from pathlib import Path

import pytest

from amdgpu_targets import plan, processors
from tests.cli.shipped.make import bundle, compress, host_file
from tests.support import DATA, run, tool

DEVICE = Path("tests/device")
CHECKED = sorted(Path("tests/cli/shipped").glob("checked.*.hsaco"))
GFX11, GFX90A = (path.read_bytes() for path in CHECKED)
PLAIN, COMPRESSED = ((DEVICE / f"{name}.hipfb").read_bytes() for name in ("plain", "compressed"))


@pytest.mark.parametrize("method", [0, 1])
@pytest.mark.parametrize("version", [1, 2, 3])
def test_bundles_in_a_row_are_walked_by_size(on, version, method):
    decoy = GFX11 + bundle({"gfx900": b"bitcode"})
    data = compress(bundle({"gfx90a:xnack+": GFX90A}), version, method)
    data += bundle({"gfx11-generic": decoy}) + bytes(70_000) + data
    done = on("inspect", data)
    assert (done.status, done.lines) == (0, ["gfx90a:xnack+", "gfx11-generic"])
    assert ("HIP does not unpack" in done.err) == bool(done.err) == ((version, method) == (1, 1))


@pytest.mark.parametrize("options", [[], ["--offload-compress"]])
def test_a_hip_host_object_from_clang(cli, tmp_path, options):
    source = "__attribute__((device)) int answer = 42;"
    command = [tool("clang-22"), "-c", "-xhip", "-nogpulib", "-nogpuinc", "--no-offload-new-driver"]
    (tmp_path / "a.hip").write_text(source)
    (tmp_path / "llvm-objcopy").touch(0o755)  # the bundler wants to find one
    archs = ["--offload-arch=gfx1100", "--offload-arch=gfx90a:xnack-"]
    run(*command, *archs, *options, "a.hip", cwd=tmp_path, env={"PATH": str(tmp_path)})
    assert cli("inspect", tmp_path / "a.o").lines == ["gfx1100", "gfx90a:xnack-"]


def test_a_wrong_label_is_flagged(on):
    data = bundle({"gfx942": GFX11})
    done = on("inspect", data)
    assert (done.status, done.lines) == (1, ["gfx11-generic"])
    assert "labelled gfx942 holds a code object for gfx11-generic" in done.err
    assert on("check", data, "--gpus", "gfx942,gfx1100").out.count("labelled gfx942") == 2


@pytest.mark.parametrize("pack", [bytes, lambda data: compress(data, 2, 1)])
def test_a_generic_may_also_be_listed_under_its_members(on, pack):
    data = pack(bundle({"gfx1152": GFX11, "gfx90a:xnack+": GFX90A, "gfx11-generic": GFX11}))
    assert on("inspect", data) == (0, "gfx90a:xnack+\ngfx11-generic\n", "")
    done = on("check", data, "--gpus", "gfx1100,gfx1152,gfx942")
    assert done.out.count("yes  gfx11-generic") == 2
    assert done.lines[-1].endswith("families=gfx90a:xnack+,gfx11-generic,gfx942")


def test_an_entry_serves_only_what_its_label_says(on):
    data = bundle({"gfx1100": GFX11, "gfx1101": GFX11, "gfx90a:sramecc+:xnack+": GFX90A})
    done = on("inspect", data)
    assert (done.status, done.lines) == (0, ["gfx11-generic", "gfx90a:xnack+"])
    assert "gfx11-generic is listed only for gfx1100, gfx1101" in done.err
    assert on("check", data, "--gpus", "gfx1101,gfx90a:sramecc+:xnack+").status == 0
    assert on("check", data, "--gpus", "gfx90a:sramecc-:xnack+").status == 1
    assert on("check", data, "--gpus", "gfx1102").lines == [
        "gfx1102  no  the gfx11-generic code is listed only for gfx1100, gfx1101",
        "fix: build with --@amdgpu_targets//:families=gfx1100,gfx1101,gfx90a:xnack+,gfx1102",
    ]


@pytest.mark.parametrize("label", ["gfx90a", "gfx90a:xnack-", "gfx90a:sramecc+"])
def test_a_label_may_not_promise_more_than_the_code(on, label):
    assert on("inspect", bundle({label: GFX90A})).status == 1


def test_a_processor_that_the_table_lacks_is_named_from_its_metadata(on):
    unused = max(set(range(256)) - {p.elf_mach for p in processors()})
    data = (GFX11[:48] + bytes([unused]) + GFX11[49:]).replace(b"gfx11-generic", b"gfx12345-test")
    assert on("inspect", data).lines == ["gfx12345-test"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "it is empty"),
        (b"#!/bin/sh\n" * 20, "neither an ELF file nor"),
        (Path("/bin/sh").read_bytes(), "no .hip_fatbin"),
        (GFX11[:-1], "truncated"),
        (PLAIN[:-1], "truncated"),
        (COMPRESSED[:-1], "truncated"),
        (PLAIN + b"junk", "starts no bundle"),
        (PLAIN[:24] + b"\xff" * 8 + PLAIN[32:], "limit of 4096"),
        (b"CCOB\3\0\1\0" + struct.pack("<QQQ", 32, 1 << 60, 0), "past the limit"),
        (COMPRESSED[:12] + struct.pack("<I", 5000) + COMPRESSED[16:], "more than the 5000 bytes"),
        (b"CCOB\x09\0\1\0" + bytes(32), "format 9"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(on, data, message):
    done = on("inspect", data)
    assert (done.status, done.out) == (2, "")
    assert message in done.err


def test_a_file_of_several_gigabytes_is_not_read_whole(cli, tmp_path):
    first = bytearray(bundle({"gfx11-generic": GFX11}))
    first[40:48] = struct.pack("<Q", 5 << 30)
    with open(tmp_path / "large", "wb") as file:
        file.write(first)
        file.seek(len(first) - len(GFX11) + (5 << 30))
        file.write(compress(bundle({"gfx90a:xnack+": GFX90A + b"\1\2\3" * 70_000_000}), 3, 0))
    tracemalloc.start()
    assert cli("inspect", tmp_path / "large").lines == ["gfx11-generic", "gfx90a:xnack+"]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 << 20


def test_check_says_yes(cli):
    assert cli("check", *CHECKED, "--gpus", "gfx1151") == (0, "gfx1151  yes  gfx11-generic\n", "")


@pytest.mark.parametrize(
    ("gpu", "cause"),
    [
        ("gfx1170", "no code object is for gfx1170 or gfx11-7-generic; building one needs LLVM 23"),
        ("gfx90a:xnack-", "cannot load gfx90a:xnack+"),
        ("gfx90a", "gfx90a:xnack- cannot load"),
    ],
)
def test_check_says_no_and_ends_with_a_flag_that_fixes_it(cli, gpu, cause):
    done = cli("check", *CHECKED, "--gpus", gpu)
    assert done.status == 1
    assert cause in done.lines[0]
    fixed = plan(done.lines[-1].partition("--@amdgpu_targets//:families=")[2])
    added = "gfx11-7-generic" if gpu == "gfx1170" else "gfx90a:xnack-"
    assert set(fixed.code_objects) == {"gfx11-generic", "gfx90a:xnack+", added}


@pytest.mark.parametrize(
    ("offset", "byte", "cause"),
    [(7, 65, "not built for HSA"), (16, 1, "not linked"), (51, 0, "generic version 0")],
)
def test_check_refuses_what_no_gpu_loads(on, offset, byte, cause):
    done = on("check", GFX11[:offset] + bytes([byte]) + GFX11[offset + 1 :], "--gpus", "gfx1100")
    assert done.status == 1
    assert cause in done.out


def test_check_detects_gpus(cli):
    done = cli(
        "check", *CHECKED, "--machine", DATA / "machines/rocminfo/dgpu_plus_igpu.txt", "--json"
    )
    assert [(gpu["gpu"], gpu["runs"]) for gpu in json.loads(done.out)["gpus"]] == [
        ("gfx1100", True),
        ("gfx1036", False),
    ]


def test_check_promises_no_generic_on_an_old_runtime(cli, tmp_path):
    old = (DATA / "machines/rocminfo/old_single_isa.txt").read_text()
    (tmp_path / "old").write_text(old.replace("gfx1030", "gfx1100"))
    done = cli("check", *CHECKED, "--machine", tmp_path / "old")
    assert done.status == 1
    assert "policy=exact" in done.lines[-1]


def test_every_bundle_of_a_host_file_has_to_serve_the_gpu(on, tmp_path):
    both = bundle({"gfx11-generic": GFX11, "gfx90a:xnack+": GFX90A})
    host = host_file(both + bundle({"gfx11-generic": GFX11}))
    assert on("check", host, "--gpus", "gfx1100").status == 0
    assert "bundle 2 of 2" in on("check", host, "--gpus", "gfx90a:xnack+").out


def test_a_program_with_an_embed(cli):
    blit = {path.suffixes[-2][1:] for path in Path("examples/blit").glob("*.hsaco")}
    assert set(cli("inspect", "examples/loader/loader").lines) == blit
    assert cli("check", "examples/loader/loader", "--gpus", "gfx1100").status == 0
    assert cli("check", "examples/loader/loader", "--gpus", "gfx803").status == 1
