"""Attributes whose effect shows only in a module of its own. tests/attributes has the others."""

import shutil

from tests.integration.workspace import LOAD
from tests.support import assert_built, run, tool


def write_library(ws, c, hip):
    ws.write("k/BUILD.bazel", f'{LOAD}\namdgpu_device_library(name = "k", srcs = ["k.c", "k.hip"])')
    ws.write("k/k.c", c)
    ws.write("k/k.hip", hip)


def test_rocm_path_supplies_the_headers_and_device_libraries(ws, tmp_path, llvm):
    shutil.copytree(llvm / "include/hip", tmp_path / "include/hip")
    shutil.copytree(llvm / "lib/amdgcn/bitcode", tmp_path / "amdgcn/bitcode")
    # The compiler has both parts beside it too, but without this header and this function.
    (tmp_path / "include/hip/marker.h").write_text("#define NAME from_its_headers\n")
    clang = [tool("clang-22"), "--target=amdgcn-amd-amdhsa", "-nogpulib", "-c", "-emit-llvm", "-xc"]
    source = "float __ocml_marker_f32(void) { return 1; }"
    run(*clang, "-O2", "-", "-o", tmp_path / "amdgcn/bitcode/ocml.bc", input=source)

    ws.module(f'amdgpu.local(path = "{llvm}", rocm_path = "{tmp_path}")')
    write_library(
        ws,
        c="float __ocml_marker_f32(void);\n"
        "__attribute__((amdgpu_kernel)) void from_its_ocml(float* p) { *p = __ocml_marker_f32(); }",
        hip='#include <hip/marker.h>\nextern "C" __global__ void NAME() {}',
    )
    assert_built(ws.outputs("//k:k.gfx90a"), "k", ["gfx90a"], ["from_its_headers", "from_its_ocml"])


def test_a_toolchains_hip_copts_reach_hip_alone(ws, llvm):
    ws.module('register_toolchains("//llvm:labelled")')
    ws.write("llvm/tool.sh", f'#!/bin/sh\nexec "{llvm}/bin/$(basename "$0")" "$@"\n')
    ws.write("llvm/forced.h", "#define FORCED from_a_location\n")
    shutil.copytree(llvm / "include/hip", ws.path / "llvm/include/hip")
    shutil.copytree(llvm / "lib/amdgcn/bitcode", ws.path / "llvm/bitcode")
    (cxx,) = llvm.glob("lib/gcc/*/*/include/c++")
    triple = cxx.parents[2].name
    host_headers = [
        f"--sysroot={llvm / triple}/sysroot",
        *(f"-stdlib++-isystem{folder}" for folder in (cxx, cxx / triple)),
    ]
    ws.write(
        "llvm/BUILD.bazel",
        f"""
load("@amdgpu_targets//amdgpu:toolchain.bzl", "amdgpu_toolchain")
[
    genrule(name = "make_" + tool, srcs = ["tool.sh"], outs = [tool], cmd = "cp $< $@")
    for tool in ["clang-22", "lld"]
]
amdgpu_toolchain(
    name = "labelled",
    clang = ":clang-22",
    lld = ":lld",
    llvm_version = 22,
    device_libs = glob(["bitcode/*.bc"]),
    hip_headers = glob(["include/hip/**"]) + ["forced.h"],
    copts = ["-DEVERYWHERE=from_copts"],
    hip_copts = {host_headers} + ["-DONLY_HIP=from_hip_copts", "-include", "$(location forced.h)"],
)
""",
    )
    write_library(
        ws,
        c="#ifndef ONLY_HIP\n__attribute__((amdgpu_kernel)) void EVERYWHERE(void) {}\n#endif",
        hip='extern "C" __global__ void ONLY_HIP() {}\nextern "C" __global__ void FORCED() {}',
    )
    kernels = ["from_copts", "from_hip_copts", "from_a_location"]
    assert_built(ws.outputs("//k:k.gfx90a"), "k", ["gfx90a"], kernels)


def test_target_compatible_with(ws):
    ws.write("only/k.c", "__attribute__((amdgpu_kernel)) void k(void) {}")
    ws.write(
        "only/BUILD.bazel",
        f"""{LOAD}
load("@amdgpu_targets//amdgpu:embed.bzl", "amdgpu_cc_embed")
constraint_setting(name = "site")
constraint_value(name = "lab", constraint_setting = ":site")
config_setting(name = "allowed", define_values = {{"allowed": "1"}})
ONLY = select({{":allowed": [], "//conditions:default": [":lab"]}})
amdgpu_library(name = "dep", srcs = ["k.c"], target_compatible_with = ONLY)
amdgpu_device_library(name = "by_dep", deps = [":dep"], families = ["gfx90a"])
amdgpu_device_library(
    name = "own", srcs = ["k.c"], families = ["gfx90a"], target_compatible_with = ONLY
)
amdgpu_device_library(name = "free", srcs = ["k.c"], families = ["gfx90a"])
amdgpu_cc_embed(name = "embed", library = ":free", target_compatible_with = ONLY)
""",
    )
    for name in ("own", "own.gfx90a", "own.manifest", "by_dep", "by_dep.gfx90a", "embed"):
        assert "didn't satisfy constraint //only:lab" in ws.error(f"//only:{name}"), name

    built = ws.path / "bazel-bin/only"
    ws.bazel("build", "//only:all")
    assert [path.name for path in built.glob("*.hsaco")] == ["free.gfx90a.hsaco"]
    ws.bazel("build", "//only:all", "--define=allowed=1")
    for library in ("own", "by_dep"):
        assert_built(built, library, ["gfx90a"], ["k"])
