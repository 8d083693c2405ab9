"""Gives a library back the device code that was split off it into kpack files."""

import glob
import os
import re
from collections.abc import Callable, Iterator, Sequence

from .contents import Contents
from .entry import Entry, Group
from .kpack import GPU_IN_PATH

# Wheels install into one folder, where a library of one finds a kpack file of another.
UNPACKED = "/(unpacked)"


class Packs:
    """The kpack files that were read, by place. `read` reads one on disk that was not named."""

    def __init__(self, files: Sequence[Contents], read: Callable[[str], list[Contents]]) -> None:
        self._by_place = {file.place: file for file in files if file.pack is not None}
        self._used: set[str] = set()
        self._read = read

    def _named_by(self, library: Contents, path: str) -> Iterator[tuple[Contents, str | None]]:
        """Each file that fits a path, with the GPU in its name."""
        place = os.path.normpath(os.path.join(os.path.dirname(library.place), path))
        before, gpu, after = place.partition(GPU_IN_PATH)
        if not library.place.startswith(UNPACKED):
            for found in sorted(
                glob.glob(glob.escape(before) + "*" * bool(gpu) + glob.escape(after))
            ):
                if found not in self._by_place and os.path.isfile(found):
                    for file in self._read(found)[:1]:
                        self._by_place[found] = file
        pattern = re.compile(re.escape(before) + "(gfx[^/]*)" * bool(gpu) + re.escape(after))
        for place, file in self._by_place.items():
            if fits := pattern.fullmatch(place):
                self._used.add(file.place)
                yield file, fits[1].partition(":")[0] if gpu else None

    def joined(self, library: Contents) -> Contents:
        """A file with the bundles that it would load from kpack files, if it is split."""
        if not (reference := library.reference):
            return library
        bundles: dict[int, list[Entry]] = {number: [] for number in reference.bundles}
        # By target ID, the bundles in the first file that has code for it.
        first: dict[str, set[int]] = {}
        for path in reference.paths:
            for file, gpu in self._named_by(library, path):
                if file.problem:
                    return library._replace(problem=f"{file.path}: {file.problem}")
                held: dict[str, set[int]] = {}
                for (name, number), entries in (file.pack or {}).items():
                    # A file with a GPU in its name is opened for no other GPU.
                    for entry in (e for e in entries if gpu in (None, e.serves.partition(":")[0])):
                        numbers = held.setdefault(entry.serves, set())
                        if name == reference.name and (number in bundles or not reference.bundles):
                            bundles.setdefault(number, []).append(entry)
                            numbers.add(number)
                first = held | first
        groups = [
            Group(bundles[number], gaps=tuple(t for t in first if number not in first[t]))
            for number in sorted(bundles)
        ]
        return library._replace(groups=groups)

    def is_taken(self, file: Contents) -> bool:
        """Whether it is a kpack file that a library has been joined with."""
        return file.pack is not None and file.place in self._used
