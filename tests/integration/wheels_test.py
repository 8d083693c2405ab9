"""Follows docs/wheels.md, and gives other wheels to the load test.

`py_wheel` and the target for Python's headers are stand-ins: Debian's rules_python runs neither.
"""

import re
import sys
import sysconfig

from amdgpu_targets._simulator.machine import simulate
from tests.integration import amd_layouts
from tests.integration.workspace import ROOT, families
from tests.loading.simulated import facts
from tests.support import run

STAND_INS = {
    "@rules_python//python:packaging.bzl": "//stand_in:wheel.bzl",
    "@rules_python//python/cc:current_py_cc_headers": "//stand_in:headers",
}
HEADERS = """
load("@rules_cc//cc:defs.bzl", "cc_library")
cc_library(name = "headers", hdrs = glob(["include/**"]), includes = ["include"],
           visibility = ["//visibility:public"])
exports_files(["pack.py"])
"""
PY_WHEEL = """
def py_wheel(name, distribution, version, python_tag, abi, platform, requires, deps,
             strip_path_prefixes):
    native.genrule(
        name = name,
        srcs = deps,
        outs = ["-".join([distribution, version, python_tag, abi, platform]) + ".whl"],
        tools = ["//stand_in:pack.py"],
        cmd = "python3 $(location //stand_in:pack.py) $@ %s $(SRCS)" % strip_path_prefixes[0],
    )
"""
PACK = """
import os, sys, zipfile
output, prefix, *files = sys.argv[1:]
name, version = os.path.basename(output).split("-")[:2]
with zipfile.ZipFile(output, "w") as wheel:
    for file in files:
        wheel.write(file, file.partition(prefix)[2])
    about = {"METADATA": f"Name: {name}\\nVersion: {version}", "WHEEL": "Wheel-Version: 1.0"}
    for file, text in (about | {"RECORD": ""}).items():
        wheel.writestr(f"{name}-{version}.dist-info/{file}", text)
"""
NATIVE = """
#include <Python.h>
#include <hip/hip_runtime.h>
__global__ void idle() {}
static PyObject* launch(PyObject*, PyObject*) {
  idle<<<1, 1>>>();
  return PyUnicode_FromString(hipGetErrorName(hipGetLastError()));
}
static PyMethodDef methods[] = {{"launch", launch, METH_NOARGS, ""}, {}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "_native", "", -1, methods};
PyMODINIT_FUNC PyInit__native() { return PyModule_Create(&module); }
"""
USE = "import fast; print(fast.launch(), open('/proc/self/maps').read())"


def write_page(ws, replacements):
    """Returns the words of the page's Bazel command."""
    page = (ROOT / "docs/wheels.md").read_text()
    listing = re.search(r"(?s)# python/BUILD\.bazel\n(.*?)```", page)[1]
    for real, stand_in in replacements.items():
        listing = listing.replace(real, stand_in)
    ws.write("python/BUILD.bazel", listing)
    ws.write("python/native.hip", NATIVE)
    ws.write("python/__init__.py", "from ._native import launch\n")
    return re.search(r"(?m)^bazel (.*)", page)[1].split()


def test_the_page_gives_wheels_that_find_the_rocm_of_pip(ws, llvm, tmp_path, cli):
    ws.write("stand_in/BUILD.bazel", HEADERS)
    ws.write("stand_in/wheel.bzl", PY_WHEEL)
    ws.write("stand_in/pack.py", PACK)
    (ws.path / "stand_in/include").symlink_to(sysconfig.get_path("include"))
    out = ws.bazel(*write_page(ws, STAND_INS), families("gfx942"), "--test_output=all")
    assert "gfx1102  loaded      1 kernel of _native.so, in HIP" in out
    assert "2 tests pass" in out

    mi300, rdna3 = sorted(ws.path.glob("bazel-bin/python/*.whl"))
    assert [wheel.name.split("-")[0] for wheel in (mi300, rdna3)] == ["fast_mi300", "fast_rdna3"]
    assert cli("check", rdna3, "--gpus", "gfx1100").lines[0] == "gfx1100  yes  gfx1100"
    assert cli("check", mi300, "--gpus", "gfx1100").status == 1

    site = tmp_path / "site-packages"
    pip = ["-m", "pip", "install", "--no-index", "--no-deps", "--target", site]
    run(sys.executable, *pip, rdna3)
    amd_layouts.add_runtime(llvm, llvm, site / "_rocm_sdk_core")
    (driver,) = ws.outputs("@amdgpu_targets//amdgpu/simulator:libamdgpu_simulator.so").iterdir()
    with simulate(facts("gfx1100"), driver) as env:
        printed = run(sys.executable, "-c", USE, env=env | {"PYTHONPATH": str(site)})
    assert printed.startswith("hipSuccess ")
    assert set(re.findall(r"(/.*)/libamdhip64", printed)) == {f"{site}/_rocm_sdk_core/lib"}


