"""Unpacks an LLVM that conda-forge lacks from Debian, and makes it run on its own glibc."""

from __future__ import annotations

import subprocess
import tempfile
from pathlib import Path

import debian

# What tests look up -> its major release. None is the newest that Debian has, whichever that is.
TOOLS = {"llvm-23": 23, "llvm-newest": None}
# The link, in the folder, to what holds bin/clang.
PREFIX = "prefix"


def _newest(mirror: str, suites: list[str]) -> int:
    # Of each release, one small package shows that it is there.
    with tempfile.TemporaryDirectory() as folder:
        debian.download(mirror, suites, Path(folder), ["download", "?name(^lld-[0-9]+$)"])
        names = [deb.name.partition("_")[0] for deb in Path(folder).glob("*.deb")]
    return max(int(name.removeprefix("lld-")) for name in names)


def install(mirror: str, version: int | None, folder: Path, patchelf: Path) -> None:
    # A release starts in experimental, and moves to sid.
    suites = ["sid"] if version else ["experimental", "sid"]
    version = version or _newest(mirror, suites)
    # The dependencies of the others include GCC and Python, which nothing here needs.
    with_libraries = ["install", f"lld-{version}", f"libclang-cpp{version}"]
    alone = [f"clang-{version}", f"clang-tools-{version}", f"libclang-common-{version}-dev"]
    debian.download(mirror, suites, folder, with_libraries, ["download", *alone])
    debian.unpack(folder.glob("*.deb"), folder)
    prefix = folder / f"usr/lib/llvm-{version}"
    (folder / PREFIX).symlink_to(prefix)

    lib = folder / "usr/lib/x86_64-linux-gnu"
    # Unlike a RUNPATH, an RPATH also finds the libraries of libraries.
    rpath = ["--force-rpath", "--set-rpath", f"{lib}:{prefix}/lib"]
    for name in ("clang", "lld", "clang-offload-bundler"):
        program = (prefix / "bin" / name).resolve()
        loader = ["--set-interpreter", f"{lib}/ld-linux-x86-64.so.2"]
        subprocess.run([patchelf, *loader, *rpath, program], check=True)
    for pattern in ("libLLVM.so.*", "libclang-cpp.so.*"):
        for library in {path.resolve() for path in folder.rglob(pattern)}:
            subprocess.run([patchelf, "--remove-rpath", library], check=True)
