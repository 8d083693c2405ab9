"""Checks the host half of an `rdc` dep whose device half is linked with another wave size."""

from __future__ import annotations

from ..._errors import TargetError
from ..clang import unoptimized_ir
from ..requests import HostWave


def run(request: HostWave) -> int:
    if unoptimized_ir(request.command) != unoptimized_ir([*request.command, *request.other_wave]):
        raise TargetError(
            f"the host code of {request.source} depends on the wave size, and its kernels are "
            f"linked here with another one. Give {request.dep} the same `families` and "
            "`wavefront_size` as this target"
        )
    with open(request.output, "wb"):
        return 0
