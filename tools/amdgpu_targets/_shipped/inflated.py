"""Bounded reads from compressed data. Nothing is read whole."""

import zlib
from collections.abc import Iterator
from typing import Any

from .._errors import TargetError, require_package
from .._formats.region import Region, truncated
from .scan import CHUNK

# Small, because one step's output is held in memory and zstd can expand 32,000 times.
_COMPRESSED_STEP = 1024


class Inflated:
    """What a compressed region holds. Offsets may only grow from one read to the next."""

    def __init__(self, source: Region, is_zstd: bool, size: int) -> None:
        self.size = size
        self._source = source
        self._stream: Any = zlib.decompressobj()
        self._error: type[Exception] = zlib.error
        if is_zstd:
            zstandard = require_package("zstandard", "reading device code that zstd compressed")
            self._stream = zstandard.ZstdDecompressor().decompressobj()
            self._error = zstandard.ZstdError
        self._consumed = 0
        self._end = 0
        self._buffer = bytearray()

    def _step(self, keep_from: int) -> None:
        data = self._source.peek(self._consumed, _COMPRESSED_STEP)
        if not data or self._stream.eof:
            raise truncated("compressed device code")
        try:
            output = self._stream.decompress(data)
        except self._error as error:
            raise TargetError(f"compressed device code is damaged: {error}") from None
        self._consumed += len(data)
        self._end += len(output)
        if self._end > self.size:
            raise TargetError(
                f"compressed device code holds more than the {self.size} bytes it states"
            )
        self._buffer += output
        del self._buffer[: max(0, keep_from - (self._end - len(self._buffer)))]

    def read(self, offset: int, size: int, what: str) -> bytes:
        if offset + size > self.size:
            raise truncated(what)
        while self._end < offset + size:
            self._step(keep_from=offset)
        start = offset - (self._end - len(self._buffer))
        return bytes(self._buffer[start : start + size])

    def chunks(self, offset: int, size: int, what: str) -> Iterator[bytes]:
        for start in range(offset, offset + size, CHUNK):
            yield self.read(start, min(CHUNK, offset + size - start), what)

    def finish(self) -> int:
        """Checks the rest, and returns how many compressed bytes there were."""
        while not self._stream.eof or self._end < self.size:
            self._step(keep_from=self.size)
        return self._consumed - len(self._stream.unused_data)
