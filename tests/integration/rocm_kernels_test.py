"""ROCm's own kernel files follow the selection.

rocBLAS is Debian's, and runs in the real HIP on the simulated driver. hipBLASLt, MIOpen and rocFFT
are stand-ins, which look for a file where the real ones' sources say that they do.
"""

import re
import shutil
import subprocess

import pytest

from amdgpu_targets._simulator.machine import simulate
from tests.integration import amd_layouts
from tests.integration.workspace import families, installed
from tests.loading.simulated import facts
from tests.support import run

FINDER = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
const char reference[] = "REFERENCE";
int NAME_finds(const char* file) {
  Dl_info self;
  char path[8192];
  dladdr(NAME_finds, &self);
  snprintf(path, sizeof path, "%s/FOLDER/%s", dirname(HOME), file);
  return access(path, R_OK) == 0;
}
"""
AS_LOADED, BEHIND_LINKS = "strdup(self.dli_fname)", "realpath(self.dli_fname, 0)"
# Each one's soname, how it finds itself, its folder, and its files.
STAND_INS = {
    "hipblaslt": (
        "libhipblaslt.so.1",
        AS_LOADED,
        "hipblaslt/library",
        "hipblasltTransform.hsaco gfx1100/TensileLibrary_lazy_gfx1100.dat.zlib "
        "gfx1200/TensileLibrary_lazy_gfx1200.dat.zlib",
    ),
    "miopen": (
        "libMIOpen.so.1",
        BEHIND_LINKS,
        "../share/miopen/db",
        "gfx110060.db.txt gfx1030_36.db.txt gfx90878.HIP.fdb.txt no:label.txt",
    ),
    "rocfft": (
        "librocfft.so.0",
        BEHIND_LINKS,
        "../.kpack",
        "fft_lib_gfx1100.kpack fft_lib_gfx90a:xnack-.kpack rand_lib_gfx1100.kpack",
    ),
}
MULTIPLY = """
#include <hip/hip_runtime_api.h>
#include <rocblas/rocblas.h>
int multiply(void) {
  rocblas_handle handle;
  rocblas_operation plain = rocblas_operation_none;
  float *a, one = 1;
  return rocblas_create_handle(&handle) || hipMalloc((void**)&a, 3 * 64 * sizeof *a) ||
         rocblas_sgemm(handle, plain, plain, 8, 8, 8, &one, a, 8, a + 64, 8, &one, a + 128, 8);
}
"""
OTHERS = """
int hipblaslt_finds(const char*), miopen_finds(const char*), rocfft_finds(const char*);
int main(void) {
  return !hipblaslt_finds("gfx1100/TensileLibrary_lazy_gfx1100.dat.zlib") |
         !miopen_finds("gfx110060.db.txt") << 1 | !rocfft_finds("fft_lib_gfx1100.kpack") << 2;
}
"""
BUILD = """
load("@amdgpu_targets//amdgpu:defs.bzl", "amdgpu_load_test")
load("@amdgpu_targets//amdgpu:hip.bzl", "hip_binary", "hip_library", "rocm_library")
load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_shared_library", "cc_test")

HIP = "@amdgpu_targets//amdgpu/hip:"
cc_library(name = "multiply", srcs = ["multiply.c"], deps = [HIP + "rocblas"])
cc_binary(name = "app", srcs = ["main.c"], deps = [":multiply"])
cc_test(name = "app_test", srcs = ["main.c"], deps = [":multiply"])
cc_shared_library(name = "shared", deps = [":multiply"])
cc_binary(name = "with_shared", srcs = ["main.c"], dynamic_deps = [":shared"],
          data = [HIP + "rocblas"])
