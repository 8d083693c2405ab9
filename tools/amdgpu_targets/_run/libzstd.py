"""What _shipped uses of the package zstandard, on the machine's libzstd, which ROCm needs too."""

import ctypes
import weakref
from functools import cache

_STEP = 1 << 17


class ZstdError(Exception):
    pass


class _Buffer(ctypes.Structure):
    _fields_ = (("data", ctypes.c_char_p), ("size", ctypes.c_size_t), ("used", ctypes.c_size_t))


@cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL("libzstd.so.1")
    library.ZSTD_createDStream.restype = ctypes.c_void_p
    library.ZSTD_decompressStream.restype = ctypes.c_ssize_t
    return library


class ZstdDecompressor:
    def __init__(self) -> None:
        self._stream = ctypes.c_void_p(_library().ZSTD_createDStream())
        weakref.finalize(self, _library().ZSTD_freeDStream, self._stream)
        self.eof = False
        self.unused_data = b""

    def decompressobj(self) -> "ZstdDecompressor":
        return self

    def decompress(self, data: bytes) -> bytes:
        source, room, pieces = _Buffer(data, len(data)), ctypes.create_string_buffer(_STEP), []
        while not self.eof:
            output = _Buffer(ctypes.addressof(room), _STEP)
            buffers = ctypes.byref(output), ctypes.byref(source)
            if (left := _library().ZSTD_decompressStream(self._stream, *buffers)) < 0:
                raise ZstdError(f"zstd's error {-left}")
            pieces.append(ctypes.string_at(room, output.used))
            self.eof = not left
            if source.used == len(data) and output.used < _STEP:
                break
        self.unused_data = data[source.used :]
        return b"".join(pieces)
