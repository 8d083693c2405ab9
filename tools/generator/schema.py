"""What makes the table valid. Each message names the entry at fault."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from amdgpu_targets._table.processor import SETTINGS, Processor
from amdgpu_targets._table.table import Table, fault
from generator.forms import Section, describe, fits

# Names are written into Starlark, CMake and C as they are, so they stay this plain.
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]*")
_FEATURE_EDIT = re.compile(r"[+-]?[a-z0-9][a-z0-9_-]*")
_TEXT = re.compile(r"[A-Za-z0-9][A-Za-z0-9 ./+-]*")
_SETTING = re.compile("selectable|marked|none")

# Key -> a type, a pattern for a string, or a list of either.
KEYS: dict[str, Any] = {
    **dict.fromkeys(("like", "generic", "replaced_by", "subarch", "major_subarch"), NAME),
    **dict.fromkeys(("twin_of", "fold_hazard"), NAME),
    **dict.fromkeys(SETTINGS, _SETTING),
    **{key: kind for key, kind in Processor.__annotations__.items() if kind in (int, bool)},
    "kind": re.compile("dgpu|igpu|dcgpu|generic"),
    "aliases": [NAME],
    "subarch_aliases": [NAME],
    "features": [_FEATURE_EDIT],
    "backend_features": [_FEATURE_EDIT],
    "products": [_TEXT],
    "generation": _TEXT,
    **dict.fromkeys(("no_fold_reason", "no_fold_source"), re.compile("[ -~]+")),
    "llvm_until": int,
    "isa_version": re.compile(r"[0-9]+\.[0-9]+\.[0-9]+"),
    "wave_sizes": [int],
}
# Some facts of a processor, as llvm.toml gives them for a release in development.
FACTS = Section({}, {key: form for key, form in KEYS.items() if key in Processor._fields})
# Twins agree in these, and in every number but those that identify them.
_TWIN_KEYS = ("generic", "features", "backend_features", "wave_sizes", "wgp_mode", *SETTINGS)
_TWIN_PREFIXES = ("lds_", "sgpr_", "vgpr_", "agpr_", "max_")


def checked_table(processors: Mapping[str, Any], families: Mapping[str, Any]) -> Table:
    """The table of processors.toml and families.toml.

    Raises:
        TargetError: For the first fault in it.
    """
    for name, entry in processors.items():
        _check_entry(name, entry)
    for name, rule in families["current"].items():
        _check_family(name, rule)
    if "all" not in families["current"]:
        raise fault("all", "this family is missing; put `all = {}` under [current]")
    table = Table(processors, families)
    _check_relations(table.processors, {**table.families, **table.retired_families})
    return table


def _check_entry(name: str, entry: object) -> None:
    """Checks the keys of one processor, before anything is inherited."""
    if not (isinstance(entry, dict) and NAME.fullmatch(name) and name == name.lower()):
        raise fault(name, "an entry is a section with a lower-case name, such as [gfx1100]")
    for key, value in entry.items():
        if key not in KEYS:
            raise fault(name, f"unknown key `{key}`; docs/adding-a-gpu.md lists the keys")
        if not fits(value, KEYS[key]):
            raise fault(name, f"`{key}` is {value!r}, and must be {describe(KEYS[key])}")
    if len({"no_fold_reason", "no_fold_source"} & entry.keys()) == 1:
        raise fault(name, "`no_fold_reason` and `no_fold_source` go together; add the other")
    if "fold_hazard" in entry and ("no_fold_reason" in entry or "generic" not in entry):
        raise fault(name, "only a GPU that folds has a `fold_hazard`; remove it")
    if entry.get("wave_sizes", [32]) not in ([32], [64], [32, 64]):
        raise fault(name, "`wave_sizes` must be [32], [64] or [32, 64]")


def _check_family(name: str, rule: object) -> None:
    if not (
        NAME.fullmatch(name)
        and isinstance(rule, dict)
        and all(key in ("pattern", "kind") and isinstance(rule[key], str) for key in rule)
    ):
        raise fault(name, 'a family looks like gfx110X-dgpu = {pattern = "gfx110?", kind = "dgpu"}')


def _check_relations(
    processors: Mapping[str, Processor], families: Mapping[str, Sequence[str]]
) -> None:
    """Checks what entries say of each other."""
    owners: dict[str, str] = {}

    def claim(owner: str, what: str) -> None:
        if what in owners:
            raise fault(owner, f"{what} already belongs to {owners[what]}")
        owners[what] = owner

    for p in processors.values():
        for name in (p.name, *p.aliases):
            claim(p.name, f"the name {name.lower()}")
        claim(p.name, f"elf_mach {p.elf_mach:#x}")
        for subarch in filter(None, (p.subarch, *p.subarch_aliases)):
            claim(p.name, f"subarch {subarch}")
        if p.replaced_by and p.replaced_by not in processors:
            raise fault(p.name, f"its `replaced_by`, {p.replaced_by}, is not in the table")
        if p.generic:
            _check_member(p, processors[p.generic])
        if p.twin_of:
            _check_twin(p, processors)

    for name, members in families.items():
        claim(name, f"the name {name.lower()}")
        if not members:
            raise fault(name, "no current GPU fits this family")
        if unknown := [member for member in members if member not in processors]:
            raise fault(name, f"unknown member {', '.join(unknown)}")


def _check_member(member: Processor, generic: Processor) -> None:
    if member.is_generic or not generic.is_generic:
        raise fault(member.name, f"only a GPU has a `generic`, and {generic.name} must be one")
    lacking = sorted(generic.capabilities - member.capabilities)
    lacking += [name for name in generic.settings if name not in member.settings]
    if lacking:
        raise fault(
            member.name, f"its generic {generic.name} has {', '.join(lacking)}; it does not"
        )


def _check_twin(twin: Processor, processors: Mapping[str, Processor]) -> None:
    order = list(processors)
    if twin.twin_of not in order[: order.index(twin.name)] or processors[twin.twin_of].twin_of:
        raise fault(twin.name, f"`twin_of` is {twin.twin_of}, and must be the first GPU of the set")
    first = processors[twin.twin_of]
    if twin.is_generic or first.is_generic or len(twin.name) != len(first.name):
        raise fault(twin.name, "twins are GPUs whose names have the same length")
    keys = (k for k in Processor._fields if k in _TWIN_KEYS or k.startswith(_TWIN_PREFIXES))
    if differing := [key for key in keys if getattr(twin, key) != getattr(first, key)]:
        raise fault(twin.name, f"it is no twin of {first.name}: see {', '.join(differing)}")
