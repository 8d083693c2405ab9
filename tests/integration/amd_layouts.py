"""Stand-ins for AMD's packages: bazelw's LLVM and ROCm, with AMD's folders, run paths and links.

The layouts were read from the sources of ROCm/TheRock. No file that AMD built is here.
"""

import hashlib
import shutil
import zipfile
from pathlib import Path

from tests.support import run

RUN_PATH = "$ORIGIN:$ORIGIN/rocm_sysdeps/lib"
# As the real one, it looks for its kernels beside the path by which it was loaded.
ROCBLAS = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
int lt(void);
int rocblas_answer(void) {
  Dl_info self;
  dladdr(rocblas_answer, &self);
  int home = open(dirname(strdup(self.dli_fname)), O_PATH);
  return openat(home, "rocblas/library/TensileLibrary_lazy_gfx1100.dat", O_RDONLY) < 0 ? 0 : lt();
}
"""
LAUNCHER = r"""
#include <stdio.h>
#include <string.h>
#include <unistd.h>
int main(int argc, char** argv) {
  char path[4096] = "";
  if (readlink("/proc/self/exe", path, 4000) < 0) return 1;
  strcpy(strrchr(path, '/') + 1, PROGRAM);
  execv(path, argv);
  perror(path);
  return 1;
}
"""


def _copy(source, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        return shutil.copytree(source, path)
    return shutil.copy(source, path)


def library(path, source, *needs):
    options = ["-shared", "-fPIC", f"-Wl,-soname,{path.name},-rpath,{RUN_PATH},--no-as-needed"]
    run("gcc", "-xc", "-", "-xnone", *options, *needs, "-o", path, input=source)


def add_llvm(llvm, home):
    for name in ("clang-22", "lld", "clang-offload-bundler"):
        _copy(llvm / "bin" / name, home / "bin" / name)
    (home / "bin/clang").symlink_to("clang-22")
    (home / "bin/ld.lld").symlink_to("lld")
    for word in run("ldd", llvm / "bin/clang-22").split():
        if word.startswith(str(llvm)):
            _copy(Path(word), home / "lib" / Path(word).name)
    (builtins,) = llvm.glob("lib/clang/22/lib/*/libclang_rt.builtins*")
    for path in (llvm / "lib/clang/22/include", builtins):
        _copy(path, home / path.relative_to(llvm))
    _copy(llvm / "lib/amdgcn", home / "amdgcn")


def add_runtime(llvm, rocm, top):
    lib, patchelf = top / "lib", llvm / "bin/patchelf"
    _copy(rocm / "include/hip", top / "include/hip")
    for file in (rocm / "lib/rocm_sysdeps").iterdir():
        folder = "llvm/lib" if file.name.startswith("libLLVM") else "rocm_sysdeps/lib"
        run_path = "$ORIGIN/../../rocm_sysdeps/lib"
        run(patchelf, "--set-rpath", run_path, _copy(file, lib / folder / file.name))
    library(lib / "librocm_kpack.so.0", "int kpack;")
    comgr = (rocm / "lib/libamd_comgr.so").resolve().name  # which AMD's HIP opens late
    for name, more, needs in (
        ("libamdhip64.so", "", ["--replace-needed", comgr, "librocm_kpack.so.0"]),
        ("libhsa-runtime64.so", "", []),
        ("libamd_comgr.so", ":$ORIGIN/llvm/lib", []),
    ):
        soname = (rocm / "lib" / name).resolve().name
        file = _copy(rocm / "lib" / name, lib / f"{soname}.1.0")
        run(patchelf, "--set-rpath", RUN_PATH + more, file)
        if needs:
            run(patchelf, *needs, file)
        (lib / soname).symlink_to(file.name)
        (lib / name).symlink_to(soname)


def _add_blas(top):
    """One library that needs another, as rocBLAS needs hipBLASLt."""
    lib = top / "lib"
    library(lib / "libhipblaslt.so.1", "int lt(void) { return 42; }")
    library(lib / "librocblas.so.5", ROCBLAS, lib / "libhipblaslt.so.1")
    (lib / "rocblas/library").mkdir(parents=True)
    (lib / "rocblas/library/TensileLibrary_lazy_gfx1100.dat").touch()
    (top / "include/rocblas").mkdir()
    (top / "include/rocblas/rocblas.h").write_text('extern "C" int rocblas_answer();')


def make_tree(llvm, top):
    """What TheRock's tarball holds, and /opt/rocm."""
    add_llvm(llvm, top / "lib/llvm")
    add_runtime(llvm, llvm, top)
    _add_blas(top)
    (top / "llvm").symlink_to("lib/llvm")
    (top / "amdgcn").symlink_to("lib/llvm/amdgcn")


def make_wheel_tree(tree, top):
    """A wheel has no links: a library has only its soname, and a launcher starts a program."""
    for path in tree.rglob("*"):
        if path.is_dir():
            continue
        new = top / path.relative_to(tree)
        new.parent.mkdir(parents=True, exist_ok=True)
        if path.is_symlink() and path.parent.name == "bin":
            run("gcc", "-xc", "-", f'-DPROGRAM="{path.readlink()}"', "-o", new, input=LAUNCHER)
        elif not (path.parent == tree / "lib" and path.name.endswith((".so", ".1.0"))):
            new.hardlink_to(path.resolve())


def pinned(path):
    """The arguments of a tag that downloads a file."""
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return f'urls = ["{path.as_uri()}"], sha256 = "{digest}"'


def tarball(folder, path):
    run("tar", "-cf", path, "-C", folder, ".")
    return pinned(path)


def wheel(folder, path):
    with zipfile.ZipFile(path, "w") as archive:
        for file in sorted(folder.rglob("*")):
            archive.write(file, file.relative_to(folder.parent))
    return pinned(path)


PROGRAM = """
#include <hip/hip_runtime.h>
#include <rocblas/rocblas.h>
__device__ int twice(int);
__global__ void fill(int* out) { *out = twice(threadIdx.x); }
int main() { return rocblas_answer() != 42 || !hipGetErrorName(hipErrorNoDevice); }
"""
TWICE = "#include <hip/hip_runtime.h>\n__device__ int twice(int x) { return 2 * x; }\n"
BUILD = """
load("@amdgpu_targets//amdgpu:defs.bzl", "amdgpu_load_test")
load("@amdgpu_targets//amdgpu:hip.bzl", "hip_binary", "hip_test")

DEPS = ["@amdgpu_targets//amdgpu/hip:rocblas"]
hip_binary(name = "app", srcs = ["whole.hip"], deps = DEPS)
hip_test(name = "small_test", srcs = ["whole.hip"], deps = DEPS, compress = True)
hip_test(name = "rdc_test", srcs = ["main.hip", "twice.hip"], deps = DEPS, rdc = True)
amdgpu_load_test(name = "app_loads", library = ":app", gpus = ["gfx1100"])
amdgpu_load_test(name = "rdc_loads", library = ":rdc_test", gpus = ["gfx1100"], testonly = True)
amdgpu_load_test(name = "kernels_load", library = "//:kernels", gpus = ["gfx1100"])
"""


def write_programs(ws):
    """The package //app: a program with and without `rdc`, and load tests."""
    ws.write("app/BUILD.bazel", BUILD)
    ws.write("app/main.hip", PROGRAM)
    ws.write("app/twice.hip", TWICE)
    ws.write("app/whole.hip", TWICE + PROGRAM)