OTHERS = """
load("@amdgpu_targets//amdgpu:defs.bzl", "amdgpu_load_test")
load("@amdgpu_targets//amdgpu:embed.bzl", "amdgpu_cc_embed")
load("@amdgpu_targets//amdgpu:hip.bzl", "hip_binary")
load("@rules_cc//cc:defs.bzl", "cc_binary")

hip_binary(name = "picky.so", srcs = ["picky.hip"], linkshared = True, optional_kernels = ["picky"])
hip_binary(name = "data.so", srcs = ["data.hip"], linkshared = True, families = ["gfx1100"])
amdgpu_cc_embed(name = "embed", library = "//:kernels")
cc_binary(name = "embeds.so", srcs = ["embeds.c"], deps = [":embed"], linkshared = True)
cc_binary(name = "plain.so", srcs = ["plain.c"], linkshared = True)

[genrule(
    name = name,
    srcs = srcs,
    outs = [name + ".whl"],
    cmd = "mkdir -p $@.d/x.data/platlib && cp -L $(SRCS) $@.d/x.data/platlib"
        + " && python3 -m zipfile -c $@ $@.d/x.data && rm -r $@.d",
) for name, srcs in {
    "mixed": ["embeds.so", "picky.so", "plain.so"],
    "variables": ["data.so"],
    "empty": ["plain.so"],
}.items()]

BOTH = ["gfx1100", "gfx1101"]
amdgpu_load_test(name = "passes", library = ":mixed", gpus = BOTH, optional_kernels = ["picky"])
amdgpu_load_test(name = "lacks_kernel", library = ":mixed.whl", gpus = BOTH)
amdgpu_load_test(name = "lacks_gpu", library = ":mixed", gpus = ["gfx1030"])
amdgpu_load_test(name = "only_variables", library = ":variables", gpus = BOTH)
amdgpu_load_test(name = "no_code", library = ":empty", gpus = BOTH)
amdgpu_load_test(name = "damaged", library = "damaged.whl", gpus = BOTH)
"""
PICKY = """
#include <hip/hip_runtime.h>
__global__ void everywhere() {}
#ifndef __gfx1101__
__global__ void picky() {}
#endif
"""
SAID = {
    "passes": [
        "gfx1101 loaded 1 kernel of picky.so, in HIP",
        "gfx1101 loaded 1 kernel of embed.gfx11-generic.hsaco, in ROCr and HIP",
        "loads on 2 of 2",
    ],
    "lacks_kernel": ["gfx1101 FAILED picky.so registers what HIP misses: _Z5pickyv", "on 1 of 2"],
    "lacks_gpu": [
        "gfx1030 FAILED picky.so ",
        "gfx1030 FAILED an embed of embeds.so has code only for gfx11-generic",
    ],
    "only_variables": ["gfx1100 loaded 0 kernels and 1 variable of data.so", "gfx1101 FAILED"],
    "no_code": ["FAILED: no shared library of empty.whl holds device code"],
    "damaged": ["damaged.whl cannot be unpacked (File is not a zip file)"],
}


def test_each_library_of_a_wheel_is_tested(ws):
    ws.write("w/BUILD.bazel", OTHERS)
    ws.write("w/picky.hip", PICKY)
    ws.write("w/data.hip", "#include <hip/hip_runtime.h>\n__device__ int table[4];")
    ws.write(
        "w/embeds.c", '#include "w/embed.h"\nconst void* f(void) { return embed_find("gfx1100"); }'
    )
    ws.write("w/plain.c", "int plain;")
    ws.write("w/damaged.whl", "version 1")
    out = ws.bazel("test", "//w:all", families("gfx1100,gfx1101"), status=3)
    assert re.findall(r"//w:(\w+) +PASSED", out) == ["passes"]
    for name, parts in SAID.items():
        log = " ".join((ws.path / f"bazel-testlogs/w/{name}/test.log").read_text().split())
        assert [part for part in parts if part not in log] == [], log
