"""Each reader, on damaged copies of valid files: an answer or a refusal, and nothing else."""

import os
import random
import zipfile

import pytest

from tests.cli.shipped import make
from tests.cli.shipped.make import bundle, code_object, compress

ROUNDS = int(os.environ.get("AMDGPU_TEST_FUZZ_ROUNDS", "200"))
NOISE = [b"\0", b"\xff", b"\x80", b"-", b"\0" * 8, b"\xff" * 4, b"\xff" * 8, b"\x01\0\0\0"]


def code():
    return code_object("gfx1100")


def small():
    return bundle({"gfx1100": code()})


def images(version):
    return make.offload_binary({("amdgcn-amd-amdhsa", "gfx1100"): code()}, version)


def dll():
    obj = make.with_sections({".hip_fatbin": small()}, make.WINDOWS)
    return make.windows_image(obj, "-shared", "-Wl,/noentry")


SEEDS = {
    "code object": code,
    "bundle": small,
    "zlib": lambda: compress(small(), 1, 0),
    "zstd": lambda: compress(small(), 3, 1),
    "host file": lambda: make.host_file(small()),
    "embed": lambda: make.with_sections({".rodata": code() + b"gfx1100\0amdgpu_embed_a_1\0"}),
    "offloading 1": lambda: images(1),
    "offloading 2": lambda: images(2),
    "coff": lambda: make.with_sections({".hip_fatbin": small()}, make.WINDOWS),
    "dll": dll,
    "needs HIP": lambda: make.linked_with("libamdhip64.so.6"),
    "needs HIP's DLL": lambda: make.windows_linked_with("amdhip64_6.dll"),
    "kpack": lambda: make.kpack({"a#0": {"gfx1100": code()}}, is_compressed=False),
    "kpack zstd": lambda: make.kpack({"a#0": {"gfx1100": code()}}),
    "split library": make.split_library,
    "gnu archive": lambda: make.static_archive([("a.o", code())]),
    "bsd archive": lambda: make.static_archive([("a.o", code())], "bsd"),
    "wheel": lambda: make.wheel({"a.so": code()}),
    "stored wheel": lambda: make.wheel({"a.so": code()}, zipfile.ZIP_STORED),
}


def damaged(seed, rng):
    """Headers are at the start and indexes at the end, so most edits are there."""
    data = bytearray(seed)
    for _ in range(rng.randint(1, 3)):
        at = rng.choice([rng.randrange(200), -rng.randrange(1, 700), rng.randrange(len(data))])
        at %= len(data)
        noise = rng.choice([*NOISE, rng.randbytes(1), rng.randbytes(2)])
        data[at : at + len(noise)] = noise
    return data[: rng.randrange(len(data))] if rng.random() < 0.05 else data


@pytest.mark.parametrize("name", SEEDS)
def test_damaged_files_are_read_or_refused(on, name):
    seed, rng = SEEDS[name](), random.Random(name)
    commands = [("check", "--gpus", "gfx1100", "--rocm", "6.4"), ("inspect", "--kernels")]
    assert on("check", seed, "--gpus", "gfx1100").status == (name == "split library")
    statuses = set()
    for number in range(ROUNDS):
        command, *options = commands[number % 2]
        done = on(command, damaged(seed, rng), *options)
        statuses.add(done.status)
        assert (done.out + done.err).replace("\n", "").isprintable()
        assert "cannot read input" not in done.err
    assert 2 in statuses
    assert len(statuses) > 1
