"""Checks that every header was declared. Bazel rebuilds nothing when another one changes."""

from __future__ import annotations

import os
import re
from collections.abc import Container, Iterator
from functools import cache

from .findings import Finding
from .units import Unit, read_depfile

# Not this clang's prefix alone: a cached compile may come from the same clang at another place.
_CLANGS_OWN = re.compile(r"/(.*/)?lib(64)?/clang/\d+/include/")


def _outside(paths: list[str], declared: Container[str]) -> list[str]:
    """The files that are not among `declared`, and not in a folder that is."""

    @cache
    def is_covered(path: str) -> bool:
        folder, last = os.path.split(path)
        return path in declared or (bool(last) and is_covered(folder))

    return [path for path in paths if not is_covered(path)]


def undeclared(unit: Unit, paths: list[str]) -> list[str]:
    paths = [path for path in paths if not _CLANGS_OWN.match(path)]
    for declared in unit.declared:
        paths = _outside(paths, declared)
    # Starting clang costs as much as all other checks of a small library, so it is asked last.
    return _outside(paths, unit.toolchain_folders()) if paths else []


def check(where: str, unit: Unit, depfile: str) -> Iterator[Finding]:
    if paths := undeclared(unit, read_depfile(depfile)):
        yield Finding(
            where,
            f"undeclared inclusion: {unit.source} reads {', '.join(paths)}, so an edit there "
            "would rebuild nothing. List each in the `hdrs` of this library or of a dep",
        )
