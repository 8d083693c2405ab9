"""Unpacks BuildBox, the remote executor of the tests, from Debian."""

from __future__ import annotations

from pathlib import Path

import debian

PROGRAMS = ["buildbox-casd", "buildbox-run-hosttools"]


def install(mirror: str, folder: Path, patchelf: Path) -> None:
    with debian.Apt(mirror, ["sid"], folder) as apt:
        apt.get("install", "buildbox")
    debian.unpack(folder.glob("*.deb"), folder)
    debian.use_own_libraries([folder / "usr/bin" / name for name in PROGRAMS], folder, patchelf)
