"""The functions of an LLVM bitcode file, and what they were compiled for.

LLVM's "Bitcode File Format" defines the stream. Blocks state their length, so the bodies of
functions, and most else, are stepped over.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from .._errors import TargetError

MAGIC = b"BC\xc0\xde"

_END_BLOCK, _ENTER_BLOCK, _DEFINE_ABBREVIATION, _UNABBREVIATED = range(4)
_LITERAL, _FIXED, _VBR, _ARRAY, _CHAR6, _BLOB = range(6)
_MODULE, _ATTRIBUTE_LISTS, _ATTRIBUTE_GROUPS, _STRING_TABLE = 8, 9, 10, 23
_TRIPLE, _FUNCTION = 2, 8
_KERNEL_CONVENTIONS = (76, 91)  # spir_kernel, amdgpu_kernel
_UNSEEN_LINKAGES = (3, 9, 12)  # internal, private, available_externally
_HIDDEN = 1
_OF_THE_FUNCTION = 0xFFFFFFFF


class Function(NamedTuple):
    """A function that the file defines."""

    name: str
    is_kernel: bool
    is_external: bool
    is_hidden: bool
    processor: str | None
    features: list[str]
    """Such as `+wavefrontsize64`."""


class _Stream:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.position = len(MAGIC) * 8
        self.blob = b""

    def fixed(self, width: int) -> int:
        start = self.position
        self.position += width
        if self.position > len(self.data) * 8:
            raise IndexError
        word = int.from_bytes(self.data[start >> 3 : self.position + 7 >> 3], "little")
        return word >> (start & 7) & (1 << width) - 1

    def vbr(self, width: int) -> int:
        more, value = 1 << width - 1, 0
        for shift in range(0, 64, width - 1):
            chunk = self.fixed(width)
            value |= (chunk & more - 1) << shift
            if not chunk & more:
                return value
        raise ValueError

    def operands(self) -> list[int]:
        """A length, and that many of `vbr(6)`. Most of a small file's time goes here."""
        values: list[int] = []
        length, value, shift = self._length(), 0, 0
        while len(values) < length:
            count = min(length - len(values), 32)
            word = self.fixed(6 * count)
            for _ in range(count):
                value |= (word & 31) << shift
                if word & 32:
                    shift += 5
                else:
                    values.append(value)
                    value = shift = 0
                word >>= 6
            if shift > 64:
                raise ValueError
        return values

    def align(self) -> None:
        self.position += -self.position % 32

    def _abbreviation(self) -> list[tuple[int, int]]:
        operands = []
        for _ in range(self.vbr(5)):
            if self.fixed(1):
                operands.append((_LITERAL, self.vbr(8)))
            else:
                kind = self.fixed(3)
                operands.append((kind, self.vbr(5) if kind in (_FIXED, _VBR) else 0))
        return operands

    def _scalar(self, kind: int, value: int) -> int:
        if kind == _LITERAL:
            return value
        if kind == _VBR and value:
            return self.vbr(value)
        return self.fixed(6 if kind == _CHAR6 else value)

    def _length(self) -> int:
        length = self.vbr(6)
        if length > len(self.data) * 8:
            raise ValueError
        return length

    def _abbreviated(self, operands: list[tuple[int, int]]) -> list[int]:
        record: list[int] = []
        for index, (kind, value) in enumerate(operands):
            if kind == _ARRAY:
                return record + [self._scalar(*operands[index + 1]) for _ in range(self._length())]
            if kind == _BLOB:
                size = self._length()
                self.align()
                self.blob = self.data[self.position // 8 :][:size]
                self.position += size * 8
                self.align()
            else:
                record.append(self._scalar(kind, value))
        return record

    def block(self, entered: tuple[int, ...]) -> Iterator[tuple[int, list[int]]]:
        """The block that starts here: each record with its block's number, the code first."""
        number, width = self.vbr(8), self.vbr(4)
        self.align()
        words = self.fixed(32)
        if number not in entered:
            self.position += words * 32
            return
        abbreviations = []
        while (kind := self.fixed(width)) != _END_BLOCK:
            if kind == _ENTER_BLOCK:
                yield from self.block(tuple(n for n in entered if n != number))
            elif kind == _DEFINE_ABBREVIATION:
                abbreviations.append(self._abbreviation())
            elif kind == _UNABBREVIATED:
                yield number, [self.vbr(6), *self.operands()]
            else:
                yield number, self._abbreviated(abbreviations[kind - 4])
        self.align()


def _text_attribute(text: str, key: str) -> str | None:
    """A group spells one as a 4, the key, a 0, the value and a 0."""
    _, found, rest = text.partition(f"\4{key}\0")
    return rest.partition("\0")[0] if found else None


def _functions(stream: _Stream) -> list[Function]:
    records = []
    lists: list[list[int]] = [[]]  # numbered from 1
    targets: dict[int, tuple[str | None, list[str]]] = {}
    while stream.position + 64 <= len(stream.data) * 8 and stream.fixed(2) == _ENTER_BLOCK:
        entered = (_MODULE, _ATTRIBUTE_LISTS, _ATTRIBUTE_GROUPS, _STRING_TABLE)
        for block, (code, *fields) in stream.block(entered):
            if block == _ATTRIBUTE_LISTS:
                lists.append(fields)
            elif block == _ATTRIBUTE_GROUPS and fields[1] == _OF_THE_FUNCTION:
                text = bytes([number if number < 256 else 255 for number in fields]).decode(
                    "latin-1"
                )
                features = _text_attribute(text, "target-features")
                processor = _text_attribute(text, "target-cpu")
                targets[fields[0]] = processor, features.split(",") if features else []
            elif (block, code) == (_MODULE, _FUNCTION):
                records.append(fields[:10])
    if records and not stream.blob:
        raise ValueError

    functions = []
    for offset, size, _, convention, is_declaration, linkage, attributes, _, _, seen in records:
        if not is_declaration:
            name = stream.blob[offset : offset + size].decode(errors="replace")
            target = next((targets[g] for g in lists[attributes] if g in targets), (None, []))
            kind = convention in _KERNEL_CONVENTIONS, linkage not in _UNSEEN_LINKAGES
            functions.append(Function(name, *kind, seen == _HIDDEN, *target))
    return functions


def functions(data: bytes) -> list[Function]:
    try:
        return _functions(_Stream(data))
    except (IndexError, ValueError):
        raise TargetError("its LLVM bitcode is truncated or damaged") from None


def triple(data: bytes) -> str:
    """The module's target triple, or nothing."""
    stream = _Stream(data)
    try:
        while stream.position + 64 <= len(data) * 8 and stream.fixed(2) == _ENTER_BLOCK:
            for _, (code, *fields) in stream.block((_MODULE,)):
                if code == _TRIPLE:
                    return bytes(fields).decode(errors="replace")
    except (IndexError, ValueError):
        raise TargetError("its LLVM bitcode is truncated or damaged") from None
    return ""
