"""Each ROCm serves an ordinary program, built with the machine's compiler."""

import os

import pytest

from tests.loading.releases import RELEASES, rocm
from tests.support import run, tool

PROGRAM = r"""
#include <hip/hip_runtime_api.h>
#include <hsa/hsa.h>
#include <stdio.h>
int main(void) {
  const char* text;
  hsa_status_string(HSA_STATUS_ERROR_INVALID_ISA, &text);
  printf("%d\n%s\n%s\n", HIP_VERSION_MAJOR, hipGetErrorName(hipErrorNoDevice), text);
}
"""


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("compiler", ["gcc", "g++"])
def test_a_program_links_and_starts(release, compiler, tmp_path):
    lib = rocm(release) / "lib"
    (tmp_path / "main.c").write_text(PROGRAM)
    options = ["-D__HIP_PLATFORM_AMD__", f"-I{rocm(release)}/include", f"-L{lib}"]
    libraries = ["-lamdhip64", "-lhsa-runtime64", f"-Wl,-rpath,{lib}"]
    run(compiler, *options, "main.c", *libraries, "-o", "main", cwd=tmp_path)
    major, hip, hsa = run(tmp_path / "main").splitlines()
    assert (major, hip) == (release.partition(".")[0], "hipErrorNoDevice")
    assert hsa.startswith("HSA_STATUS_ERROR_INVALID_ISA")


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("library", ["libamdhip64.so", "libamd_comgr.so"])
def test_every_symbol_resolves_with_the_machines_cxx_library(release, library):
    """Fails when Debian's build takes up a new symbol: add it to tools/bootstrap/backport.cc."""
    machine = run(tool("g++"), "-print-file-name=libstdc++.so.6").strip()
    report = run(
        "ldd", "-r", rocm(release) / "lib" / library, env=os.environ | {"LD_PRELOAD": machine}
    )
    assert "libstdc++" in report
    assert not [line for line in report.splitlines() if "undefined" in line or "not found" in line]
