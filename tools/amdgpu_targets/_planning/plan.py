"""Turns a selection into code objects. amdgpu/private/model/plan.bzl does the same."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from .._errors import TargetError, quote
from .._ids.target_id import Settings, join_id, split_id
from .._table.processor import SETTINGS, Processor
from .._table.table import table
from .compiler import Compiler
from .selection import parse_requires, parse_selection

POLICIES = ("generic", "exact")


class Plan(NamedTuple):
    """What to build. All but `selectors` is in table order."""

    selectors: list[str]
    gpus: list[str]
    """The selected GPUs that a code object serves."""
    code_objects: list[str]
    skipped: dict[str, str]
    """The other selected GPUs, each with its reason."""
    serves: dict[str, list[str]]
    """The selected GPUs of each code object."""
    causes: dict[str, list[str]]
    """The selectors that asked for each code object."""
    warning: str | None

    def as_json(self) -> dict[str, Any]:
        """The plan as every JSON file and command shows it."""
        return {key: getattr(self, key) for key in ("selectors", "gpus", "code_objects", "skipped")}


def _compiler_gap(p: Processor, settings: Settings, compiler: Compiler | None) -> str | None:
    if compiler is None:
        return None
    if p.name not in compiler.processors:
        if p.llvm_since > compiler.llvm:
            return f"needs LLVM {p.llvm_since}; this compiler is LLVM {compiler.llvm}"
        return f"is unknown to this compiler (LLVM {compiler.llvm}); use one that has it"
    if "sramecc" in settings and p.sramecc_since > compiler.llvm:
        return f"needs LLVM {p.sramecc_since} to set sramecc; this compiler is LLVM {compiler.llvm}"
    return None


def _order(target_id: str) -> tuple[int, list[int]]:
    name, settings = split_id(target_id)
    signs = [("", "-", "+").index(settings.get(setting, "")) for setting in SETTINGS]
    return list(table().processors).index(name), signs


def _describe(gaps: dict[str, str]) -> str:
    by_reason: dict[str, list[str]] = {}
    for gpu in sorted(gaps, key=_order):
        by_reason.setdefault(gaps[gpu], []).append(gpu)
    return ". ".join(f"{', '.join(gpus)}: {reason}" for reason, gpus in by_reason.items())


def plan(
    selection: str | Iterable[str],
    *,
    policy: str = "generic",
    requires: str | Iterable[str] = (),
    compiler: Compiler | None = None,
) -> Plan:
    """The code objects that serve a selection.

    Args:
        selection: Selectors, as people type them.
        policy: `generic` folds GPUs into their generic processor where it is enough; `exact`
            gives each its own code object.
        requires: LLVM feature names. `wavefrontsize32` and `wavefrontsize64` ask for a wave size.
        compiler: The compiler to plan for. Without one, all of the table is available.

    Raises:
        TargetError: For bad input, or a selector of which the compiler can serve nothing.
    """
    if policy not in POLICIES:
        raise TargetError(f"{quote(policy)} is no policy; use generic or exact")
    selectors, needed = parse_selection(selection), parse_requires(requires)
    processors = table().processors
    serves: dict[str, set[str]] = {}
    causes: dict[str, dict[str, None]] = {}
    skipped: dict[str, str] = {}
    gaps: dict[str, dict[str, str]] = {}

    def lacking(p: Processor) -> list[str]:
        return [name for name in needed if name not in p.capabilities] if needed else []

    for selector in selectors:
        name, settings = split_id(selector)
        named_generic = name in processors and processors[name].is_generic
        gpus = table().families.get(name) or (table().members(name) if named_generic else [name])
        for gpu in (processors[gpu] for gpu in gpus):
            target = gpu
            if gpu.generic and (named_generic or policy == "generic"):
                generic = processors[gpu.generic]
                if (
                    not lacking(generic)
                    and all(setting in generic.settings for setting in settings)
                    and not _compiler_gap(generic, settings, compiler)
                ):
                    target = generic
            if missing := lacking(gpu):
                skipped[gpu.name] = f"lacks {', '.join(missing)}"
            elif gap := _compiler_gap(target, settings, compiler):
                gaps.setdefault(selector, {})[gpu.name] = gap
            else:
                code_object = join_id(target.name, settings)
                serves.setdefault(code_object, set()).add(gpu.name)
                causes.setdefault(code_object, {})[selector] = None

    served = set().union(*serves.values())
    fruitful = set().union(*causes.values())
    warned: dict[str, str] = {}
    for selector, gpu_gaps in gaps.items():
        unserved = {gpu: gap for gpu, gap in gpu_gaps.items() if gpu not in served}
        if selector not in fruitful and (":" in selector or unserved == gpu_gaps):
            raise TargetError(f"nothing can be built for {selector}. {_describe(gpu_gaps)}")
        skipped |= unserved
        if selector != "all":
            warned |= unserved

    code_objects = sorted(serves, key=_order)
    return Plan(
        selectors=selectors,
        gpus=sorted(served, key=_order),
        code_objects=code_objects,
        skipped={gpu: skipped[gpu] for gpu in sorted(skipped, key=_order)},
        serves={name: sorted(serves[name], key=_order) for name in code_objects},
        causes={name: list(causes[name]) for name in code_objects},
        warning=f"left out {_describe(warned)}" if warned else None,
    )
