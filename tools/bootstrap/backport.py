"""Makes shared libraries ask for no symbol version that is newer than Debian 12's.

Such a symbol then binds to its older version, or to backport.cc. No code changes. patchelf can
clear a symbol's version, but leaves the library's demand for it, which the loader still checks.
Runs in the environment that has pyelftools.
"""

from __future__ import annotations

import re
import struct
import sys
from collections.abc import Iterator
from typing import Any

from elftools.elf.elffile import ELFFile
from elftools.elf.hash import ELFHashTable

NEWEST = {"GLIBC": (2, 36), "GLIBCXX": (3, 4, 30), "CXXABI": (1, 3, 13)}
UNVERSIONED = 1


def _is_too_new(version: str) -> bool:
    match = re.fullmatch(rf"({'|'.join(NEWEST)})_([\d.]+)", version)
    return match is not None and tuple(map(int, match[2].split("."))) > NEWEST[match[1]]


def _demands(section: Any) -> Iterator[tuple[Any, Any, int]]:
    """Yields each library that is needed, each version of it, and that entry's file offset."""
    start = section["sh_offset"]
    for library, versions in section.iter_versions():
        offset = start + library["vn_aux"]
        for version in versions:
            yield library, version, offset
            offset += version["vna_next"]
        start += library["vn_next"]


def backport(path: str) -> None:
    with open(path, "r+b") as file:
        elf = ELFFile(file)
        lifted = set()
        for library, version, offset in list(_demands(elf.get_section_by_name(".gnu.version_r"))):
            if _is_too_new(version.name):
                index = version["vna_other"]
                lifted.add(index)
                # Every library defines a version that is named as the library is.
                name_hash = ELFHashTable.elf_hash(library.name)
                file.seek(offset)
                file.write(struct.pack("<IHHI", name_hash, 0, index, library["vn_file"]))
        table: Any = elf.get_section_by_name(".gnu.version")
        indices = [UNVERSIONED if i in lifted else i for i in memoryview(table.data()).cast("H")]
        file.seek(table["sh_offset"])
        file.write(struct.pack(f"<{len(indices)}H", *indices))


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        backport(argument)
