"""Unpacks the headers of the ROCm libraries that converted CUDA sources are tested against."""

from __future__ import annotations

from pathlib import Path

import debian
import rocm

LIBRARIES = ["hipblas", "hipblas-common", "hipcub", "hiprand", "rccl", "rocrand"]


def install(mirror: str, folder: Path) -> None:
    with debian.Apt(mirror, rocm.SUITES["toolchain"], folder) as apt:
        apt.get("download", *(f"lib{name}-dev" for name in LIBRARIES))
    debian.unpack(folder.glob("*.deb"), folder)
