"""Finds what `amdgpu_cc_embed` put in a program, which may have no symbols.

As amdgpu/private/templates/embed.S.tpl lays it out, each code object is aligned in read-only data,
and followed by two C strings: its target ID, and the embed's symbol.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from . import elf
from .region import Region

_ALIGNMENT = 4096
_CHUNK = 1 << 20
_CODE_OBJECT = re.compile(rb"\x7fELF\x02\x01.{12}\xe0\x00", re.DOTALL)
# Release 0.1.0 wrote no symbol.
_STRINGS = re.compile(rb"(gfx[a-z0-9:+-]{1,80})\0(?:(amdgpu_embed_(\w+)_[0-9a-f]+)\0)?")


class Embed(NamedTuple):
    name: str
    code_objects: dict[str, Region]
    """By target ID."""


def _code_objects(
    data: Region, start: int, tick: Callable[[], None]
) -> Iterator[tuple[Region, re.Match[bytes]]]:
    end = 0
    for position in range(start, data.size, _CHUNK):
        chunk = data.peek(position, _CHUNK)
        tick()
        for at in range(0, len(chunk) - elf.HEADER_SIZE + 1, _ALIGNMENT):
            if position + at >= end and _CODE_OBJECT.match(chunk, at):
                size = elf.read_header(chunk[at : at + elf.HEADER_SIZE]).table_end
                if strings := _STRINGS.match(data.peek(position + at + size, _ALIGNMENT)):
                    end = position + at + size
                    yield data.part(position + at, size, "an embed"), strings


def _in_section(data: Region, address: int, tick: Callable[[], None]) -> Iterator[Embed]:
    embed, symbol = None, None
    for code, strings in _code_objects(data, -address % _ALIGNMENT, tick):
        label = strings[1].decode()
        if embed and (strings[2] != symbol or label in embed.code_objects):
            yield embed
            embed = None
        embed, symbol = embed or Embed((strings[3] or b"").decode(), {}), strings[2]
        embed.code_objects[label] = code
    if embed:
        yield embed


def find_embeds(binary: elf.Elf, tick: Callable[[], None] = lambda: None) -> Iterator[Embed]:
    """`tick` is called for each megabyte."""
    stored = (section for section in binary.sections if section.type != elf.SHT_NOBITS)
    end = 0
    for section in sorted(stored, key=lambda section: section.offset):
        is_new = section.offset >= end  # so that no byte is searched twice
        is_aligned = -section.address % _ALIGNMENT < section.size
        if is_new and is_aligned and binary.name_of(section).startswith(".rodata"):
            yield from _in_section(binary.region(section, ".rodata"), section.address, tick)
            end = section.offset + section.size
