"""The validation action: checks a module's code objects against its plan and its sources."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ..._errors import TargetError
from ..._formats.code_object import CodeObject
from ..._formats.region import Region
from ..findings import Finding, report
from ..requests import Built, Check
from . import (
    branches,
    headers,
    instructions,
    kernels,
    names,
    options,
    registers,
    target,
)
from .inputs import read_inputs


def _of_code_object(planned: Built) -> Iterator[Finding]:
    wanted = planned.target
    if not planned.prebuilt and not os.path.getsize(planned.file):
        return  # a device link that leaves symbols for a later one
    with open(planned.file, "rb") as file:
        built = CodeObject(Region.of(file.read()))
    inputs = read_inputs(planned.units, planned.objects)
    if wrong := list(target.check(wanted, built, inputs, planned.prebuilt)):
        yield from wrong
        return
    yield from kernels.check(wanted.id, built, inputs, planned.prebuilt)
    for gpu in planned.unfolded_gpus:
        yield from instructions.check(wanted.id, built, gpu, bool(planned.prebuilt))
    for hazard in planned.hazards:
        yield from instructions.check_hazard(wanted.id, built, hazard, bool(planned.prebuilt))
    if planned.generated:
        yield from registers.check(wanted, built, inputs, planned.generated)


def _findings(request: Check) -> Iterator[Finding]:
    units = [(built.target.id, unit) for built in request.code_objects for unit in built.units]
    units += [("host", unit) for unit in request.host_units]
    declared = headers.Declared(request.declared)
    for where, unit in units:
        yield from options.check(where, unit, declared)
    yield from headers.check(units, declared)
    for planned in request.code_objects:
        try:
            yield from _of_code_object(planned)
        except TargetError as error:
            yield Finding(
                planned.target.id, f"cannot read {planned.prebuilt or planned.file}: {error}"
            )
    yield from names.check(request)
    for found in request.branches:
        yield from branches.check(found)
    if request.folds:
        from . import fold  # Other checks would start more slowly.

        for each in request.folds:
            yield from fold.check(each)


def run(request: Check) -> int:
    with open(request.output, "wb"):
        return report(request.label, _findings(request), request.is_strict)
