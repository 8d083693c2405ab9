"""Unpacks Debian's rocBLAS for the newest ROCm, with the kernel files of a few GPUs."""

from __future__ import annotations

import re
import subprocess
import tempfile
from pathlib import Path

import debian
import rocm

GPUS = ["gfx1030", "gfx1100", "gfx1200"]


def _is_wanted(path: Path) -> bool:
    gpu = re.search(r"gfx[0-9a-f]+", path.name)
    return not gpu or gpu[0] in GPUS


def install(mirror: str, prefix: Path, llvm: Path, python: Path) -> None:
    """Fills include/ and lib/. The libraries run beside those of `rocm.install`."""
    with tempfile.TemporaryDirectory(dir=prefix) as name:
        scratch = Path(name)
        with debian.Apt(mirror, rocm.SUITES["newest"], scratch) as apt:
            package = "librocblas-dev"
            apt.get("download", package)
            for needed in (r"librocblas\d+", r"libroctx64-\d+"):
                for dependency in re.findall(needed, debian.field(scratch, package, "Depends")):
                    apt.get("download", package := dependency)
        debian.unpack(scratch.glob("*.deb"), scratch)
        (scratch / "usr/include").rename(prefix / "include")
        (scratch / "usr/lib/x86_64-linux-gnu").rename(prefix / "lib")
    for path in list(prefix.glob("lib/rocblas/**/*.*")):
        if not _is_wanted(path):
            path.unlink()

    files = {path.resolve() for path in prefix.glob("lib/*.so*")}
    subprocess.run([python / "bin/python", rocm.HERE / "backport.py", *files], check=True)
    run_path = ["--set-rpath", "$ORIGIN:$ORIGIN/rocm_sysdeps/lib"]  # as in AMD's packages
    subprocess.run([llvm / "bin/patchelf", *run_path, *files], check=True)
