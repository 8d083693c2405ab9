"""What one run over some files shares: its options, its limits and its progress."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import BinaryIO, cast

from .._errors import TargetError
from .._formats.region import Region
from .needs import Need, Soname, rocm_library

MAX_FILES = 1_000_000
MAX_CODE_OBJECTS = 250_000
MAX_UNPACKED = 16 << 30
MAX_UNPACKED_IN_ALL = 256 << 30
CHUNK = 1 << 20

_KEPT_IN_MEMORY = 4 << 20
_TENSILE = ("TensileLibrary.", "TensileLibrary_gfx", "TensileLibrary_lazy_", "Kernels.so-")


class LimitError(TargetError):
    """Ends the whole run, where other faults of one file among many are only reported."""

    path = ""


def within(what: str, value: int, limit: int) -> int:
    if value > limit:
        raise LimitError(f"it has {value} {what}, past the limit of {limit}")
    return value


class Scan:
    def __init__(
        self, with_kernels: bool = False, on_progress: Callable[["Scan"], None] | None = None
    ) -> None:
        self.with_kernels = with_kernels
        self.path = ""
        self.files = 0
        self.code_objects = 0
        self.bytes_spooled = 0
        self.notes: list[str] = []
        self.needs: dict[str, list[Need]] = {}
        """By path, also for files with no device code."""
        self.run_paths: dict[str, None] = {}
        """The absolute folders in which the files that use ROCm search for libraries."""
        self.rocm_files: dict[str, Soname] = {}
        """ROCm's libraries among the files, by path."""
        self.tensile_files: list[str] = []
        """The paths of those files of Tensile's that tell which GPUs it built for."""
        self._unpacked = 0
        self._on_progress = on_progress

    def tick(self) -> None:
        if self._on_progress:
            self._on_progress(self)

    def count_file(self, path: str) -> None:
        self.path = path
        if soname := rocm_library(name := os.path.basename(path)):
            self.rocm_files[path] = soname
        elif name.startswith(_TENSILE):
            self.tensile_files.append(path)
        self.files = within("or more files", self.files + 1, MAX_FILES)
        self.tick()

    def count_code_object(self) -> None:
        self.code_objects = within("or more code objects", self.code_objects + 1, MAX_CODE_OBJECTS)
        self.tick()

    def count_unpacked(self, size: int) -> int:
        """Counts the size that a compressed item states, before any of it is unpacked."""
        self._unpacked += within("bytes in one compressed item", size, MAX_UNPACKED)
        within("or more bytes when unpacked", self._unpacked, MAX_UNPACKED_IN_ALL)
        return size

    @contextmanager
    def spooled(self, chunks: Iterable[bytes]) -> Iterator[Region]:
        """A stream as a file to seek in. A large one goes to a temporary file with no name."""
        with tempfile.SpooledTemporaryFile(_KEPT_IN_MEMORY) as file:
            for chunk in chunks:
                try:
                    file.write(chunk)
                except OSError as error:
                    raise LimitError(
                        f"cannot unpack it in {tempfile.gettempdir()}: {error.strerror}; "
                        "set TMPDIR to a folder with more room"
                    ) from None
                self.bytes_spooled += len(chunk)
                self.tick()
            yield Region(cast(BinaryIO, file), 0, file.tell())
