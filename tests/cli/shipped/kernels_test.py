"""`inspect --kernels`. tests/formats/occupancy_test.py holds the figures against LLVM's."""

import json
import sys

from amdgpu_targets import processors
from tests.cli.shipped.make import bundle, code_object, compress, folder, host_file

SOURCE = """
#define KERNEL __attribute__((amdgpu_kernel, amdgpu_flat_work_group_size(1, 256)))
extern "C" KERNEL void light(int* p) { *p = 1; }
namespace ns {
KERNEL void tiled(int* p) {
  static __attribute__((address_space(3), loader_uninitialized)) volatile int tile[8192];
  tile[*p] = 1;
}
}
extern "C" KERNEL __attribute__((amdgpu_num_vgpr(24))) void spills(volatile int* p) {
  int kept[64];
  _Pragma("unroll") for (int i = 0; i < 64; ++i) kept[i] = p[i + __builtin_amdgcn_workitem_id_x()];
  _Pragma("unroll") for (int i = 0; i < 64; ++i) p[i] = kept[i];
}
"""
TILED = "_ZN2ns5tiledEPi"


def code(gpu):
    return code_object(gpu, source=SOURCE, language="c++")


def kernels(done):
    return json.loads(done.out)["kernels"]


def test_json(on):
    found = kernels(on("inspect", code("gfx900"), "--kernels", "--json"))
    assert [kernel["name"] for kernel in found] == ["spills", TILED, "light"]
    spills, tiled, light = found
    assert (spills["vgprs"], spills["spills"] > 30, spills["scratch_bytes"] > 120) == (
        24,
        True,
        True,
    )
    assert (tiled["lds_bytes"], tiled["occupancy"]) == (32768, 2)
    assert tiled["demangled"] == "ns::tiled(int*)"
    expected = {"target_id": "gfx900", "spills": 0, "scratch_bytes": 0, "lds_bytes": 0}
    expected |= {"wave_size": 64, "max_workgroup_size": 256, "occupancy": 10}
    assert expected.items() <= light.items()


def test_the_table_has_gpus_side_by_side_and_the_worst_first(on):
    data = bundle(
        {gpu: code(gpu) for gpu in ("gfx900", "gfx1100")} | {"gfx90a": code_object("gfx90a")}
    )
    done = on("inspect", host_file(compress(data, 3, 1)), "--kernels")
    blocks = [block.splitlines() for block in done.out.split("\n\n")]
    assert [block[0] for block in blocks[:2]] == ["spills", "ns::tiled(int*)"]
    assert blocks[1][1:3] + blocks[1][7:] == [
        "                 gfx900  gfx1100  gfx90a",
        "  occupancy           2        8       -",
        "  LDS bytes       32768    32768       -",
        "  wave size          64       32       -",
        "  max workgroup     256      256       -",
    ]


def test_many_gpus_are_wrapped(cli, tmp_path):
    gpus = [p.name for p in processors() if p.is_generic and p.llvm_since <= 22]
    gpus += ["gfx90a:sramecc+:xnack+", "gfx90a:sramecc+:xnack-"]
    done = cli("inspect", folder(tmp_path, {gpu: code_object(gpu) for gpu in gpus}), "--kernels")
    assert max(map(len, done.lines)) <= 120
    assert sorted(word for word in done.out.split() if word.startswith("gfx")) == sorted(gpus)


def test_a_code_object_under_several_labels_counts_once(on):
    data = bundle(dict.fromkeys(("gfx1152", "gfx11-generic"), code_object("gfx11-generic")))
    (kernel,) = kernels(on("inspect", data, "--kernels", "--json"))
    assert (kernel["target_id"], kernel["name"]) == ("gfx11-generic", "one")


def test_an_unknown_processor_has_no_occupancy(on):
    data = code_object("gfx1100")
    (kernel,) = kernels(on("inspect", data[:48] + b"\xfe" + data[49:], "--kernels", "--json"))
    assert (kernel["wave_size"], kernel["occupancy"]) == (32, None)


def test_no_kernels(on):
    done = on("inspect", code_object("gfx1100", source="int x;"), "--kernels")
    assert (done.out, "has no kernel" in done.err) == ("", True)


def test_without_the_demangler_symbols_are_shown(on, monkeypatch):
    monkeypatch.setitem(sys.modules, "pycxxfilt", None)
    done = on("inspect", code("gfx900"), "--kernels")
    assert (done.status, TILED in done.lines, "pycxxfilt" in done.err) == (0, True, True)
