"""What bazelw needs of the machine, checked before anything is downloaded."""

from __future__ import annotations

import importlib.util
import os
import platform
import re
import sys
from pathlib import Path

import pins

NO_DEBIAN = "bazelw: this is not Debian, so Bazel's modules come from its registry"
NEEDS_DEBIAN = "bazelw: .ci/run and the full test matrix need Debian, for its other ROCm and LLVM"


def hip_release(prefix: Path) -> str | None:
    """The release of the HIP that is installed in a prefix, such as 6.4."""
    header = prefix / "include/hip/hip_version.h"
    text = header.read_text() if header.is_file() else ""
    return ".".join(re.findall(r"define HIP_VERSION_M(?:AJ|IN)OR\s+(\d+)", text)) or None


def installed_rocm(is_debian: bool) -> Path | None:
    """The ROCm of this machine to use. On Debian, only $ROCM_PATH wins over Debian's own."""
    places = [os.environ.get("ROCM_PATH")] + ([] if is_debian else ["/opt/rocm"])
    return next((Path(p).absolute() for p in places if p and hip_release(Path(p))), None)


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


def missing() -> str | None:
    """Says what this machine lacks, and how to get it."""
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        return "the pinned tools are for x86-64 Linux; use Bazelisk and your own LLVM"
    library, version = platform.libc_ver()
    if library != "glibc" or _numbers(version) < _numbers(pins.GLIBC):
        return f"the pinned tools need glibc {pins.GLIBC} or later; use Bazelisk and your own LLVM"
    if sys.version_info < (3, 10):  # noqa: UP036, this runs on the machine's Python
        return f"python3 is {platform.python_version()}; put Python 3.10 or later first on PATH"
    if not importlib.util.find_spec("ensurepip"):
        return "python3 cannot make a virtual environment; install it: apt install python3-venv"
    return None