hip_library(name = "kernels", srcs = ["k.hip"], deps = [":multiply"], alwayslink = True)
hip_binary(name = "own", srcs = ["main.c"], deps = [":kernels"], families = ["gfx1030"])
amdgpu_load_test(name = "own_loads", library = ":own", gpus = ["gfx1030"])
NAMES = ["hipblaslt", "miopen", "rocfft"]
cc_binary(name = "others", srcs = ["others.c"], deps = [HIP + name for name in NAMES])
[cc_binary(name = name, srcs = ["empty.c"], deps = [HIP + name]) for name in NAMES]
rocm_library(name = "some", header = "rocblas/rocblas.h", libraries = ["rocblas"], partial = True)
cc_binary(name = "partial", srcs = ["empty.c"], deps = [":some"])
"""
FROM_LABELS = """
load("@amdgpu_targets//amdgpu:toolchain.bzl", "amdgpu_toolchain")
amdgpu_toolchain(
    name = "own",
    clang = "lib/llvm/bin/clang-22",
    lld = "lib/llvm/bin/lld",
    llvm_version = 22,
    hip_headers = glob(["include/hip/**"]),
    rocm_headers = glob(["include/**"]),
    rocm_libraries = glob(["lib/*.so*", "lib/rocm_sysdeps/lib/*", "lib/llvm/lib/libLLVM*"]),
    rocm_kernels = glob(["lib/hipblaslt/**", "share/miopen/db/gfx*", ".kpack/*gfx1100*"]),
)
"""
GFX1100 = families("gfx1100")
NO_RPATH = "--@amdgpu_targets//:rocm_rpath=false"


def add_stand_ins(top):
    for name, (soname, home, folder, files) in STAND_INS.items():
        reference = "../.kpack/fft_lib_@GFXARCH@.kpack" * (name == "rocfft")
        words = {"NAME": name, "HOME": home, "FOLDER": folder, "REFERENCE": reference}
        source = re.sub("|".join(words), lambda found, words=words: words[found[0]], FINDER)
        amd_layouts.library(top / "lib" / soname, source)
        (top / "include" / name).mkdir()
        (top / "include" / name / f"{name}.h").touch()
        for path in (top / "lib" / folder / file for file in files.split()):
            path.resolve().parent.mkdir(parents=True, exist_ok=True)
            path.touch()


@pytest.fixture(scope="module")
def rocm(tmp_path_factory, llvm):
    top = tmp_path_factory.mktemp("rocblas") / "rocm"
    amd_layouts.add_llvm(llvm, top / "lib/llvm")
    amd_layouts.add_runtime(llvm, installed("rocm-newest"), top)
    for folder in ("include", "lib"):
        shutil.copytree(installed("rocblas") / folder, top / folder, True, dirs_exist_ok=True)
    add_stand_ins(top)
    # As AMD's does.
    run(llvm / "bin/patchelf", "--add-needed", "libhipblaslt.so.1", top / "lib/librocblas.so")
    yield top
    shutil.rmtree(top.parent)


@pytest.fixture(scope="module")
def pin(rocm):
    return f'amdgpu.rocm(version = "7.99.0", {amd_layouts.tarball(rocm, rocm.with_suffix(".tar"))})'


@pytest.fixture
def blas(ws):
    ws.write("blas/BUILD.bazel", BUILD)
    ws.write("blas/multiply.c", MULTIPLY)
    ws.write("blas/main.c", "int multiply(void); int main(void) { return multiply(); }")
    ws.write("blas/others.c", OTHERS)
    ws.write("blas/empty.c", "int main(void) {}")
    ws.write("blas/k.hip", "#include <hip/hip_runtime.h>\n__global__ void idle() {}")
    return ws


@pytest.fixture
def pinned(blas, pin):
    blas.module(pin)
    return blas


def runner(ws, *flags):
    """Returns a function that runs a program on a simulated GPU."""
    (driver,) = ws.outputs(
        "@amdgpu_targets//amdgpu/simulator:libamdgpu_simulator.so", *flags
    ).iterdir()

    def run_on(gpu, program):
        with simulate(facts(gpu), driver) as env:
            return subprocess.run([program], env=env, capture_output=True, text=True)

    return run_on


def shipped(ws, name, folder):
    """Its runfiles as real files, as a remote worker or a package has them."""
    run("cp", "-rLl", ws.path / f"bazel-bin/blas/{name}.runfiles", folder / name)
    return folder / name / "_main/blas" / name


def gpu_files(program):
    files = (path for path in program.parents[2].rglob("*gfx*") if path.is_file())
    return {path.name for path in files}


def gpus_of(program):
    return {re.search(r"gfx[0-9a-f]{3,4}", name)[0] for name in gpu_files(program)}


def test_the_runfiles_hold_the_selected_gpus_files_and_no_others(pinned, tmp_path):
    run_on = runner(pinned, GFX1100)
    simulated = "--run_under=@amdgpu_targets//amdgpu/run:simulated gfx1100"
    programs = ["app", "with_shared", "others"]
    targets = [f"//blas:{name}" for name in [*programs, "own", "app_test"]]
    assert "warning: the toolchain's" not in pinned.bazel("test", *targets, GFX1100, simulated)
    copies = {name: shipped(pinned, name, tmp_path) for name in [*programs, "own"]}
    for name in programs:
        for program in (pinned.path / "bazel-bin/blas" / name, copies[name]):
            done = run_on("gfx1100", program)
            assert done.returncode == 0, done
        assert gpus_of(copies[name]) == {"gfx1100"}

    assert "rocBLAS error: Cannot read" in run_on("gfx1030", copies["app"]).stderr
    assert (gpus_of(copies["own"]), run_on("gfx1030", copies["own"]).returncode) == ({"gfx1030"}, 0)
    assert gpu_files(copies["others"]) == {
        "TensileLibrary_lazy_gfx1100.dat.zlib",
        "gfx110060.db.txt",
        "fft_lib_gfx1100.kpack",
    }
    assert list(copies["app"].parents[1].rglob("hipblasltTransform.hsaco"))
    assert "1 test passes" in pinned.bazel("test", "//blas:own_loads", GFX1100)


def test_gnu_ld_links_it_and_a_file_may_have_a_colon(pinned, tmp_path):
    flags = "--linkopt=-fuse-ld=bfd", "--features=-supports_start_end_lib"
    pinned.bazel("build", "//blas:rocfft", "//blas:partial", families("gfx90a"), *flags)
    run(pinned.path / "bazel-bin/blas/partial")
    assert gpu_files(shipped(pinned, "rocfft", tmp_path)) == {"fft_lib_gfx90a:xnack-.kpack"}


def assert_gaps_are_named(ws, gpu):
    """Bazel prints a warning once, so each caller names another GPU."""
    targets = [f"//blas:{name}" for name in ("app", "hipblaslt", "miopen", "rocfft", "partial")]
    out = ws.error(*targets, families(f"gfx1030,{gpu}"), "--keep_going")
    said = dict(re.findall(r"(?m)^(\w+: the toolchain's \w+) has no kernel files for (.*)", out))
    assert sorted(said) == [
        *(f"error: the toolchain's {name}" for name in ("hipBLASLt", "rocBLAS", "rocFFT")),
        "warning: the toolchain's MIOpen",
    ]
    lt, blas, fft, miopen = (said[key] for key in sorted(said))
    assert blas.startswith(f"{gpu}, so a call to it fails there. It has them for gfx1030, gfx1100")
    assert f'amdgpu.rocm(version = "7.14.0", variant = "{gpu}") is for {gpu}.' in blas
    assert "No pinned variant is known to have them for gfx1030." in lt
    assert 'variant = "gfx103X-all") is for gfx1030.' in fft
    assert miopen.startswith(f"{gpu}, so it compiles")
    assert "succeeded for only 2 of 5" in out


def test_a_pinned_rocm_that_lacks_a_gpu_says_so(pinned):
    assert_gaps_are_named(pinned, "gfx1150")
    warning = "warning: the toolchain's rocBLAS has no kernel files for "
    out = pinned.bazel("build", "//blas:app", families("all"))
    assert (warning in out, 'variant = "multiarch"' in out) == (True, True)
    assert "files for gfx1151, so" in pinned.error("//blas:app", families("all,gfx1151"))
    assert warning in pinned.bazel("build", "//blas:app", families("gfx1151"), NO_RPATH)
    off = "--@amdgpu_targets//:checks=off"
    assert warning not in pinned.bazel("build", "//blas:app", families("gfx1151"), off)


def test_an_installed_rocm_says_so_where_rocblas_and_check_do(blas, rocm, cli):
    blas.module(f'amdgpu.local(rocm_path = "{rocm}")')
    assert_gaps_are_named(blas, "gfx1151")
    run_on = runner(blas, GFX1100)
    blas.bazel("build", "//blas:app", GFX1100)
    # Debian's library itself has code for gfx1151, but the bootstrap kept none of its files.
    verdicts = cli("check", installed("rocblas") / "lib", "--gpus", "gfx1030,gfx1151").lines
    for gpu, verdict, works in zip(["gfx1030", "gfx1151"], verdicts, [True, False], strict=False):
        assert (run_on(gpu, blas.path / "bazel-bin/blas/app").returncode == 0) == works
        assert (verdict.split()[:2] == [gpu, "yes"]) == works


def test_a_toolchain_from_labels_takes_the_files_too(blas, rocm, tmp_path):
    run("cp", "-al", rocm, blas.path / "own")
    (blas.path / "own/lib/libhipblaslt.so").symlink_to("libhipblaslt.so.1")
    blas.write("own/BUILD.bazel", FROM_LABELS)
    blas.module('register_toolchains("//own")')
    blas.bazel("build", "//blas:others", GFX1100)
    run(blas.path / "bazel-bin/blas/others")
    copy = shipped(blas, "others", tmp_path)
    assert (run(copy), gpus_of(copy)) == ("", {"gfx1100"})
