"""HIP targets with large repositories' `cc` toolchains. remote_test.py runs one on BuildBox."""

import pytest
from elftools.elf.elffile import ELFFile

from tests.integration import cc_toolchains
from tests.integration.workspace import families

GPU = families("gfx1100")


@pytest.mark.parametrize("name", cc_toolchains.HERMETIC)
def test_a_hermetic_toolchain_gives_its_own_headers_but_not_its_clangs(ws, llvm, name):
    cc_toolchains.add_hermetic(ws, llvm)
    assert "PASSED" in ws.bazel("test", "//uses", GPU, f"--extra_toolchains=//cc:{name}")
    for depfile in ("uses.hip.d", "uses.hip.gfx1100.staged.d"):
        read = (ws.path / "bazel-bin/uses/_objs/uses.library/uses" / depfile).read_text().split()
        assert f"{cc_toolchains.LIBCXX}/complex" in read
        assert [path for path in read if path.endswith("cuda_wrappers/new")]
        assert [path for path in read if "lib/clang/18/" in path or path.startswith("/usr/")] == []


CROSS = """
load("@amdgpu_targets//amdgpu:hip.bzl", "hip_binary", "hip_library")
load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(name = "runtime", visibility = ["//visibility:public"])
hip_binary(name = "k.so", srcs = ["k.hip"], linkshared = True, rdc = True)
hip_library(name = "lacking", srcs = ["k.hip"], local_defines = ["HOST_ONLY"])
"""
KERNEL = """#include <hip/hip_runtime.h>
#include <complex>
#if !defined(HOST_ONLY) || !defined(__HIP_DEVICE_COMPILE__)
__global__ void square(std::complex<float>** z) { z[0] = new std::complex<float>(*z[1] * *z[1]); }
#endif
"""


@pytest.mark.parametrize("name", ["local", "aarch64"])
def test_the_host_half_is_for_the_platforms_cpu_and_is_checked(ws, name):
    cc_toolchains.add_cross(ws)
    ws.write("arm/BUILD.bazel", CROSS)
    ws.write("arm/k.hip", KERNEL)
    flags = [GPU, "--platforms=//cc:arm", f"--extra_toolchains=//cc:{name}"]
    out = ws.error("-k", "//arm:all", *flags, "--@amdgpu_targets//:hip_runtime=//arm:runtime")
    assert "error: //arm:lacking (gfx1100): host code uses the kernel square" in out
    assert out.count("ERROR: /") == 1, out
    with open(ws.path / "bazel-bin/arm/k.so", "rb") as file:
        linked = ELFFile(file)
        assert linked["e_machine"] == "EM_AARCH64"
        assert b"amdhsa--gfx1100" in linked.get_section_by_name(".hip_fatbin").data()
