"""Writes the assembly or the IR of each GPU's code object, by repeating the compile that made it."""

from __future__ import annotations

import sys
from typing import Any

from .hip_pieces import pieces_of
from .hip_units import members_of
from .units import run_clang


def run(request: dict[str, Any]) -> int:
    members = members_of(request)
    for piece in pieces_of(request):
        leader = members[piece.gpus[0]]
        is_shared = piece.code_object != leader.id
        options = [*leader.libraries(as_generic=is_shared), *request["options"], "-w", "-o", "-"]
        done = run_clang(leader.command(*options, as_generic=is_shared))
        if done.returncode:
            sys.stderr.buffer.write(done.stderr)
            return 1
        for gpu in piece.gpus:
            with open(request["outputs"][gpu], "wb") as file:
                file.write(done.stdout)
    return 0
