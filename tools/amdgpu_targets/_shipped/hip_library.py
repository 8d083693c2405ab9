"""Which of HIP's libraries a program or library is linked with, and whether a ROCm has it."""

import re
from typing import NamedTuple

from .._formats import coff, elf
from .._formats.region import Region
from .._table.rocm import Release, hip_libraries

# auditwheel adds a hash to the name of a library that it copies into a wheel.
HIP_LIBRARY = re.compile(
    r"libamdhip64(?:-[0-9a-f]{1,16})?\.so(?:\.([0-9]{1,3}))?[.0-9]{0,30}"
    r"|amdhip64(?:_([0-9]{1,3}))?\.dll",
    re.IGNORECASE | re.ASCII,
)
_SYMBOL_VERSION = re.compile(rb"\0hip_([0-9]{1,3})\.([0-9]{1,3})(?=\0)")


class Need(NamedTuple):
    library: str
    since: str | None = None
    """The newest version, such as `6.2`, among the symbols that it takes from the library."""

    @property
    def _number(self) -> int | None:
        found = HIP_LIBRARY.fullmatch(self.library)
        return int(found[found.lastindex]) if found and found.lastindex else None

    @property
    def releases(self) -> str | None:
        """Which releases have a library of that name, in words."""
        firsts = hip_libraries()
        if self._number not in firsts:
            return None
        first = firsts[self._number]
        is_newest = self._number == max(firsts)
        return f"ROCm {first} or newer" if is_newest else f"ROCm {first.partition('.')[0]}"

    def why_not_in(self, rocm: Release) -> str | None:
        has = max(number for number, first in hip_libraries().items() if not rocm.is_before(first))
        if self._number not in (None, has):
            return (
                f"it needs {self.library}, and ROCm {rocm.name} has version {has} of that library; "
                f"link it with ROCm {rocm.name}, or ship the library with it"
            )
        if self.since and rocm.is_before(self.since):
            return f"it needs functions that {self.library} has only since HIP {self.since}"
        return None


def needs_of_elf(binary: elf.Elf) -> list[Need]:
    if not (names := list(filter(HIP_LIBRARY.fullmatch, binary.needed_libraries()))):
        return []
    versions = {(int(m[1]), int(m[2])) for m in _SYMBOL_VERSION.finditer(binary.dynamic_strings())}
    return [Need(name, "{}.{}".format(*max(versions)) if versions else None) for name in names]


def needs_of_coff(file: Region) -> list[Need]:
    return [Need(name) for name in coff.imported_libraries(file) if HIP_LIBRARY.fullmatch(name)]
