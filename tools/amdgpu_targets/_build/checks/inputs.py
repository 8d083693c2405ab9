"""The files that went into a link."""

from __future__ import annotations

from typing import NamedTuple

from ..._errors import TargetError
from ..._formats import bitcode, elf
from ..._formats.code_object import CodeObject
from ..._formats.region import Region
from ..requests import Unit


class Input(NamedTuple):
    source: str
    """The file that the user named."""
    unit: Unit | None
    functions: list[bitcode.Function]
    """Those of bitcode."""
    machine_code: CodeObject | None


def read_input(path: str, unit: Unit | None = None) -> Input:
    source = unit.source if unit else path
    with open(path, "rb") as file:
        data = file.read()
    if data.startswith(bitcode.MAGIC):
        return Input(source, unit, bitcode.functions(data), None)
    if data.startswith(elf.MAGIC):
        return Input(source, unit, [], CodeObject(Region.of(data)))
    raise TargetError(f"{source} gave neither bitcode nor an object file; check its options")


def read_inputs(units: list[Unit], objects: list[str]) -> list[Input]:
    """The inputs in the order of `objects`: a library's own, and then those of its deps."""
    compiled = {unit.output: unit for unit in units}
    return [read_input(path, compiled.get(path)) for path in objects]
