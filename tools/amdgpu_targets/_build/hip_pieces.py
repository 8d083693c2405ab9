"""The code objects of one bundle, whether a GPU's own action made them or a shared one."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from .._formats import elf


class Piece(NamedTuple):
    file: str
    depfile: str | None
    code_object: str
    gpus: list[str]

    def link_errors(self) -> str | None:
        """A device link that needs another library leaves its errors in place of the file."""
        with open(self.file, "rb") as file:
            start = file.read(len(elf.MAGIC))
            return None if start == elf.MAGIC else (start + file.read()).decode(errors="replace")


def pieces_of(request: dict[str, Any]) -> list[Piece]:
    """In the order of the request's `gpus`."""
    pieces = [Piece(o["file"], o["depfile"], o["id"], [o["id"]]) for o in request["own"]]
    for folder in request["shared"]:
        with open(f"{folder}/index.json") as file:
            for stem, fields in json.load(file).items():
                pieces.append(Piece(f"{folder}/{stem}.hsaco", f"{folder}/{stem}.d", **fields))
    return sorted(pieces, key=lambda piece: request["gpus"].index(piece.gpus[0]))
