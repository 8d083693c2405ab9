"""Which code object runs on a GPU, and which may share a bundle.

amdgpu/runtime/match.c and amdgpu/private/model/match.bzl follow the same rules.
"""

import re
from collections.abc import Iterable
from itertools import combinations as pairs

from .._ids.parser import TargetID
from .._ids.target_id import Settings, combinations, join_id, split_id
from .._table.processor import SETTINGS
from .._table.table import table

_ISA_NAME = re.compile(
    r"(?:amdgcn-amd-amdhsa-(?:unknown)?-)?(gfx[a-z0-9-]+(?::(?:sramecc|xnack)[+-])*)"
)


def parse_isa(text: str) -> tuple[str, Settings] | None:
    """A name as the runtime reports it, or None if malformed. It may be newer than the table."""
    if not (match := _ISA_NAME.fullmatch(text)):
        return None
    name, settings = split_id(match[1])
    known = table().processors.get(name)
    if len(settings) != match[1].count(":"):
        return None
    if known and any(getattr(known, setting) == "none" for setting in settings):
        return None
    return name, settings


def generic_of(name: str) -> str | None:
    known = table().processors.get(name)
    return known.generic if known else None


def best_match(agent_isa: str, code_objects: Iterable[str]) -> str | None:
    """The code object to load on a GPU, or None.

    Exact beats generic, then more settings beat fewer, then the earlier one wins. A code object
    that sets xnack or sramecc needs a GPU whose name says the same. Malformed names match nothing.
    """
    if not (agent := parse_isa(agent_isa)):
        return None
    gpu, modes = agent
    ranked = {}
    for text in code_objects:
        if parsed := parse_isa(text):
            name, settings = parsed
            if name in (gpu, generic_of(gpu)) and settings.items() <= modes.items():
                ranked[text] = (name == gpu, len(settings))
    return max(ranked, key=ranked.__getitem__, default=None)


def full_forms(target_id: str) -> list[str]:
    """Every ID that fixes all of a GPU's selectable settings, and agrees with those given."""
    name, fixed = split_id(target_id)
    modes = combinations(table().processors[name].settings, ("-", "+"))
    return [join_id(name, mode) for mode in modes if fixed.items() <= mode.items()]


def bundle_conflict(target_ids: Iterable[str]) -> tuple[str, str] | None:
    """Two IDs that cannot share an offload bundle, or None.

    That is clang's rule: among the sorted IDs of one processor, none may name a setting that the
    first does not. Clang lets one more case pass, which is refused here: two IDs that fit the same
    GPU equally well.

    Raises:
        TargetError: For an invalid ID.
    """
    groups: dict[str, list[Settings]] = {}
    for text in sorted({str(TargetID.parse(text)) for text in target_ids}):
        name, settings = split_id(text)
        groups.setdefault(name, []).append(settings)
    for name, group in groups.items():
        for a, b in pairs(group, 2):
            one_each = len(a) == len(b) < len(SETTINGS) and a.keys() != b.keys()
            if one_each or (a is group[0] and b.keys() - a.keys()):
                return join_id(name, a), join_id(name, b)
    return None
