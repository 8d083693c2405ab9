"""Checks the data files before anything is generated from them."""

from collections.abc import Iterator
from typing import Any

from amdgpu_targets import TargetError
from amdgpu_targets._table.data_files import read_data
from amdgpu_targets._table.table import Table
from generator.relations import checked_table
from generator.schema import SCHEMAS, check_form


def _release_faults(releases: dict[str, Any]) -> Iterator[str]:
    numbers = [[int(part) for part in name.split(".")] for name in releases]
    if not numbers:
        yield "`releases` is empty"
    if numbers != sorted(numbers):
        yield f"`releases` must be oldest first, and are {', '.join(releases)}"


def _offload_faults(groups: dict[str, Any]) -> Iterator[str]:
    for kind, group in groups.items():
        for name in (*group.get("aliases", {}).values(), *group.get("virtual", {})):
            if name not in group["names"]:
                yield f"[{kind}] refers to {name}, which is not among its `names`"


def _instruction_faults(data: dict[str, Any]) -> Iterator[str]:
    for kind in ("gpus", "hazards"):
        for name, entry in data[kind].items():
            if entry["lengths"] not in data["lengths"]:
                yield f"[{kind}.{name}] refers to {entry['lengths']}, which is not in [lengths]"


def _inconsistencies(name: str, data: dict[str, Any]) -> Iterator[str]:
    if name in ("llvm.toml", "rocm.toml"):
        yield from _release_faults(data["releases"])
    elif name == "instructions.toml":
        yield from _instruction_faults(data)
    elif name == "offload.toml":
        yield from _offload_faults(data)


def _unknown_names(data: dict[str, Any], table: Table) -> Iterator[str]:
    """What one file says of a name that another should have."""
    generics = [p.name for p in table.current if p.is_generic]
    members = {p.name: p for p in table.current if p.generic}
    for release in data["rocm.toml"]["releases"].values():
        for name in sorted(set(release["generics"]).difference(generics)):
            yield f"rocm.toml: {name} is no generic of processors.toml"
    for name in sorted(data["rocm.toml"]["missed_by_hip"].keys() - members.keys()):
        yield f"rocm.toml: {name} is no GPU of processors.toml that has a generic"
    for name in sorted(data["products.toml"].keys() - table.processors.keys()):
        yield f"products.toml: {name} is not in processors.toml"
    for p in members.values():
        if p.fold_hazard and p.fold_hazard not in data["instructions.toml"]["hazards"]:
            yield f"instructions.toml: [hazards.{p.fold_hazard}] is missing, and {p.name} names it"


def validate() -> None:
    """Raises `TargetError` for the first fault in the data files."""
    data = {name: read_data(name) for name in SCHEMAS}
    table = checked_table(data["processors.toml"], data["families.toml"])
    for name in sorted(data.keys() - {"processors.toml", "families.toml"}):
        check_form(name, data[name])
        if cause := next(_inconsistencies(name, data[name]), None):
            raise TargetError(f"{name}: {cause}")
    if cause := next(_unknown_names(data, table), None):
        raise TargetError(cause)
