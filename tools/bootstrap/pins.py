"""What bazelw takes from conda-forge. After an edit, run lock.py."""

from __future__ import annotations

import json
from pathlib import Path

HERE = Path(__file__).resolve().parent
LOCK = HERE / "conda.lock"
RATTLER = "py-rattler==0.30.0"
BAZELISK = "@bazel/bazelisk@1.28.1"
# The oldest C library that the locked packages run on.
GLIBC = "2.28"

BAZEL = "bazel=" + (HERE.parents[1] / ".bazelversion").read_text().strip()
PYTHON = "python=3.11 pip"
HOST_COMPILER = "gxx=14 gcc=14 binutils"
LLVM_RELEASE = 22
LLVM = (
    "clang-22=22.1.0 lld=22.1.0 clang-tools=22.1.0 llvm-openmp=22.1.0 rocm-device-libs=6.4.3"
    " libstdcxx-devel_linux-64=14 sysroot_linux-64=2.28 patchelf=0.19.2"
)

# Group -> the name that tests look up -> its packages, and its file among them.
_LINTERS = "buildifier=8.5.1 shellcheck=0.11.0"
EXTRA_TOOLS = {
    "test": {
        "clang-19": ("clang-19=19.1.7 lld=19.1.7", "bin/clang-19"),
        "clang-23": ("clang-23=23.1.3", "bin/clang-23"),
        "cmake": ("cmake=4.4.4", "bin/cmake"),
        "cmake-3": ("cmake=3.23.3", "bin/cmake"),
        "libamd_comgr.so": ("rocm-comgr=6.3.3", "lib/libamd_comgr.so"),
    },
    "ci": {
        "bazel-8": ("bazel=8.7.0", "bin/bazel-real"),
        "bazel-9": ("bazel=9.0.0", "bin/bazel-real"),
        "buildifier": (_LINTERS, "bin/buildifier"),
        "ccache": ("ccache=4", "bin/ccache"),
        "clang-18": ("clang-18=18.1.8 libcxx=18.1.8 libcxx-devel=18.1.8", "bin/clang-18"),
        "nvcc": ("cuda-nvcc-impl=12.6", "bin/nvcc"),
        "python-3.9": ("python=3.9", "bin/python3.9"),
        "shellcheck": (_LINTERS, "bin/shellcheck"),
    },
}

# Dependencies that conda-forge lacks in the same version. Only Java rules use these.
UNAVAILABLE = {"bazel=8.7.0": ("ijar", "singlejar")}


def environments() -> list[str]:
    """Each set of packages that gets a folder of its own."""
    extra = [specs for group in EXTRA_TOOLS.values() for specs, _ in group.values()]
    return sorted({BAZEL, PYTHON, HOST_COMPILER, LLVM, *extra})


def locked(specs: str) -> dict[str, str]:
    """The files of a set of packages, such as `linux-64/lld-22.1.0-h0_0.conda`, with SHA-256s."""
    lock: dict[str, dict[str, str]] = json.loads(LOCK.read_text())
    if specs not in lock:
        raise SystemExit(f"bazelw: {LOCK.name} lacks '{specs}'. Run: python3 {HERE}/lock.py")
    return lock[specs]
