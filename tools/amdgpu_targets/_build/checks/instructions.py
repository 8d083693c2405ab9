"""Checks a generic for instructions that are wrong on a GPU that it lists.

A runtime loads the generic on that GPU whenever the GPU's own code object is not there.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..._formats.code_object import CodeObject
from ..._formats.instructions import first_words, stretches
from ..findings import Finding, exact_line, some
from ..requests import Hazard, UnfoldedGpu


def _holders(built: CodeObject, encodings: dict[str, Any]) -> set[str]:
    rows = [(row["mask"], row["first"], row["last"]) for row in encodings["affected"]]
    return {
        name or "a function without a symbol"
        for name, data in stretches(built)
        if any(
            first <= word & mask <= last
            for word in first_words(data, encodings["lengths"])
            for mask, first, last in rows
        )
    }


def check(
    generic: str, built: CodeObject, gpu: UnfoldedGpu, is_prebuilt: bool
) -> Iterator[Finding]:
    """Warns if the generic holds an instruction that is wrong on one GPU."""
    name, encodings = gpu.name, gpu.encodings
    harmless = set(encodings["harmless_with"] if encodings else ())
    modes = [mode for mode in gpu.modes if harmless.isdisjoint(mode.split(":"))]
    if not modes:
        return
    if not encodings:
        found = "its code may be affected"
    elif holders := _holders(built, encodings):
        found = f"there is {encodings['what']} in {some(holders)}"
    else:
        return
    wanted = ", ".join(modes) if gpu.has_own else name
    fix = f"Add a file for {wanted}, and select it" if is_prebuilt else f"Select {wanted} too"
    yield Finding(
        generic,
        f"a runtime also loads this generic on {wanted}, which has no code object of its own "
        f"here, and {found}. That can give wrong results: {gpu.reason}. {fix}",
        is_error=False,
    )


def check_hazard(
    generic: str, built: CodeObject, hazard: Hazard, is_prebuilt: bool
) -> Iterator[Finding]:
    """Refuses a fold that the plan made, and warns of one that only a runtime would make."""
    if not hazard.gpus or not (holders := _holders(built, hazard.encodings)):
        return
    is_error = bool(hazard.folded) and not is_prebuilt
    gpus = hazard.folded if is_error else hazard.gpus
    fix = exact_line(gpus)
    if not is_error:
        fix = "Add a file for each, and select it" if is_prebuilt else f"{fix}, and select them"
    yield Finding(
        generic,
        f"there is {hazard.encodings['what']} in {some(holders)}, which can give wrong results on "
        f"{', '.join(gpus)}: {hazard.encodings['reason']}. {fix}",
        is_error,
    )
