"""Writes the assembly or the IR of a HIP source for each GPU, by compiling it again."""

from __future__ import annotations

from ..clang import run_or_fail
from ..requests import Listing


def run(request: Listing) -> int:
    for command in request.commands:
        run_or_fail(command)
    return 0
