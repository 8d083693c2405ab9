"""Which of ROCm's libraries a program or library is linked with, and whether a ROCm has them."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from .._formats import coff, elf
from .._formats.region import Region
from .._table.rocm import Release, library_numbers, numbers_known_to

HIP = "amdhip64"
_SYMBOL_VERSION = re.compile(rb"\0hip_([0-9]{1,3})\.([0-9]{1,3})(?=\0)")


class Soname(NamedTuple):
    library: str
    """As `-l` spells it."""
    number: int | None


@cache
def _spellings() -> dict[str, str]:
    return {library.lower(): library for library in library_numbers()}


@cache
def _file_name() -> re.Pattern[str]:
    """auditwheel adds a hash to the name of a library that it copies into a wheel."""
    linux = r"(?:-[0-9a-f]{1,16})?\.so(?:\.([0-9]{1,3}))?[.0-9]{0,30}"
    windows = r"(?:_([0-9]{1,3}))?\.dll"
    return re.compile(rf"(?:lib|(?=.*dll))({'|'.join(_spellings())})(?:{linux}|{windows})")


def rocm_library(file_name: str) -> Soname | None:
    """Which of ROCm's libraries has a file of that name, if any."""
    if not (found := _file_name().fullmatch(file_name.lower())):
        return None
    number = found[2] or found[3]
    # Of the DLLs, only HIP's has the number that it has on Linux.
    is_numbered = number and (found[2] or found[1] == HIP)
    return Soname(_spellings()[found[1]], int(number) if is_numbered else None)


class Need(NamedTuple):
    name: str
    soname: Soname
    since: str | None = None
    """Of HIP's library, the newest version, such as `6.2`, among the symbols that it takes."""

    @property
    def releases(self) -> str | None:
        """Which releases have a library of that name, in words."""
        firsts = library_numbers()[self.soname.library]
        if self.soname.number not in firsts or len(firsts) == 1:
            return None
        first, *later = [firsts[number] for number in firsts if number >= self.soname.number]
        if not later:
            return f"ROCm {first} or newer"
        major = int(first.partition(".")[0])
        return f"ROCm {major}" if later[0] == f"{major + 1}.0" else f"before ROCm {later[0]}"

    def _other_number_in(self, rocm: Release) -> int | None:
        """The number that a release is known to have in place of this one."""
        library, number = self.soname
        firsts = library_numbers()[library]
        had = [known for known, first in firsts.items() if not rocm.is_before(first)]
        if number is None or not had or number == had[-1]:
            return None
        is_known = library == HIP or number <= max(firsts) or rocm.is_at_most(numbers_known_to())
        return had[-1] if is_known else None

    def why_not_in(self, rocm: Release) -> str | None:
        if (has := self._other_number_in(rocm)) is not None:
            return (
                f"it needs {self.name}, and ROCm {rocm.name} has version {has} of that library; "
                f"link it with ROCm {rocm.name}, or ship the library with it"
            )
        if self.since and rocm.is_before(self.since):
            return f"it needs functions that {self.name} has only since HIP {self.since}"
        return None


def _needs(names: Iterable[str]) -> list[Need]:
    return [Need(name, soname) for name in names if (soname := rocm_library(name))]


def needs_of_elf(binary: elf.Elf) -> list[Need]:
    if not (needs := _needs(binary.needed_libraries())):
        return []
    versions = {(int(m[1]), int(m[2])) for m in _SYMBOL_VERSION.finditer(binary.dynamic_strings())}
    since = "{}.{}".format(*max(versions)) if versions else None
    return [need._replace(since=since) if need.soname.library == HIP else need for need in needs]


def needs_of_coff(file: Region) -> list[Need]:
    return _needs(coff.imported_libraries(file))
