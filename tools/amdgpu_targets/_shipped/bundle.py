"""Clang offload bundles, walked by the sizes that they state."""

import re
import struct
from collections.abc import Iterator

from .._errors import TargetError, quote
from .._formats.region import Region, truncated
from .entry import SPIRV, Entry, Group
from .inflated import Inflated
from .payload import read_compressed_entry, read_entry
from .scan import Scan, within

MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"
COMPRESSED_MAGIC = b"CCOB"
MAX_ENTRIES = 4096
MAX_LABEL = 1024

# By format version, what follows the magic, version and method: sizes, then a hash.
_COMPRESSED_HEADERS = {1: "<I8x", 2: "<II8x", 3: "<QQ8x"}
_IS_ZSTD = {0: False, 1: True}
_PADDING_STEP = 1 << 16
_AMD_LABEL = re.compile(rb"-(gfx[!-~]*|amdgcnspirv)\Z")
# The labels that HIP 6.4 and 7.2 were seen to find, by whether the bundle is compressed.
_FOUND_BY_HIP = {
    False: re.compile(rb"(?:hip|hipv4|hcc)-amdgcn-amd-amdhsa--gfx"),
    True: re.compile(rb"(?:hip|hipv4|openmp)-amdgcn-amd-amdhsa-(?:unknown)?-gfx"),
}
# HIP reads this much of a plain bundle to find its entries.
_HEADER_READ_BY_HIP = 4096


def _unpack(data: Region | Inflated, offset: int, form: str) -> tuple[int, ...]:
    return struct.unpack(form, data.read(offset, struct.calcsize(form), "a bundle's header"))


def target_in(label: bytes) -> str | None:
    """The target ID in a label such as `hipv4-amdgcn-amd-amdhsa--gfx90a`, if it is AMD's."""
    found = _AMD_LABEL.search(label)
    return found[1].decode() if found else None


def _why_hip_skips(label: bytes, header_size: int, is_compressed: bool) -> str | None:
    if header_size > _HEADER_READ_BY_HIP and not is_compressed:
        return (
            f"is in a bundle whose header has {header_size} bytes, of which HIP reads "
            f"{_HEADER_READ_BY_HIP}; compress the bundle, or split it"
        )
    if target_in(label) == SPIRV or _FOUND_BY_HIP[is_compressed].match(label):
        return None
    return (
        f"has the label {quote(label.decode(errors='replace'))}, which HIP does not look for; "
        f"bundle it as hipv4-amdgcn-amd-amdhsa--{target_in(label)}"
    )


def _plain(data: Region | Inflated, scan: Scan, needs_kernels: bool) -> tuple[list[Entry], int]:
    """A bundle's AMD entries, and where it ends."""
    if data.read(0, len(MAGIC), "a bundle's header") != MAGIC:
        raise TargetError("a compressed bundle holds no bundle; it is damaged")
    (count,) = _unpack(data, len(MAGIC), "<Q")
    end = len(MAGIC) + 8
    stated = []
    for _ in range(within("entries in a bundle", count, MAX_ENTRIES)):
        offset, size, length = _unpack(data, end, "<QQQ")
        label = data.read(end + 24, within("bytes in a label", length, MAX_LABEL), "a label")
        end += 24 + length
        stated.append((offset, size, target_in(label) or "", label))
    header_size, is_compressed = end, isinstance(data, Inflated)

    # In the order of their bytes, as a compressed bundle can only be read forwards.
    payloads: dict[tuple[int, int], Entry] = {}
    for offset, size, target, _ in sorted(stated):
        if offset + size > data.size:
            raise truncated("a bundle's entry")
        if target and (offset, size) in payloads:
            scan.count_code_object()
        elif target:
            if size and offset < end:
                raise TargetError(
                    "a bundle's entry overlaps its header or another entry; it is damaged"
                )
            payloads[offset, size] = (
                read_compressed_entry(data, offset, size, target, scan, needs_kernels)
                if isinstance(data, Inflated)
                else read_entry(data.part(offset, size, "an entry"), target, scan, needs_kernels)
            )
            end = max(end, offset + size)
    entries = [
        payloads[offset, size]
        .listed_as(target)
        ._replace(
            is_in_bundle=True, why_hip_skips=_why_hip_skips(label, header_size, is_compressed)
        )
        for offset, size, target, label in stated
        if target
    ]
    return entries, max([end, *(offset + size for offset, size, _, _ in stated)])


def _compressed(data: Region, scan: Scan, needs_kernels: bool) -> tuple[list[Entry], int]:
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
    inflated = Inflated(stream, _IS_ZSTD[method], scan.count_unpacked(size))
    entries, _ = _plain(inflated, scan, needs_kernels)
    used = inflated.finish()
    if not total and _IS_ZSTD[method]:
        why = "is compressed by zstd in format 1, which HIP does not unpack; use clang 19 or newer"
        entries = [entry._replace(why_hip_skips=why) for entry in entries]
    return entries, total[0] if total else start + used


def read_bundles(data: Region, scan: Scan, needs_kernels: bool = False) -> Iterator[Group]:
    """Each of a row of bundles, which may have zeros between them."""
    position = 0
    while chunk := data.peek(position, len(MAGIC)):
        if not chunk[0]:
            chunk = data.peek(position, _PADDING_STEP)
            position += len(chunk) - len(chunk.lstrip(b"\0"))
            continue
        rest = data.part(position, data.size - position, "a bundle")
        if chunk.startswith(MAGIC):
            entries, size = _plain(rest, scan, needs_kernels)
        elif chunk.startswith(COMPRESSED_MAGIC):
            entries, size = _compressed(rest, scan, needs_kernels)
        else:
            raise TargetError(f"byte {data.start + position} starts no bundle; the file is damaged")
        position += size
        if not entries:
            scan.count_code_object()  # or a row of empty bundles would have no limit
        yield Group(entries)
