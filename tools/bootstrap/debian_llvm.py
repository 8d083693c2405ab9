"""Unpacks an LLVM that conda-forge lacks from Debian, and makes it run on its own glibc."""

from __future__ import annotations

import subprocess
from pathlib import Path

import debian

# What tests look up -> its major release. None is the newest that Debian has, whichever that is.
TOOLS = {"llvm-23": 23, "llvm-newest": None}
# The link, in the folder, to what holds bin/clang.
PREFIX = "prefix"


def install(mirror: str, version: int | None, folder: Path, patchelf: Path) -> None:
    # A release starts in experimental, and moves to sid.
    suites = ["sid"] if version else ["experimental", "sid"]
    with debian.Apt(mirror, suites, folder) as apt:
        version = version or apt.numbers("lld-")[-1]
        apt.get("install", f"lld-{version}", f"libclang-cpp{version}")
        # The dependencies of these include GCC and Python, which nothing here needs.
        alone = [f"clang-{version}", f"clang-tools-{version}", f"libclang-common-{version}-dev"]
        apt.get("download", *alone)
    debian.unpack(folder.glob("*.deb"), folder)
    prefix = folder / f"usr/lib/llvm-{version}"
    (folder / PREFIX).symlink_to(prefix)

    programs = [prefix / "bin" / name for name in ("clang", "lld", "clang-offload-bundler")]
    debian.use_own_libraries(programs, folder, patchelf, prefix / "lib")
    for pattern in ("libLLVM.so.*", "libclang-cpp.so.*"):
        for library in {path.resolve() for path in folder.rglob(pattern)}:
            subprocess.run([patchelf, "--remove-rpath", library], check=True)
