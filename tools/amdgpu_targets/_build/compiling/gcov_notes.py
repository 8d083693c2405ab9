"""Rewrites the .gcno file of a host half for the gcov of the `cc` toolchain.

Clang writes GCC 11's format. GCC 12 counts lengths in bytes, does not pad strings, and has one more
word in the header. amdgpu/private/templates/gcov_counts.c writes the counts to match.

`bazel coverage` runs one gcov on all files. GCC 12's finds no function in clang's own notes, and
`llvm-cov gcov` 22 refuses GCC 12's.
"""

from __future__ import annotations

import io
import re
import struct
from pathlib import Path

from ..requests import GcovNotes

_GCC_VERSION = re.compile(rb"gcov's version:\0(....)", re.DOTALL)
_FIRST_WITH_BYTES = b"B20*"
_FUNCTION, _LINES = 0x01000000, 0x01450000


def _word(file: io.BytesIO) -> int:
    return int.from_bytes(file.read(4), "little")


def _sized(data: bytes) -> bytes:
    return struct.pack("<I", len(data)) + data


def _string(file: io.BytesIO) -> bytes:
    text = file.read(4 * _word(file))
    return _sized(text and text.rstrip(b"\0") + b"\0")


def _record(tag: int, data: bytes) -> bytes:
    file = io.BytesIO(data)
    if tag == _FUNCTION:
        # A number and two checksums, the name, a flag, the source, and its lines and columns.
        return file.read(12) + _string(file) + file.read(4) + _string(file) + file.read()
    if tag != _LINES:
        return data
    # The block, and then its lines. After a 0 comes the name of a source.
    parts = [file.read(4)]
    while line := file.read(4):
        parts += [line] if any(line) else [line, _string(file)]
    return b"".join(parts)


def converted(notes: bytes, version: bytes) -> bytes:
    start = notes[:4] + version[::-1]
    if version < _FIRST_WITH_BYTES:
        return start + notes[8:]
    file = io.BytesIO(notes[8:])
    # The stamp, the new checksum, the working folder and a flag.
    parts = [start, file.read(4), bytes(4), _string(file), file.read(4)]
    while tag := _word(file):
        parts += [struct.pack("<I", tag), _sized(_record(tag, file.read(4 * _word(file))))]
    return b"".join(parts)


def run(request: GcovNotes) -> int:
    notes = Path(request.notes).read_bytes()
    # A runtime that a clang compiled is empty, and that toolchain reads clang's notes as they are.
    gcc = _GCC_VERSION.search(Path(request.runtime).read_bytes())
    Path(request.output).write_bytes(converted(notes, gcc[1]) if gcc else notes)
    return 0
