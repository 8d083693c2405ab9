"""Writes a shared library that defines some symbols, for a test that has no linker.

A Python extension opens only where something defines the interpreter's symbols.
"""

from __future__ import annotations

import struct
from collections.abc import Sequence

_ET_DYN, _EM_X86_64 = 3, 62
_PT_LOAD, _PT_DYNAMIC, _PT_GNU_STACK, _READ_WRITE = 1, 2, 0x6474E551, 6
_DT_HASH, _DT_STRTAB, _DT_SYMTAB, _DT_STRSZ, _DT_SYMENT = 4, 5, 6, 10, 11
_GLOBAL = 1 << 4
_HEADER, _SEGMENT, _SYMBOL, _DYNAMIC = 64, 56, 24, 6 * 16
_ZEROS = 4096


def library_defining(symbols: Sequence[str]) -> bytes:
    """Each symbol is the address of the same zeros, so a call to one crashes."""
    names, offsets = bytearray(1), []
    for symbol in symbols:
        offsets.append(len(names))
        names += symbol.encode(errors="surrogateescape") + b"\0"
    # One bucket, whose chain runs from the last symbol to the first.
    count = len(symbols)
    hashes = struct.pack(f"<{count + 4}I", 1, count + 1, count, 0, *range(count))

    dynamic_at = _HEADER + 3 * _SEGMENT
    symbols_at = dynamic_at + _DYNAMIC
    hashes_at = symbols_at + (count + 1) * _SYMBOL
    names_at = hashes_at + len(hashes)
    size = names_at + len(names)
    zeros_at = size + -size % 64

    def segment(kind: int, start: int, stored: int, loaded: int, alignment: int) -> bytes:
        return struct.pack("<II6Q", kind, _READ_WRITE, *[start] * 3, stored, loaded, alignment)

    tags = {_DT_HASH: hashes_at, _DT_STRTAB: names_at, _DT_SYMTAB: symbols_at}
    tags |= {_DT_STRSZ: len(names), _DT_SYMENT: _SYMBOL, 0: 0}
    return b"".join(
        [
            b"\x7fELF\x02\x01\x01".ljust(16, b"\0"),
            struct.pack("<HHI8xQ12x3H6x", _ET_DYN, _EM_X86_64, 1, _HEADER, _HEADER, _SEGMENT, 3),
            segment(_PT_LOAD, 0, size, zeros_at + _ZEROS, 4096),
            segment(_PT_DYNAMIC, dynamic_at, _DYNAMIC, _DYNAMIC, 8),
            segment(_PT_GNU_STACK, 0, 0, 0, 16),
            *(struct.pack("<QQ", *tag) for tag in tags.items()),
            bytes(_SYMBOL),
            *(struct.pack("<IBxHQ8x", offset, _GLOBAL, 1, zeros_at) for offset in offsets),
            hashes,
            names,
        ]
    )
