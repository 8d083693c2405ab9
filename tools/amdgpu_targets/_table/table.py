"""Loads the data files into the table."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from functools import cache, cached_property
from typing import Any

from .._errors import TargetError
from .data_files import read_data
from .processor import Processor

# What an entry may leave out. None of the first group is inherited.
_OWN_DEFAULTS: dict[str, Any] = {
    "generic": None,
    "aliases": (),
    "products": (),
    "llvm_until": None,
    "replaced_by": None,
    "generic_version": 0,
    "subarch": None,
    "subarch_aliases": (),
    "no_fold_reason": None,
    "no_fold_source": None,
    "fold_hazard": None,
    "twin_of": None,
}
_OWN_REQUIRED = ("kind", "llvm_since", "isa_version", "elf_mach")
_INHERITED_DEFAULTS: dict[str, Any] = {
    "by_name_only": False,
    "major_subarch": None,
    "sramecc_since": 0,
    "features": frozenset(),
    "backend_features": frozenset(),
}


def fault(name: str, cause: str) -> TargetError:
    return TargetError(f"table entry {name}: {cause}")


class Table:
    """Processors and families, in table order."""

    def __init__(self, processors: Mapping[str, Any], families: Mapping[str, Any]) -> None:
        resolved: dict[str, dict[str, Any]] = {}
        self.processors = {
            name: _processor(name, _resolve(name, processors, resolved, ()), resolved, processors)
            for name in processors
        }
        self.current = [p for p in self.processors.values() if not p.replaced_by]
        self.families = {
            name: self._family(rule) for name, rule in families.get("current", {}).items()
        }
        self.retired_families: dict[str, list[str]] = families.get("retired", {})

    def _family(self, rule: Mapping[str, str]) -> tuple[str, ...]:
        return tuple(
            p.name
            for p in self.current
            if not (p.is_generic or p.by_name_only)
            and p.kind == rule.get("kind", p.kind)
            and ("pattern" not in rule or fnmatchcase(p.name, rule["pattern"]))
        )

    def members(self, generic: str) -> tuple[str, ...]:
        return tuple(p.name for p in self.current if p.generic == generic)

    @cached_property
    def by_name(self) -> dict[str, Processor]:
        """Processors by name and by alias."""
        return {name: p for p in self.processors.values() for name in (p.name, *p.aliases)}

    @cached_property
    def feature_names(self) -> list[str]:
        return sorted({name for p in self.current for name in p.capabilities})


def _resolve(
    name: str, entries: Mapping[str, Any], done: dict[str, dict[str, Any]], path: tuple[str, ...]
) -> dict[str, Any]:
    """An entry with all that it inherits."""
    if name in done:
        return done[name]
    if name in path:
        raise fault(name, f"`like` goes in a circle: {' -> '.join((*path, name))}")
    entry = entries[name]
    for key in ("like", "generic"):
        if entry.get(key, name) not in entries:
            raise fault(name, f"its `{key}`, {entry[key]}, is not in the table")
    parent = entry.get("like", entry.get("generic"))
    base = _resolve(parent, entries, done, (*path, name)) if parent else _INHERITED_DEFAULTS
    facts = {k: v for k, v in base.items() if k not in _OWN_REQUIRED} | _OWN_DEFAULTS
    facts |= {k: tuple(v) if isinstance(v, list) else v for k, v in entry.items() if k != "like"}
    for key in ("features", "backend_features"):
        facts[key] = _edit_features(name, base[key], entry.get(key, ()))
    done[name] = facts
    return facts


def _edit_features(name: str, inherited: frozenset[str], edits: Iterable[str]) -> frozenset[str]:
    features = set(inherited)
    for edit in edits:
        if not edit.startswith("-"):
            features.add(edit.removeprefix("+"))
        elif edit[1:] in features:
            features.remove(edit[1:])
        else:
            raise fault(name, f"it removes {edit[1:]}, which it does not inherit")
    return frozenset(features)


def _processor(
    name: str, facts: dict[str, Any], done: dict[str, dict[str, Any]], entries: Mapping[str, Any]
) -> Processor:
    if missing := [key for key in Processor._fields[1:] if key not in facts]:
        raise fault(name, f"it needs {', '.join(missing)}")
    head = _resolve(facts["generic"], entries, done, ()) if facts["generic"] else facts
    derived = {
        "major_subarch": facts["major_subarch"] or head["subarch"],
        "features": facts["features"] | {f"wavefrontsize{facts['wave_sizes'][0]}"},
    }
    return Processor(name, **facts | derived)


@cache
def table() -> Table:
    """The package's own table."""
    return Table(read_data("processors.toml"), read_data("families.toml"))
