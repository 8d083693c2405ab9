"""MessagePack, in which a code object describes its kernels."""

from __future__ import annotations

import struct
from typing import Any

from .._errors import TargetError

MAX_DEPTH = 32

_CONSTANTS = {0xC0: None, 0xC2: False, 0xC3: True}
_NUMBERS = dict(zip(range(0xCA, 0xD4), (">" + form for form in "fdBHIQbhiq")))
# First byte -> what follows, and the form of its length.
_SIZED = {
    0xC4: (bytes, ">B"),
    0xC5: (bytes, ">H"),
    0xC6: (bytes, ">I"),
    0xD9: (str, ">B"),
    0xDA: (str, ">H"),
    0xDB: (str, ">I"),
    0xDC: (list, ">H"),
    0xDD: (list, ">I"),
    0xDE: (dict, ">H"),
    0xDF: (dict, ">I"),
}


def _number(form: str, data: bytes, at: int) -> tuple[Any, int]:
    return struct.unpack_from(form, data, at)[0], at + struct.calcsize(form)


def _value(data: bytes, at: int, depth: int) -> tuple[Any, int]:
    """The value at an offset, and where it ends."""
    first, at = data[at], at + 1
    kind: type
    if 0xA0 <= first < 0xC0:
        kind, size = str, first & 31
    elif first < 0x80 or first >= 0xE0:
        return first if first < 0x80 else first - 256, at
    elif first < 0xA0:
        kind, size = dict if first < 0x90 else list, first & 15
    elif first in _CONSTANTS:
        return _CONSTANTS[first], at
    elif first in _NUMBERS:
        return _number(_NUMBERS[first], data, at)
    else:
        kind, form = _SIZED[first]
        size, at = _number(form, data, at)

    if size > len(data) - at or depth > MAX_DEPTH:
        raise IndexError
    if kind in (str, bytes):
        raw = data[at : at + size]
        return raw.decode(errors="replace") if kind is str else raw, at + size
    items = []
    for _ in range(size * 2 if kind is dict else size):
        item, at = _value(data, at, depth + 1)
        items.append(item)
    return dict(zip(items[::2], items[1::2])) if kind is dict else items, at


def unpack(data: bytes) -> Any:
    """The first value of `data`. Extension types, which LLVM never writes, are refused."""
    try:
        return _value(data, 0, 0)[0]
    except (LookupError, TypeError, struct.error):
        raise TargetError("its kernel metadata is no valid MessagePack; it is damaged") from None
