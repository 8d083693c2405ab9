"""The kpack files into which ROCm's TheRock moves a library's device code.

The format is that of the loader in ROCm/rocm-systems, shared/kpack.
"""

import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

from .._errors import TargetError, quote
from .._formats import messagepack
from .._formats.region import Region, check_apart
from .bundle import target_in
from .entry import Entry
from .inflated import Inflated
from .payload import read_compressed_entry, read_entry
from .scan import MAX_CODE_OBJECTS, Scan, within

MAGIC = b"KPAK"
GPU_IN_PATH = "@GFXARCH@"
MAX_CONTENTS = 8 << 20
MAX_PATHS = 256

_MAX_REFERENCE = 1 << 16
_WRAPPER = struct.Struct("<4s12xI4x")
_SPLIT_WRAPPER = b"HIPK"
_WHAT = "a kpack file's entry"

# A library's name and the number of one of its bundles, to that bundle's entries.
Pack = dict[tuple[str, int], list[Entry]]


class Reference(NamedTuple):
    """What a library says of its device code."""

    name: str
    paths: list[str]
    """From the library's folder. They may hold `GPU_IN_PATH`."""
    bundles: frozenset[int]
    """The numbers that it will ask for."""


def _map(data: bytes, what: str) -> dict[Any, Any]:
    try:
        if isinstance(value := messagepack.unpack(data), dict):
            return value
    except TargetError:
        pass
    raise TargetError(f"{what} is no valid MessagePack map; it is damaged")


def read_reference(marker: Region, wrappers: Region | None) -> Reference:
    fields = _map(marker.peek(0, _MAX_REFERENCE), "its reference to a kpack file")
    name, paths = fields.get("kernel_name"), fields.get("kpack_search_paths")
    texts = [name, *paths] if paths and isinstance(paths, list) else [None]
    if not all(isinstance(text, str) and text.isprintable() for text in texts):
        raise TargetError("its reference to a kpack file has no name or no path; it is damaged")
    within("paths to kpack files", len(texts) - 1, MAX_PATHS)
    data = wrappers.peek(0, MAX_CODE_OBJECTS * _WRAPPER.size) if wrappers else b""
    rows = _WRAPPER.iter_unpack(data[: len(data) - len(data) % _WRAPPER.size])
    bundles = frozenset(number for magic, number in rows if magic == _SPLIT_WRAPPER)
    return Reference(str(name), list(map(str, texts[1:])), bundles)


def _number(value: object) -> int:
    if not isinstance(value, int) or value < 0:
        raise TypeError
    return value


def _frames(blob: Region) -> Iterator[Region]:
    position = 4
    count = int.from_bytes(blob.read(0, 4, _WHAT), "little")
    for _ in range(within("code objects", count, MAX_CODE_OBJECTS)):
        size = int.from_bytes(blob.read(position, 4, _WHAT), "little")
        yield blob.part(position + 4, size, _WHAT)
        position += 4 + size


def _payloads(file: Region, contents: dict[str, Any]) -> tuple[list[Region], bool]:
    """Each stored code object, and whether they are compressed."""

    def part(offset: object, size: object) -> Region:
        return file.part(_number(offset), _number(size), _WHAT)

    scheme = contents.get("compression_scheme", "none")
    if scheme == "none":
        blobs = [part(blob["offset"], blob["size"]) for blob in contents["blobs"]]
        check_apart((blob.size for blob in set(blobs)), file.size, "its code objects")
        return blobs, False
    if scheme == "zstd-per-kernel":
        return list(_frames(part(contents["zstd_offset"], contents["zstd_size"]))), True
    raise TargetError(f"it is compressed by {quote(str(scheme))}; only zstd-per-kernel is known")


def _listed(
    file: Region, contents: dict[str, Any]
) -> Iterator[tuple[str, str, Region, int | None]]:
    """Each code object's key and label, its bytes, and their unpacked size if compressed."""
    try:
        payloads, is_compressed = _payloads(file, contents)
        known = set(contents["gfx_arches"])  # the loader asks for no other
        for key, targets in contents["toc"].items():
            for target, about in targets.items():
                if target in known and (label := target_in(f"-{target}".encode())):
                    size = _number(about["original_size"]) if is_compressed else None
                    yield str(key), label, payloads[_number(about["ordinal"])], size
    except (AttributeError, LookupError, TypeError):
        raise TargetError("its table of contents is damaged") from None


def read_pack(file: Region, scan: Scan) -> Pack:
    version, offset = struct.unpack("<4xIQ", file.read(0, 16, "a kpack header"))
    if version != 1:
        raise TargetError(f"it is a kpack file of version {version}; only version 1 is known")
    size = within("bytes in its table of contents", file.size - offset, MAX_CONTENTS)
    contents = _map(file.read(offset, size, "its table of contents"), "its table of contents")
    pack: Pack = {}
    entries: dict[Region, Entry] = {}
    for key, label, payload, unpacked in _listed(file, contents):
        if payload in entries:
            scan.count_code_object()
            entry = entries[payload].listed_as(label)
        elif unpacked is None:
            entry = read_entry(payload, label, scan)
        else:
            inflated = Inflated(payload, True, scan.count_unpacked(unpacked))
            entry = read_compressed_entry(inflated, 0, unpacked, label, scan)
            inflated.finish()
        entries[payload] = entry
        name, _, number = key.rpartition("#")
        is_numbered = name and number.isdecimal() and len(number) < 10
        pack.setdefault((name, int(number)) if is_numbered else (key, 0), []).append(entry)
    return pack
