"""Unpacks Debian's LLVM 23, since conda-forge has no lld 23, and makes it run on its own glibc."""

from __future__ import annotations

import subprocess
from pathlib import Path

import debian

VERSION = 23
PREFIX = f"usr/lib/llvm-{VERSION}"


def install(mirror: str, folder: Path, patchelf: Path) -> None:
    # The dependencies of the others include GCC and Python, which nothing here needs.
    with_libraries = ["install", f"lld-{VERSION}", f"libclang-cpp{VERSION}"]
    alone = [f"clang-{VERSION}", f"clang-tools-{VERSION}", f"libclang-common-{VERSION}-dev"]
    debian.download(mirror, ["sid"], folder, with_libraries, ["download", *alone])
    debian.unpack(folder.glob("*.deb"), folder)

    lib = folder / "usr/lib/x86_64-linux-gnu"
    # Unlike a RUNPATH, an RPATH also finds the libraries of libraries.
    rpath = ["--force-rpath", "--set-rpath", f"{lib}:{folder / PREFIX}/lib"]
    for name in ("clang", "lld", "clang-offload-bundler"):
        program = (folder / PREFIX / "bin" / name).resolve()
        loader = ["--set-interpreter", f"{lib}/ld-linux-x86-64.so.2"]
        subprocess.run([patchelf, *loader, *rpath, program], check=True)
    for pattern in ("libLLVM.so.*", "libclang-cpp.so.*"):
        for library in {path.resolve() for path in folder.rglob(pattern)}:
            subprocess.run([patchelf, "--remove-rpath", library], check=True)
