"""Bounded reads from part of a file."""

from __future__ import annotations

import io
from collections.abc import Iterable
from typing import BinaryIO, NamedTuple

from .._errors import TargetError


def truncated(what: str) -> TargetError:
    return TargetError(f"{what} runs past the end of the data; the file is truncated or damaged")


def check_apart(sizes: Iterable[int], whole: int, what: str) -> None:
    """Parts that overlap could have the same bytes read any number of times."""
    if sum(sizes) > whole:
        raise TargetError(f"{what} overlap, or run past the end; the file is truncated or damaged")


class Region(NamedTuple):
    file: BinaryIO
    start: int
    size: int

    @classmethod
    def of(cls, data: bytes) -> Region:
        return cls(io.BytesIO(data), 0, len(data))

    def part(self, offset: int, size: int, what: str) -> Region:
        if not 0 <= size <= self.size - offset:
            raise truncated(what)
        return Region(self.file, self.start + offset, size)

    def peek(self, offset: int, size: int) -> bytes:
        """Up to `size` bytes."""
        if offset >= self.size:
            return b""
        self.file.seek(self.start + offset)
        return self.file.read(min(size, self.size - offset))

    def read(self, offset: int, size: int, what: str) -> bytes:
        return self.part(offset, size, what).peek(0, size)
