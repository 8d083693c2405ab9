"""With `rdc`, a program holds the last device link, whatever links its host code."""

import os
from pathlib import Path

import pytest

from tests.integration.workspace import families
from tests.support import run, tool

LLVM = Path(os.environ.get("AMDGPU_LLVM_PATH", ""))
LINKS = [f"{linker}_{mode}" for linker in ("bfd", "gold", "lld") for mode in ("static", "dynamic")]
DEFAULT, OVERRIDE = 0x7DEFA0, 0x7C0570
HIP = "#include <hip/hip_runtime.h>\n"
DEVICE = "__attribute__((device))"
SOURCES = {
    "lib.hip": f"""{HIP}
        __device__ __attribute__((weak)) int hook() {{ return {DEFAULT}; }}
        namespace {{ __device__ int größe = 1; __constant__ int c = 1; }}
        static __global__ void k(int* out) {{ out[0] = hook(); out[1] = größe + c; }}
        int launch() {{
          void* p;
          hipFuncAttributes attributes;
          return hipGetSymbolAddress(&p, größe) || hipGetSymbolAddress(&p, c) ||
                 hipFuncGetAttributes(&attributes, (const void*)k);
        }}""",
    "custom.hip": f"{DEVICE} int hook() {{ return {OVERRIDE}; }}",
    "side.hip": f"{DEVICE} int side = 1;",
    "mail.hip": f"{HIP}__device__ int rank = 3;\n__device__ int my_rank() {{ return rank; }}\n"
    "int mail_init() { void* p; return hipGetSymbolAddress(&p, rank); }",
    "app.hip": f"{HIP}__device__ int my_rank();\nint mail_init();\n"
    "__global__ void k(int* out) { *out = my_rank(); }\n"
    "#ifdef ARCHIVE\nint main() { return mail_init(); }\n#else\nint main() {}\n#endif",
    "main.cc": "int launch();\nint main() { return launch(); }",
}
BUILD = f"""
load("@amdgpu_targets//amdgpu:defs.bzl", "amdgpu_load_test")
load("@amdgpu_targets//amdgpu:hip.bzl", "hip_binary", "hip_library")
load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_import", "cc_library", "cc_shared_library")

hip_library(name = "lib", srcs = ["lib.hip"], rdc = True)
hip_library(name = "custom", srcs = ["custom.hip"], deps = [":lib"], rdc = True)
cc_library(name = "between", deps = [":custom"])
[
    cc_binary(name = name, srcs = ["main.cc"], deps = [":lib", ":between"],
        linkopts = ["-B{LLVM}/bin", "-fuse-ld=" + name.partition("_")[0]],
        features = ["-supports_start_end_lib"] if "bfd" in name else [],
        linkstatic = name.endswith("static"))
    for name in {LINKS}
]
cc_shared_library(name = "shared", deps = [":lib", ":custom"])
hip_library(name = "for_mi300", deps = [":lib"], rdc = True, families = ["gfx942"])
cc_binary(name = "mi300", srcs = ["main.cc"], deps = [":for_mi300"])
hip_library(name = "side", srcs = ["side.hip"], deps = [":lib"], rdc = True)
hip_library(name = "both", deps = [":side", ":custom"], rdc = True)
cc_binary(name = "diamond", srcs = ["main.cc"], deps = [":both"])

cc_import(name = "mail", static_library = "libmail.a")
hip_binary(name = "archive", srcs = ["app.hip"], deps = [":mail"],
    local_defines = ["ARCHIVE"], rdc = True)
hip_binary(name = "bitcode", srcs = ["app.hip", "mail.bc"], rdc = True)
hip_binary(name = "other_gpu", deps = [":mail"], rdc = True,
    families = ["gfx942"], tags = ["manual"])
[
    amdgpu_load_test(name = name + "_test", library = name,
        gpus = ["gfx942" if name == "mi300" else "gfx1100"])
    for name in ["archive", "bitcode", "diamond", "gold_dynamic", "mi300"]
]
"""


@pytest.fixture(scope="module")
def built(server):
    ws = server.reset()
    for name, text in {"BUILD.bazel": BUILD, **SOURCES}.items():
        ws.write(f"rdc/{name}", text)
    clang = [tool("clang-22"), "--no-default-config", "--sysroot=/", f"--rocm-path={LLVM}", "-O3"]
    clang += [f"--rocm-device-lib-path={LLVM}/lib/amdgcn/bitcode", "--hip-version=6.4.0"]
    clang += ["-D__AMDGCN_WAVEFRONT_SIZE=32", "--offload-arch=gfx1100", "-fgpu-rdc", "-fPIC", "-c"]
    here = {"cwd": ws.path / "rdc"}
    run(*clang, "mail.hip", "-o", "mail.o", env={"PATH": f"{LLVM}/bin:/usr/bin"}, **here)
    run("ar", "rcs", "libmail.a", "mail.o", **here)
    run(*clang, "--offload-device-only", "-emit-llvm", "mail.hip", "-o", "mail.bc", **here)
    out = ws.bazel("test", "//rdc:all", families("gfx1100"))
    return ws, out


def held(built, program):
    return (built[0].path / "bazel-bin/rdc" / program).read_bytes()


@pytest.mark.parametrize("program", [*LINKS, "diamond", "libshared.so"])
def test_the_program_holds_only_the_override(built, program):
    data = held(built, program)
    assert data.count(b"amdhsa.kernels") == 1
    assert [value.to_bytes(4, "little") in data for value in (OVERRIDE, DEFAULT)] == [True, False]


def test_the_last_link_chooses_the_gpus(built):
    data = held(built, "mi300")
    assert (b"amdhsa--gfx942" in data, b"amdhsa--gfx1100" in data) == (True, False)


def test_each_program_loads(built):
    assert "5 tests pass" in built[1]


@pytest.mark.parametrize("program", ["archive", "diamond"])
def test_host_code_finds_its_names_on_the_simulated_driver(built, program):
    under = "--run_under=@amdgpu_targets//amdgpu/run:simulated gfx1100"
    assert "simulated" in built[0].bazel("run", f"//rdc:{program}", families("gfx1100"), under)


def test_an_archive_for_other_gpus_is_named(built):
    out = built[0].error("//rdc:other_gpu", families("gfx1100"))
    assert "rdc/libmail.a has device code for gfx1100, and none for gfx942" in out
