"""Lays out Debian's build of the ROCm runtime as /opt/rocm is laid out, so that it runs here.

Debian's newer suites are built for a newer C and C++ library than a stable system has. They use
only a few new symbols: `backport.cc` supplies those, and `backport.py` lifts the demand for them.
"""

from __future__ import annotations

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import debian
import pins

HERE = Path(__file__).resolve().parent
# What an installed ROCm depends on, besides its packages.
FILES = ["rocm.py", "backport.py", "backport.cc"]

# Debian's suites, of which the last is preferred. They keep no old versions, so each gives the
# ROCm that it has today. A package that has been dropped from testing is still in sid.
SUITES = {"toolchain": ["sid", debian.SUITE], "newest": ["sid", "experimental"]}
HIPIFY = "hipify-perl"
# Package -> its folder under include/.
HEADERS = {"libamdhip64-dev": "hip", "libhsa-runtime-dev": "hsa", "librocprim-dev": "rocprim"}
LIBRARIES = ["libamdhip64.so", "libhsa-runtime64.so", "libamd_comgr.so"]
# A process has one of each, and it is the machine's.
SYSTEM = ("ld-linux", "libc.so", "libm.so", "libgcc_s.so", "libstdc++.so")
BACKPORT = "librocm_backport.so"


def download(mirror: str, suites: list[str], folder: Path) -> None:
    with debian.Apt(mirror, suites, folder) as apt:
        apt.get("download", *HEADERS, HIPIFY)
        needs = debian.field(folder, "libamdhip64-dev", "Depends")
        apt.get("install", *re.findall(r"libamdhip64-\d+", needs))
        # The toolchain has conda-forge's device libraries, and cannot read a later LLVM's.
        readable = [n for n in apt.numbers("rocm-device-libs-") if n <= pins.LLVM_RELEASE]
        if readable and f"rocm-device-libs={release(folder)}." not in pins.LLVM:
            apt.get("download", f"rocm-device-libs-{readable[-1]}")


def release(packages: Path) -> str:
    """The ROCm release of what `download` took, such as 6.4."""
    version = debian.field(packages, "libamdhip64-dev", "Version").rpartition(":")[2]
    return ".".join(re.findall(r"\d+", version)[:2])


def install(packages: Path, prefix: Path, llvm: Path, python: Path) -> None:
    """Fills bin/, include/ and lib/ of a prefix. `llvm` and `python` are the tools' prefixes."""
    patchelf = llvm / "bin/patchelf"
    lib = prefix / "lib"
    # Apart from lib/, so that a program which links HIP does not get Debian's zlib for its own.
    private = lib / "rocm_sysdeps"
    private.mkdir(parents=True)
    with tempfile.TemporaryDirectory(dir=prefix) as scratch:
        debian.unpack(packages.glob("*.deb"), Path(scratch))
        for name in HEADERS.values():
            itself = shutil.ignore_patterns(name)  # hsa/hsa is a link to its own folder
            headers = Path(scratch, "usr/include", name)
            shutil.copytree(headers, prefix / "include" / name, ignore=itself)
        (prefix / "bin").mkdir(exist_ok=True)
        Path(scratch, "usr/bin", HIPIFY).rename(prefix / "bin" / HIPIFY)
        for bitcode in Path(scratch).glob("usr/lib/llvm-*/lib/clang/*/amdgcn"):
            bitcode.rename(prefix / "amdgcn")
        source = Path(scratch, "usr/lib/x86_64-linux-gnu")
        sonames = {min(_names(source, f"{name}.*"), key=len): name for name in LIBRARIES}
        files = [
            (source / soname).resolve().rename((lib if soname in sonames else private) / soname)
            for soname in _with_dependencies(list(sonames), source, patchelf)
        ]
    for soname, name in sonames.items():
        (lib / name).symlink_to(soname)

    _build_backport(llvm, private / BACKPORT)
    _run(python / "bin/python", HERE / "backport.py", *files)
    for file in files:
        _run(patchelf, "--add-needed", BACKPORT, file)
        # Not $ORIGIN, which would be the folder of the link that Bazel makes to a library.
        _run(patchelf, "--set-rpath", f"{private}:{lib}", file)

    # HIP opens comgr late, and under AddressSanitizer that call does not search HIP's run path.
    hip, comgr = ((lib / name).resolve() for name in ("libamdhip64.so", "libamd_comgr.so"))
    _run(patchelf, "--add-needed", comgr.name, hip)


def _names(folder: Path, pattern: str) -> list[str]:
    return [path.name for path in folder.glob(pattern)]


def _build_backport(llvm: Path, output: Path) -> None:
    """Compiles against conda's headers, whose glibc is old and whose libstdc++ is new."""
    triple = "x86_64-conda-linux-gnu"
    (cxx,) = llvm.glob(f"lib/gcc/{triple}/*/include/c++")
    headers = [f"--sysroot={llvm / triple}/sysroot", f"-I{cxx}", f"-I{cxx / triple}"]
    link = ["-shared", "-fuse-ld=lld", "-nostdlib", f"-Wl,-soname,{output.name}", "-o", str(output)]
    _run(llvm / "bin/clang++-22", "-O2", "-fPIC", *headers, *link, HERE / "backport.cc")
    _run(llvm / "bin/patchelf", "--add-needed", "libstdc++.so.6", output)


def _with_dependencies(sonames: list[str], folder: Path, patchelf: Path) -> list[str]:
    found = list(sonames)
    for soname in found:  # which grows
        for needed in _run(patchelf, "--print-needed", folder / soname).split():
            if needed not in found and not needed.startswith(SYSTEM):
                found.append(needed)
    return found


def _run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
