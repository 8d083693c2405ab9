"""The sections of a Windows program, DLL or object file, as Microsoft's "PE Format" has them."""

from __future__ import annotations

import struct
from bisect import bisect_left
from collections.abc import Iterator

from .._errors import TargetError
from .elf import MAX_SECTIONS
from .region import Region, truncated

MAGIC = b"MZ"
_MACHINES = (b"\x64\x86", b"\x64\xaa")  # x86-64, ARM64
# An object with more than 65,279 sections starts otherwise, and then has this class.
_BIG_OBJECT = bytes.fromhex("c7a1bad1eebaa94baf20faf66aa4dcb8")
_SECTION = struct.Struct("<8sI4xII16x")
_LONGEST_NAME = 256
_MOST_IMPORTS = 4096


def _header_offset(file: Region) -> int | None:
    head = file.peek(0, 64)
    if head.startswith(MAGIC):
        offset = int.from_bytes(head[60:], "little")
        return offset + 4 if file.peek(offset, 4) == b"PE\0\0" else None
    # An object has no magic number, but it has a machine, sections and no optional header.
    is_plain = head.startswith(_MACHINES) and any(head[2:4]) and head[16:18] == b"\0\0"
    return 0 if is_plain or head[12:28] == _BIG_OBJECT else None


def is_coff(file: Region) -> bool:
    return _header_offset(file) is not None


def ends_before_its_header(file: Region) -> bool:
    """Whether it starts as a program or DLL does, and is too short to tell that it is one."""
    head = file.peek(0, 64)
    return head.startswith(MAGIC) and file.size < max(64, int.from_bytes(head[60:], "little") + 4)


def sections(file: Region) -> Iterator[tuple[str, int, int]]:
    """The name, offset and size of each. In a program or DLL, names are cut to 8 characters."""
    start = _header_offset(file) or 0
    if file.peek(12, 16) == _BIG_OBJECT:
        count, symbols, rows = struct.unpack("<III", file.read(44, 12, "a COFF header"))
        table, strings = 56, symbols + rows * 20
    else:
        header = file.read(start, 20, "a COFF header")
        count, symbols, rows, optional = struct.unpack("<2xH4xIIH2x", header)
        table, strings = start + 20 + optional, symbols + rows * 18
    if count > MAX_SECTIONS:
        raise TargetError(f"it states {count} COFF sections; the limit is {MAX_SECTIONS}")

    data = file.read(table, count * _SECTION.size, "the COFF section table")
    for name, loaded_size, size, offset in _SECTION.iter_unpack(data):
        name = name.rstrip(b"\0")
        if name.startswith(b"/") and name[1:].isdigit():
            name = file.peek(strings + int(name[1:]), _LONGEST_NAME).partition(b"\0")[0]
        if offset and offset + size > file.size:
            raise truncated("a COFF section")
        yield name.decode(errors="replace"), offset, min(size, loaded_size or size)


def imported_libraries(file: Region) -> Iterator[str]:
    """The DLLs without which a 64-bit program or DLL does not start."""
    start = _header_offset(file)
    if not start or file.peek(start + 20, 2) != b"\x0b\x02":
        return
    header = file.read(start, 144, "a PE header")
    count, optional, imports = struct.unpack("<2xH12xH122xI", header)
    table = file.read(start + 20 + optional, count * _SECTION.size, "the COFF section table")
    places = sorted(struct.iter_unpack("<12xIII16x", table))

    def at(address: int, size: int) -> bytes:
        after = bisect_left(places, (address + 1,))
        first, length, offset = places[after - 1] if after else (0, 0, 0)
        return file.peek(offset + address - first, size) if address < first + length else b""

    rows = at(imports, 20 * _MOST_IMPORTS)
    for (name,) in struct.iter_unpack("<12xI4x", rows[: len(rows) - len(rows) % 20]):
        if not name:
            return
        yield at(name, _LONGEST_NAME).partition(b"\0")[0].decode(errors="replace")
