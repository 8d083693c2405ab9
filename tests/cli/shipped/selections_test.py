"""Which GPUs `check` answers for, and which one `inspect` reads from old flags."""

import json
import struct

import pytest

import amdgpu_targets as amd
from tests.cli.shipped.make import code_object


@pytest.mark.parametrize(
    ("selection", "gpus"),
    [
        ("gfx90a-dcgpu", ["gfx90a"]),
        ("dcgpu-all", amd.families()["dcgpu-all"]),
        ("gfx9-generic", [p.name for p in amd.processors() if p.generic == "gfx9-generic"]),
    ],
)
def test_check_answers_for_each_member(on, selection, gpus):
    done = on("check", code_object("gfx90a"), "--gpus", selection, "--json")
    verdicts = {row["gpu"]: row["runs"] for row in json.loads(done.out)["gpus"]}
    assert verdicts == {gpu: gpu == "gfx90a" for gpu in gpus}
    assert done.status == (0 if gpus == ["gfx90a"] else 1)


# LLVM's EF_AMDGPU_FEATURE_XNACK_V3 is 0x100, and EF_AMDGPU_FEATURE_SRAMECC_V3 is 0x200.
@pytest.mark.parametrize(
    ("flags", "target_id"),
    [
        (0x03F, "gfx90a:sramecc-:xnack-"),
        (0x13F, "gfx90a:sramecc-:xnack+"),
        (0x23F, "gfx90a:sramecc+:xnack-"),
        (0x33F, "gfx90a:sramecc+:xnack+"),
    ],
)
def test_version_3_has_one_bit_for_each_setting(cli, tmp_path, flags, target_id):
    # Clang no longer writes version 3, so this edits EI_ABIVERSION and e_flags.
    data = bytearray(code_object("gfx90a"))
    data[8] = 1
    struct.pack_into("<I", data, 48, flags)
    (tmp_path / "old.hsaco").write_bytes(data)
    assert cli("inspect", tmp_path / "old.hsaco").lines == [target_id]
