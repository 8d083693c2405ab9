"""Finds what `amdgpu_cc_embed` put in a program, which may have no symbols.

As amdgpu/private/templates/embed.S.tpl lays it out, each code object is aligned in read-only data,
and followed by two C strings: its target ID, and the embed's symbol.
"""

import re
from collections.abc import Iterator

from .._formats import elf
from .._formats.region import Region
from .entry import Group
from .payload import read_entry
from .scan import CHUNK, Scan

ALIGNMENT = 4096

_CODE_OBJECT = re.compile(rb"\x7fELF\x02\x01.{12}\xe0\x00", re.DOTALL)
# Release 0.1.0 wrote no symbol.
_STRINGS = re.compile(rb"(gfx[a-z0-9:+-]{1,80})\0(?:(amdgpu_embed_(\w+)_[0-9a-f]+)\0)?")


def _code_objects(data: Region, start: int, scan: Scan) -> Iterator[tuple[Region, re.Match[bytes]]]:
    end = 0
    for position in range(start, data.size, CHUNK):
        chunk = data.peek(position, CHUNK)
        scan.tick()
        for at in range(0, len(chunk) - elf.HEADER_SIZE + 1, ALIGNMENT):
            if position + at >= end and _CODE_OBJECT.match(chunk, at):
                size = elf.read_header(chunk[at : at + elf.HEADER_SIZE]).table_end
                if strings := _STRINGS.match(data.peek(position + at + size, ALIGNMENT)):
                    end = position + at + size
                    yield data.part(position + at, size, "an embed"), strings


def read_embeds(data: Region, address: int, scan: Scan) -> list[Group]:
    """The embeds in a section of read-only data."""
    groups: list[Group] = []
    symbol, labels = None, set[str]()
    for code, strings in _code_objects(data, -address % ALIGNMENT, scan):
        label = strings[1].decode()
        entry = read_entry(code, label, scan, needs_kernels=True)
        if not groups or strings[2] != symbol or label in labels:
            groups.append(Group([], (strings[3] or b"").decode()))
            symbol, labels = strings[2], set()
        labels.add(label)
        groups[-1].entries.append(entry)
    return groups
