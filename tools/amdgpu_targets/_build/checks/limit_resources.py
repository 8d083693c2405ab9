"""Holds kernels against the limits of an `amdgpu_resource_test`, and writes that test's script."""

from __future__ import annotations

import shlex
from collections.abc import Iterator

from ..._errors import TargetError
from ..._formats.resources import Resources
from ..mangling import readable
from ..requests import LimitResources, Measured
from .list_resources import measure


def _excesses(kernel: Resources, has_dynamic_stack: bool, limits: dict[str, int]) -> Iterator[str]:
    for name, limit in limits.items():
        bound, _, figure = name.partition("_")
        value = getattr(kernel, figure)
        if value is None:
            yield f"{figure} cannot be worked out for this file, and {name} is {limit}"
        elif value > limit if bound == "max" else value < limit:
            yield f"{figure} is {value}, and {name} is {limit}"
        elif figure == "scratch_bytes" and has_dynamic_stack:
            yield f"{figure} has no bound, as it has a dynamic stack, and {name} is {limit}"


def _verdicts(planned: Measured, limits: dict[str, int]) -> Iterator[list[str]]:
    """For each kernel, the lines that say which limits it is past."""
    built, kernels = measure(planned)
    for kernel in kernels:
        has_dynamic_stack = bool(built.kernels[kernel.name].get(".uses_dynamic_stack"))
        where = f"{readable(kernel.name)} on {planned.id}"
        yield [f"{where}: {text}" for text in _excesses(kernel, has_dynamic_stack, limits)]


def run(request: LimitResources) -> int:
    verdicts: list[list[str]] = []
    generics = []
    for planned in request.code_objects:
        try:
            own = list(_verdicts(planned, request.limits))
        except TargetError as error:
            raise TargetError(f"cannot read {planned.file}: {error}") from None
        verdicts += own
        if any(own) and planned.gpus:
            generics.append(f"{planned.id} is the code for {', '.join(planned.gpus)}.")
    lines = [line for verdict in verdicts for line in verdict]
    summary = (
        f"{request.label}: {verdicts.count([])} of {len(verdicts)} kernels are within the "
        "limits, counting each code object's."
    )
    text = shlex.quote("\n".join([*lines, *generics, summary]))
    with open(request.output, "w", encoding="utf-8") as script:
        script.write(f"#!/bin/sh\nprintf '%s\\n' {text}\nexit {int(bool(lines))}\n")
    return 0
