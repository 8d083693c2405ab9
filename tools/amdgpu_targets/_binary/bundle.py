"""Clang offload bundles, walked by the sizes that they state."""

import re
import struct
from collections.abc import Iterator

from .._errors import TargetError
from .._formats import elf
from .._formats.region import Region, truncated
from .entry import Entry
from .inflated import Inflated

MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"
COMPRESSED_MAGIC = b"CCOB"
MAX_ENTRIES = 4096
MAX_LABEL = 1024
MAX_UNCOMPRESSED = 16 << 30

# By format version, what follows the magic, version and method: sizes, then a hash.
_COMPRESSED_HEADERS = {1: "<I8x", 2: "<II8x", 3: "<QQ8x"}
_IS_ZSTD = {0: False, 1: True}
_PADDING_STEP = 1 << 16
_AMD_LABEL = re.compile(rb"-(gfx[!-~]*|amdgcnspirv)\Z")


def _unpack(data: Region | Inflated, offset: int, form: str) -> tuple[int, ...]:
    return struct.unpack(form, data.read(offset, struct.calcsize(form), "a bundle's header"))


def _within(what: str, value: int, limit: int) -> int:
    if value > limit:
        raise TargetError(
            f"a bundle states {value} {what}, past the limit of {limit}; it is damaged"
        )
    return value


def _entry(head: bytes, size: int, label: str) -> Entry:
    if head.startswith(elf.MAGIC) and (header := elf.read_header(head)).machine == elf.EM_AMDGPU:
        return Entry.from_elf(header, size, label, label.partition(":")[0])
    return Entry(label, label, "is no ELF file, but perhaps bitcode or SPIR-V", None, size)


def _plain(data: Region | Inflated) -> tuple[list[Entry], int]:
    """A bundle's AMD entries, and where it ends."""
    if data.read(0, len(MAGIC), "a bundle's header") != MAGIC:
        raise TargetError("a compressed bundle holds no bundle; it is damaged")
    (count,) = _unpack(data, len(MAGIC), "<Q")
    position = len(MAGIC) + 8
    stated = []
    for _ in range(_within("entries", count, MAX_ENTRIES)):
        offset, size, length = _unpack(data, position, "<QQQ")
        label = data.read(position + 24, _within("bytes of label", length, MAX_LABEL), "a label")
        position += 24 + length
        stated.append((offset, size, label))

    heads = {}
    for offset, size, _ in sorted(stated):
        if offset + size > data.size:
            raise truncated("a bundle's entry")
        if size and offset < position:
            raise TargetError("a bundle's entry starts inside its header; it is damaged")
        heads[offset, size] = (
            data.read(offset, min(size, elf.HEADER_SIZE), "an entry") if size else b""
        )
    entries = [
        _entry(heads[offset, size], size, found[1].decode())
        for offset, size, label in stated
        if (found := _AMD_LABEL.search(label))
    ]
    return entries, max([position, *(offset + size for offset, size, _ in stated)])


def _compressed(data: Region) -> tuple[list[Entry], int]:
    version, method = _unpack(data, len(COMPRESSED_MAGIC), "<HH")
    if version not in _COMPRESSED_HEADERS or method not in _IS_ZSTD:
        raise TargetError(
            f"a compressed bundle has format {version} and method {method}; "
            "formats 1 to 3 with zlib or zstd are known"
        )
    *total, size = _unpack(data, 8, _COMPRESSED_HEADERS[version])
    start = 8 + struct.calcsize(_COMPRESSED_HEADERS[version])
    # Format 1 states no total, and ends where its stream does.
    stream = data.part(start, (total[0] if total else data.size) - start, "a compressed bundle")
    inflated = Inflated(stream, _IS_ZSTD[method], _within("bytes", size, MAX_UNCOMPRESSED))
    entries, _ = _plain(inflated)
    used = inflated.finish()
    return entries, total[0] if total else start + used


def read_bundles(data: Region) -> Iterator[list[Entry]]:
    """Each of a row of bundles, which may have zeros between them."""
    position = 0
    while chunk := data.peek(position, len(MAGIC)):
        if not chunk[0]:
            chunk = data.peek(position, _PADDING_STEP)
            position += len(chunk) - len(chunk.lstrip(b"\0"))
            continue
        rest = data.part(position, data.size - position, "a bundle")
        if chunk.startswith(MAGIC):
            entries, size = _plain(rest)
        elif chunk.startswith(COMPRESSED_MAGIC):
            entries, size = _compressed(rest)
        else:
            raise TargetError(f"byte {data.start + position} starts no bundle; the file is damaged")
        position += size
        yield entries
