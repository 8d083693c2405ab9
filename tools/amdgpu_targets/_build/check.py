"""The validation action: checks a library's code objects against its plan and its sources."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import redirect_stderr
from typing import Any

from .._errors import TargetError
from .._formats.code_object import CodeObject
from .._formats.region import Region
from . import (
    check_headers,
    check_instructions,
    check_kernels,
    check_options,
    check_registers,
    check_target,
    check_weak,
)
from .findings import Finding, report
from .inputs import read_inputs
from .units import units_of


def _findings(request: dict[str, Any], planned: dict[str, Any]) -> Iterator[Finding]:
    target, units = planned["target"], units_of(request, planned["units"])
    for unit in units:
        yield from check_options.check(target["id"], unit)
        if unit.depfile:
            yield from check_headers.check(target["id"], unit, unit.depfile)
    with open(planned["file"], "rb") as file:
        built = CodeObject(Region.of(file.read()))
    inputs = read_inputs(units, planned["objects"])
    if wrong := list(check_target.check(target, built, inputs, planned["prebuilt"])):
        yield from wrong
        return
    yield from check_kernels.check(target["id"], built, inputs, planned["prebuilt"])
    for gpu in planned["unfolded_gpus"]:
        yield from check_instructions.check(target["id"], built, gpu, bool(planned["prebuilt"]))
    yield from check_weak.check(target["id"], inputs)
    if planned["generated"]:
        yield from check_registers.check(target, built, inputs, planned["generated"])


def run(request: dict[str, Any]) -> int:
    findings: list[Finding] = []
    for planned in request["code_objects"]:
        try:
            findings += _findings(request, planned)
        except TargetError as error:
            name = planned["prebuilt"] or planned["file"]
            findings.append(Finding(planned["target"]["id"], f"cannot read {name}: {error}"))
    for fold in request["folds"]:
        from . import check_fold

        for unit in units_of(request, fold["units"]):
            findings += check_fold.check(
                unit, fold["generic"], fold["gpus"], fold["is_named"], request["hip_include"]
            )
    with open(request["output"], "w", encoding="utf-8", errors="backslashreplace") as output:
        if not request["is_recorded"]:
            return report(request["label"], findings, request["is_strict"])
        # For this module's own tests, which read what the build would have printed and returned.
        with redirect_stderr(output):
            print(f"status {report(request['label'], findings, request['is_strict'])}", file=output)
        return 0
