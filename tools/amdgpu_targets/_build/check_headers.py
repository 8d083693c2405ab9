"""Checks that every header was declared. Bazel rebuilds nothing when another one changes."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from .findings import Finding
from .units import Unit, read_depfile


def _is_covered(path: str, declared: set[str]) -> bool:
    """Whether a file, or a folder that holds it, is among `declared`."""
    while path not in declared:
        path, last = os.path.split(path)
        if not last:
            return False
    return True


def check(
    where: str, unit: Unit, depfile: str, toolchain_files: Iterable[str] = ()
) -> Iterator[Finding]:
    declared = {unit.source, *unit.headers, *toolchain_files}
    others = [path for path in read_depfile(depfile) if not _is_covered(path, declared)]
    toolchain = set(unit.toolchain_folders()) if others else set()
    if undeclared := [path for path in others if not _is_covered(path, toolchain)]:
        yield Finding(
            where,
            f"undeclared inclusion: {unit.source} reads {', '.join(undeclared)}, so an edit there "
            "would rebuild nothing. List each in the `hdrs` of this library or of a dep",
        )
