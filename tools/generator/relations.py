"""What the entries of the table may say of each other. Each message names the entry at fault."""

from collections.abc import Mapping, Sequence
from typing import Any

from amdgpu_targets._table.processor import SETTINGS, Processor
from amdgpu_targets._table.table import Table, fault
from generator.schema import check_form

# Twins agree in these, and in every number but those that identify them.
_TWIN_KEYS = ("generic", "features", "backend_features", "wave_sizes", "wgp_mode", *SETTINGS)
_TWIN_PREFIXES = ("lds_", "sgpr_", "vgpr_", "agpr_", "max_")


def checked_table(processors: Mapping[str, Any], families: Mapping[str, Any]) -> Table:
    """The table of processors.toml and families.toml.

    Raises:
        TargetError: For the first fault in it.
    """
    check_form("processors.toml", processors)
    check_form("families.toml", families)
    for name, entry in processors.items():
        _check_folding(name, entry)
    if "all" not in families["current"]:
        raise fault("all", "this family is missing; put `all = {}` under [current]")
    table = Table(processors, families)
    _check_relations(table.processors, {**table.families, **table.retired_families})
    return table


def _check_folding(name: str, entry: Mapping[str, Any]) -> None:
    if len({"no_fold_reason", "no_fold_source"} & entry.keys()) == 1:
        raise fault(name, "`no_fold_reason` and `no_fold_source` go together; add the other")
    if "fold_hazard" in entry and ("no_fold_reason" in entry or "generic" not in entry):
        raise fault(name, "only a GPU that folds has a `fold_hazard`; remove it")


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
