"""Steps through machine code. The encodings are the caller's, from data/instructions.toml."""

from __future__ import annotations

import struct
from collections.abc import Iterator

from . import elf

_SHF_EXECINSTR = 4


def stretches(code: elf.Elf) -> Iterator[tuple[str | None, bytes]]:
    """The machine code, cut at each symbol, with the name of the function where that is known.

    Code that no symbol covers is included, since stripping removes those of local functions.
    """
    by_section: dict[int, list[elf.Symbol]] = {}
    for symbol in code.symbols() or code.symbols(elf.SHT_DYNSYM):
        by_section.setdefault(symbol.section, []).append(symbol)
    for index, section in enumerate(code.sections):
        if not section.flags & _SHF_EXECINSTR or section.type == elf.SHT_NOBITS:
            continue
        data = code.region(section, "its machine code").peek(0, section.size)
        symbols = [s for s in by_section.get(index, ()) if s.type in (elf.STT_FUNC, elf.STT_OBJECT)]
        starts: dict[int, elf.Symbol | None] = {0: None}
        starts |= {s.value + s.size - section.address: None for s in symbols}
        labels = (s for s in by_section.get(index, ()) if s.binding != elf.STB_LOCAL)
        starts |= {s.value - section.address: s for s in (*labels, *symbols)}
        offsets = sorted(offset for offset in starts if 0 <= offset < len(data))
        for start, end in zip(offsets, [*offsets[1:], len(data)]):
            owner = starts[start]
            if not owner or owner.type != elf.STT_OBJECT:
                yield owner.name if owner else None, data[start:end]


def first_words(data: bytes, lengths: list[dict[str, int]]) -> set[int]:
    """The first word of each instruction. Later words, such as literals, may look like any."""
    rows = [(row["mask"], row["value"], row["words"]) for row in lengths]
    words = [word for (word,) in struct.iter_unpack("<I", data[: len(data) & ~3])] + [0]
    # By first word, the rows that it leaves possible. Few also look at the second.
    found: dict[int, list[tuple[int, int, int]]] = {}
    at = 0
    while at < len(words) - 1:
        word = words[at]
        if word not in found:
            found[word] = [row for row in rows if word & row[0] == row[1] & 0xFFFFFFFF]
        start = words[at + 1] << 32 | word
        at += next((n for mask, value, n in found[word] if start & mask == value), 1)
    return set(found)
