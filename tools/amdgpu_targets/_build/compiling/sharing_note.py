"""Says why a target's options or compiler cost it the savings. It reads no source."""

from __future__ import annotations

import sys
from collections.abc import Iterator

from ..requests import Group, SharingNote
from .known_options import against_twins
from .plain_steps import ask_driver

_CONTRACTION = "-ffp-contract=fast"


def _notes(group: Group) -> Iterator[str]:
    for steps, *_ in ask_driver(group)[0]:
        unknown = steps.unknown_options
        if blocking := against_twins(unknown):
            yield (
                f"clang runs with {' '.join(blocking)}, so each GPU is compiled by itself, and "
                "again after any edit. To share the work, remove the option that gives this, or "
                "put -Xarch_host before it if kernels do not need it"
            )
        elif unknown:
            fix = "remove the option that gives this"
            if unknown == [_CONTRACTION]:
                fix = "put -ffp-contract=fast-honor-pragmas last in `copts`"
            implied = ", which fast math implies" if _CONTRACTION in unknown else ""
            yield (
                f"clang runs with {' '.join(unknown)}{implied}, so only twins share work, and any "
                f"edit compiles the kernels again. To share the rest, {fix}"
            )


def run(request: SharingNote) -> int:
    notes = [request.unaudited] if request.unaudited else []
    notes += [note for group in request.groups for note in _notes(group)]
    if notes:
        print(f"note: {request.label}: {'; '.join(dict.fromkeys(notes))}", file=sys.stderr)
    with open(request.output, "wb"):
        return 0
