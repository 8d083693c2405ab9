"""Checks the data files before anything is generated from them."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from amdgpu_targets import TargetError
from amdgpu_targets._table.data_files import read_data
from amdgpu_targets._table.table import Table
from generator.forms import Each, Section, misfits
from generator.schema import FACTS, NAME, checked_table

_LINE = re.compile(r"[ -~]+")
_VERSION = re.compile(r"[12]?[0-9]\.[0-9]+")
_LLVM = re.compile("[1-9][0-9]")
_QUIRKS = {"silent_features": [NAME], "unreliable_waves": [NAME]}
_CHANGE = Section({"why": _LINE, "processors": [str], "facts": dict})
_ENCODINGS = {
    "what": _LINE,
    "lengths": NAME,
    "harmless_with": [re.compile("(sramecc|xnack)[+-]")],
    "affected": [dict],
}
_EXPLANATION = {"reason": _LINE, "source": _LINE, "features": [NAME], "kernels": [NAME]}

_FORMS = {
    "families.toml": Section({"current": dict}, {"retired": Each(NAME, [NAME])}),
    "instructions.toml": Section(
        {
            "lengths": Each(NAME, [dict]),
            "gpus": Each(NAME, Section(_ENCODINGS)),
            "hazards": Each(NAME, Section(_ENCODINGS | _EXPLANATION)),
        }
    ),
    "llvm.toml": Section(
        {
            "mode_features": [NAME],
            "twins_audited": [int],
            "read_only_features": Each(NAME, _LINE),
            "harmless_differences": Section(
                {"member": Each(NAME, _LINE), "generic": Each(NAME, _LINE)}
            ),
            "releases": Each(_LLVM, Section(_QUIRKS)),
        },
        {"development": Each(_LLVM, Section({**_QUIRKS, "commit": NAME, "changes": [dict]}))},
    ),
    "offload.toml": Each(
        NAME,
        Section(
            {"description": _LINE, "names": [NAME]},
            {"aliases": Each(NAME, NAME), "virtual": Each(NAME, NAME)},
        ),
    ),
    "products.toml": Each(NAME, Section({}, {"names": [str], "ryzen": [str], "pci_ids": [str]})),
    "rocm.toml": Section(
        {
            "hip_library": Each(_VERSION, int),
            "kpack": Section(
                dict.fromkeys(("no_loader", "first_file_only", "every_file"), _VERSION)
            ),
            "missed_by_hip": Each(NAME, [_VERSION]),
            "need_whole_labels": [_VERSION],
            "releases": Each(
                _VERSION,
                Section(
                    {"code_object_version": int, "generics": [NAME], "source": _LINE},
                    {"runtime_version": _VERSION, "spirv": bool},
                ),
            ),
        }
    ),
}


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
    length = Section(dict.fromkeys(("mask", "value", "words"), int))
    affected = Section(dict.fromkeys(("mask", "first", "last"), int))
    for name, rows in data["lengths"].items():
        for row in rows:
            yield from misfits(row, length, f"lengths.{name}")
    for kind in ("gpus", "hazards"):
        for name, entry in data[kind].items():
            if entry["lengths"] not in data["lengths"]:
                yield f"[{kind}.{name}] refers to {entry['lengths']}, which is not in [lengths]"
            for row in entry["affected"]:
                yield from misfits(row, affected, f"{kind}.{name}.affected")


def _change_faults(development: dict[str, Any]) -> Iterator[str]:
    for number, release in development.items():
        path = f"development.{number}.changes"
        for change in release["changes"]:
            yield from misfits(change, _CHANGE, path)
            yield from misfits(change["facts"], FACTS, f"{path}.facts")


def _inconsistencies(name: str, data: dict[str, Any]) -> Iterator[str]:
    if name == "llvm.toml":
        yield from _change_faults(data.get("development", {}))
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
    data = {name: read_data(name) for name in _FORMS}
    for name, form in _FORMS.items():
        # Both are lazy, so the second sees only data that has the right form.
        faults = chain(misfits(data[name], form), _inconsistencies(name, data[name]))
        if cause := next(faults, None):
            raise TargetError(f"{name}: {cause}")
    table = checked_table(read_data("processors.toml"), data["families.toml"])
    if cause := next(_unknown_names(data, table), None):
        raise TargetError(cause)
