"""LLVM's offload binaries, which clang's newer driver and OpenMP put in `.llvm.offloading`.

llvm/Object/OffloadBinary.h defines them.
"""

import struct
from collections.abc import Iterator

from .._errors import TargetError
from .._formats.region import Region, check_apart
from .bundle import MAX_ENTRIES, MAX_LABEL, target_in
from .entry import Entry, Group
from .payload import read_entry
from .scan import Scan, within

MAGIC = b"\x10\xff\x10\xad"
MAX_STRINGS = 64

_HEADER = struct.Struct("<4sIQQQ")
_ENTRY = struct.Struct("<8xQQQQ")
# By version, the offsets of a key and of its value.
_STRING = {1: struct.Struct("<QQ"), 2: struct.Struct("<QQ8x")}
_WHAT = "an offload binary"


def _entries(binary: Region, version: int, table: int, count: int, scan: Scan) -> Iterator[Entry]:
    def text(offset: int) -> bytes:
        return binary.peek(offset, MAX_LABEL).partition(b"\0")[0]

    form = _STRING[version]
    rows = binary.read(
        table, within(f"entries in {_WHAT}", count, MAX_ENTRIES) * _ENTRY.size, _WHAT
    )
    check_apart((row[-1] for row in _ENTRY.iter_unpack(rows)), binary.size, "its images")
    for start, strings, offset, size in _ENTRY.iter_unpack(rows):
        data = binary.read(start, within("strings", strings, MAX_STRINGS) * form.size, _WHAT)
        about = {text(key): text(value) for key, value in form.iter_unpack(data)}
        label = target_in(b"-" + about.get(b"arch", b""))
        # Once linked, an image may be listed without its processor.
        if label or about.get(b"triple", b"").startswith((b"amdgcn", b"amdgpu")):
            yield read_entry(binary.part(offset, size, _WHAT), label, scan)


def read_offload_binaries(data: Region, scan: Scan) -> Group:
    """A row of them, which together serve one program."""
    entries: list[Entry] = []
    position = 0
    while chunk := data.peek(position, 4096):
        if not chunk[0]:
            position += len(chunk) - len(chunk.lstrip(b"\0"))
            continue
        magic, version, size, table, count = _HEADER.unpack(
            data.read(position, _HEADER.size, _WHAT)
        )
        if magic != MAGIC or size < _HEADER.size:
            raise TargetError(
                f"byte {data.start + position} starts no offload binary; it is damaged"
            )
        if version not in _STRING:
            raise TargetError(f"{_WHAT} has version {version}; versions 1 and 2 are known")
        # Version 1 has one entry, and states its size in place of a count.
        count = 1 if version == 1 else count
        entries += _entries(data.part(position, size, _WHAT), version, table, count, scan)
        if not count:
            scan.count_code_object()  # or a row of empty ones would have no limit
        position += size
    return Group(entries)
