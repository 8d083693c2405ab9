"""The file that a front end leaves for the back ends of its GPUs.

It holds nothing of the source but its IR. So after an edit to host code or to a comment it has the
same bytes, and Bazel runs no back end.
"""

from __future__ import annotations

import json
import zlib
from typing import NamedTuple

# Stands in the IR for the GPU's name, so that it does not matter which GPU ran the front end.
ANY_GPU = b'"target-cpu"="<gpu>"'


def cpu_attribute(target_id: str) -> bytes:
    return b'"target-cpu"="%s"' % target_id.partition(":")[0].encode()


class Job(NamedTuple):
    """Makes the code object of a GPU, of which those of its twins are copies."""

    gpus: list[str]
    part: int
    """Which part of the file holds the IR, or if there is a `reason`, the code object."""
    reason: str | None
    """Why the front end compiled all the way."""
    is_precompiled: bool
    compiler: list[str]
    linker: list[str]


def write(path: str, jobs: list[Job], parts: list[bytes], is_wrapped: bool) -> None:
    """`is_wrapped` is whether the toolchain's clang is a script that starts the real one."""
    packed = [zlib.compress(part, 3) for part in parts]
    head = {"jobs": jobs, "sizes": [len(part) for part in packed], "is_wrapped": is_wrapped}
    with open(path, "wb") as file:
        file.writelines([json.dumps(head).encode(), b"\n", *packed])


class Staged:
    def __init__(self, path: str) -> None:
        self._path = path
        with open(path, "rb") as file:
            head = json.loads(file.readline())
            self._start = file.tell()
        self._sizes: list[int] = head["sizes"]
        self.jobs = [Job(*fields) for fields in head["jobs"]]
        self.is_wrapped: bool = head["is_wrapped"]

    def part_of(self, job: Job) -> bytes:
        with open(self._path, "rb") as file:
            file.seek(self._start + sum(self._sizes[: job.part]))
            return zlib.decompress(file.read(self._sizes[job.part]))
