"""Unpacks Debian's GCC for aarch64, which the tests cross-compile with."""

from __future__ import annotations

import platform
from pathlib import Path

import debian


def install(mirror: str, folder: Path) -> None:
    """It is of this machine's own release, so it runs on this machine's C library."""
    with debian.Apt(mirror, [platform.freedesktop_os_release()["VERSION_CODENAME"]], folder) as apt:
        apt.get("install", "g++-aarch64-linux-gnu")
    debian.unpack(folder.glob("*.deb"), folder)
    for deb in folder.glob("*.deb"):
        deb.unlink()
