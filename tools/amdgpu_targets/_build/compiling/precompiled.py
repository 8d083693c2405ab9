"""A folder of precompiled headers, each for one GPU or for the host."""

from __future__ import annotations

import hashlib
import json
import os
from typing import NamedTuple

HOST = "host"


class Header(NamedTuple):
    file: str
    gpus: list[str]
    """Those for which it has the same text."""
    steers_late_warnings: bool
    folders: list[str]
    names: list[str]
    fingerprint: str


def path_in(folder: str, member: str, extension: str) -> str:
    return f"{folder}/{member.replace(':', '-')}.{extension}"


def fingerprint(folders: list[str], names: list[str]) -> str:
    """Stands for the machine's headers, which Bazel does not track, and clang only by their size.

    Each name is looked for in each folder, since a new file may hide the one that was read.
    """
    digest = hashlib.sha256()
    for path in sorted({os.path.join(folder, name) for folder in folders for name in names}):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                digest.update(os.fsencode(path) + b"\0" + file.read())
    return digest.hexdigest()


def save(folder: str, member: str, header: Header) -> None:
    with open(path_in(folder, member, "json"), "w") as file:
        json.dump(header, file)


def find(folder: str | None, member: str) -> Header | None:
    """The header for a GPU or the host, if there is one and the machine's headers still fit it."""
    if not folder or not os.path.exists(path_in(folder, member, "json")):
        return None
    with open(path_in(folder, member, "json")) as file:
        header = Header(*json.load(file))
    return header if fingerprint(header.folders, header.names) == header.fingerprint else None
