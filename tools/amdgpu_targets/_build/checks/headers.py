"""Checks that every header was declared. Bazel rebuilds nothing when another one changes."""

from __future__ import annotations

import os
import re
from collections.abc import Container, Iterator
from functools import cache

from ..clang import HIP_WRAPPER, read_depfile, run_clang
from ..findings import Finding
from ..requests import Unit

# Not this clang's prefix alone: a cached compile may come from the same clang at another place.
_CLANGS_OWN = re.compile(r"/(.*/)?lib(64)?/clang/\d+/(include|share)/")


def _outside(paths: list[str], declared: Container[str]) -> list[str]:
    """The files that are not among `declared`, and not in a folder that is."""

    @cache
    def is_covered(path: str) -> bool:
        folder, last = os.path.split(path)
        return path in declared or (bool(last) and is_covered(folder))

    return [path for path in paths if not is_covered(path)]


def _toolchain_folders(unit: Unit) -> list[str]:
    """Where clang looks for headers before the user has added anything."""
    # HIP's forced header changes no folder, and would take most of the time.
    start = [os.devnull if word == HIP_WRAPPER else word for word in unit.trusted]
    done = run_clang([*start, "-x", unit.language, "-E", "-v", "-o", os.devnull, "-"])
    lines = os.fsdecode(done.stderr)
    listed = lines.partition("search starts here:")[2].partition("End of search list")[0]
    # A folder is missing from this action's sandbox if none of its files is an input.
    folders = re.findall(r"^ (\S.*)$", listed, re.MULTILINE)
    folders += re.findall(r'^ignoring nonexistent directory "(.*)"$', lines, re.MULTILINE)
    return [os.path.normpath(folder) for folder in folders]


class Declared:
    """What Bazel knows compiles to read, and the folders of the toolchains' own headers."""

    def __init__(self, sets: list[list[str]]) -> None:
        self._sets = [frozenset(paths) for paths in sets]
        self._folders: set[str] = set()
        self._asked: set[tuple[str, ...]] = set()

    def lacks(self, units: list[Unit], paths: list[str]) -> list[str]:
        paths = [path for path in map(os.path.normpath, paths) if not _CLANGS_OWN.match(path)]
        paths = _outside(paths, self._folders | {unit.source for unit in units})
        for index in {index for unit in units for index in unit.declared}:
            paths = _outside(paths, self._sets[index])
        # Starting clang costs as much as all other checks of a small library, so it is asked last.
        if paths and (command := (*units[0].trusted, units[0].language)) not in self._asked:
            self._asked.add(command)
            self._folders.update(_toolchain_folders(units[0]))
            paths = _outside(paths, self._folders)
        return paths


def check(units: list[tuple[str, Unit]], declared: Declared) -> Iterator[Finding]:
    """Each unit comes with what it is for. GPUs that share a front end share a depfile."""
    readers: dict[str, list[tuple[str, Unit]]] = {}
    for where, unit in units:
        if unit.depfile:
            readers.setdefault(unit.depfile, []).append((where, unit))
    for depfile, sharing in readers.items():
        if paths := declared.lacks([unit for _, unit in sharing], read_depfile(depfile)):
            for where, unit in sharing:
                yield Finding(
                    where,
                    f"undeclared inclusion: {unit.source} reads {', '.join(paths)}, so an edit "
                    "there would rebuild nothing. List each in the `hdrs` of this library or of "
                    "a dep",
                )
