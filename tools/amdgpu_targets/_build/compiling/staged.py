"""The file that a front end leaves for the back ends of its GPUs.

It holds nothing of the source but its IR. So after an edit to host code or to a comment it has the
same bytes, and Bazel runs no back end.
"""

from __future__ import annotations

import json
import zlib
from typing import NamedTuple


class Job(NamedTuple):
    """Makes the code object of a GPU, of which those of its twins are copies."""

    gpus: list[str]
    part: int
    """Which part of the file holds the IR, or if there is a `reason`, the code object."""
    reason: str | None
    """Why the front end compiled all the way."""
    compiler: list[str]
    linker: list[str]


class Head(NamedTuple):
    jobs: list[Job]
    front_ends: list[list[str]]
    """The GPUs that each run of clang's front end stood for."""
    is_wrapped: bool
    """Whether the toolchain's clang is a script that starts the real one."""


def write(path: str, head: Head, parts: list[bytes]) -> None:
    packed = [zlib.compress(part, 3) for part in parts]
    with open(path, "wb") as file:
        file.writelines([json.dumps([head, list(map(len, packed))]).encode(), b"\n", *packed])


class Staged:
    def __init__(self, path: str) -> None:
        self._path = path
        with open(path, "rb") as file:
            (jobs, *rest), self._sizes = json.loads(file.readline())
            self._start = file.tell()
        self.head = Head([Job(*fields) for fields in jobs], *rest)

    def part_of(self, job: Job) -> bytes:
        with open(self._path, "rb") as file:
            file.seek(self._start + sum(self._sizes[: job.part]))
            return zlib.decompress(file.read(self._sizes[job.part]))
