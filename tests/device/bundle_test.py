"""Has clang's bundler and ROCm's comgr read the bundles."""

import ctypes
from pathlib import Path

import pytest

from amdgpu_targets import best_match
from tests.support import run, tool

HERE = Path("tests/device")
TRIPLE = "amdgcn-amd-amdhsa--"
BEST_FIRST = [
    "gfx90a:sramecc+:xnack+",
    "gfx906:sramecc+",
    "gfx90a:xnack+",
    "gfx1100",
    "gfx9-generic",
    "gfx11-generic",
]
FAT_BINARY, EXECUTABLE = 0x10, 0x8


def code_object(target_id):
    return (HERE / f"mixed.{target_id.replace(':', '-')}.hsaco").read_bytes()


@pytest.mark.parametrize("bundle", ["plain", "compressed"])
def test_the_bundler_lists_and_unpacks_it(bundle, tmp_path, cli):
    path = HERE / f"{bundle}.hipfb"
    bundler = [tool("clang-offload-bundler"), "--type=o", f"--input={path}"]
    listed = {line.partition(TRIPLE)[2] for line in run(*bundler, "--list").split()}
    assert listed >= {*BEST_FIRST[2:], "gfx906:sramecc-:xnack+", "gfx1152", "gfx1153"}
    assert sorted(cli("inspect", path).lines) == sorted(BEST_FIRST)
    run(*bundler, "--unbundle", f"--targets=hipv4-{TRIPLE}gfx1153", f"--output={tmp_path}/out")
    assert (tmp_path / "out").read_bytes() == code_object("gfx11-generic")


def test_more_labels_cost_no_more_bytes():
    payloads = sum(-(-len(code_object(name)) // 4096) for name in BEST_FIRST)
    assert (HERE / "plain.hipfb").stat().st_size <= (1 + payloads) * 4096


def test_compression_is_format_2():
    assert (HERE / "compressed.hipfb").read_bytes()[:6] == b"CCOB\x02\x00"


class Lookup(ctypes.Structure):
    _fields_ = (("isa", ctypes.c_char_p), ("size", ctypes.c_size_t), ("offset", ctypes.c_uint64))


def comgr_data(kind, content):
    comgr, data = ctypes.CDLL(tool("libamd_comgr.so")), ctypes.c_uint64()
    assert comgr.amd_comgr_create_data(kind, ctypes.byref(data)) == 0
    assert comgr.amd_comgr_set_data(data, ctypes.c_size_t(len(content)), content) == 0
    return comgr, data


@pytest.mark.parametrize(
    "agent",
    [
        "gfx90a:sramecc+:xnack+",
        "gfx90a:sramecc-:xnack+",
        "gfx90a:sramecc+:xnack-",
        "gfx906:sramecc+:xnack-",
        "gfx1100",
        "gfx11-generic",  # HIP asks for the generic itself, when it finds no exact entry
    ],
)
def test_comgrs_first_match_is_our_best_match(agent):
    content = (HERE / "plain.hipfb").read_bytes()
    comgr, data = comgr_data(FAT_BINARY, content)
    found = Lookup((TRIPLE + agent).encode(), 0, 0)
    assert comgr.amd_comgr_lookup_code_object(data, ctypes.byref(found), ctypes.c_size_t(1)) == 0
    best = best_match(agent, BEST_FIRST)
    assert content[found.offset : found.offset + found.size] == (code_object(best) if best else b"")


@pytest.mark.parametrize("target_id", BEST_FIRST)
def test_comgr_names_each_code_object_as_we_do(target_id):
    comgr, data = comgr_data(EXECUTABLE, code_object(target_id))
    name, size = ctypes.create_string_buffer(100), ctypes.c_size_t(100)
    assert comgr.amd_comgr_get_data_isa_name(data, ctypes.byref(size), None) == 0
    assert comgr.amd_comgr_get_data_isa_name(data, ctypes.byref(size), name) == 0
    assert name.value.decode() == TRIPLE + target_id
