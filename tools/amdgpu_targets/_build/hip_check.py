"""The validation action of one HIP bundle. Nothing is folded here, so no fold is checked."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .._formats.code_object import CodeObject
from .._formats.region import Region
from . import check_headers, check_kernels, check_options, check_registers, check_target
from .findings import Finding, report
from .hip_pieces import Piece, pieces_of
from .inputs import read_inputs
from .units import units_of


def _findings(request: dict[str, Any], piece: Piece) -> Iterator[Finding]:
    gpu, target = piece.gpus[0], request["targets"][piece.code_object]
    units = units_of(request, request["units"][gpu])
    for unit in units:
        yield from check_options.check(gpu, unit)
        yield from check_headers.check(gpu, unit, unit.depfile or str(piece.depfile))
    if piece.link_errors():
        return
    with open(piece.file, "rb") as file:
        built = CodeObject(Region.of(file.read()))
    inputs = read_inputs(units, [unit.output for unit in units if unit.output])
    if wrong := list(check_target.check(target, built, inputs, None)):
        yield from wrong
        return
    yield from check_kernels.check(target["id"], built, inputs, None)
    if generated := request["generated"].get(gpu):
        yield from check_registers.check(target, built, inputs, generated)


def run(request: dict[str, Any]) -> int:
    findings = [found for piece in pieces_of(request) for found in _findings(request, piece)]
    for unit in units_of(request, request["host_units"]):
        findings += check_headers.check("host", unit, str(unit.depfile))
    with open(request["output"], "w"):
        return report(request["label"], findings, request["is_strict"])
