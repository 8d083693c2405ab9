"""Turns a selection into code objects. amdgpu/private/model/plan.bzl does the same."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from .._errors import TargetError, quote
from .._ids.target_id import Settings, join_id, split_id
from .._table.processor import SETTINGS, Processor
from .._table.rocm import DEFAULT_CODE_OBJECT_VERSION, Release, rocm_release
from .._table.table import table
from .compiler import Compiler
from .selection import parse_exact, parse_requires, parse_selection, selected_gpus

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
    code_object_version: int = DEFAULT_CODE_OBJECT_VERSION
    """What to give clang as `-mcode-object-version`."""

    def as_json(self) -> dict[str, Any]:
        """The plan as every JSON file and command shows it."""
        return {key: getattr(self, key) for key in ("selectors", "gpus", "code_objects", "skipped")}


class _Request(NamedTuple):
    """The arguments of `plan`, in canonical form."""

    selectors: list[str]
    policy: str
    needed: list[str]
    exact: set[str]
    release: Release | None
    compiler: Compiler | None


def _lacking(p: Processor, needed: list[str]) -> list[str]:
    return [name for name in needed if name not in p.capabilities]


def _is_loaded(p: Processor, release: Release | None) -> bool:
    return not release or not p.is_generic or p.name in release.generics


def _can_fold(generic: Processor, settings: Settings, request: _Request) -> bool:
    return (
        not _lacking(generic, request.needed)
        and all(setting in generic.settings for setting in settings)
        and (request.compiler is None or generic.name in request.compiler.processors)
        and _is_loaded(generic, request.release)
    )


def _choose(request: _Request) -> Iterator[tuple[str, Processor, Processor, Settings]]:
    """A (selector, GPU, processor to build for, settings) for each GPU of each selector."""
    processors = table().processors
    for selector in request.selectors:
        name, settings = split_id(selector)
        named_generic = name in processors and processors[name].is_generic
        for member in selected_gpus([selector]).values():
            target = gpu = processors[member]
            wants_generic = named_generic or (
                request.policy == "generic" and not gpu.no_fold_reason
            )
            if gpu.generic and wants_generic and member not in request.exact:
                generic = processors[gpu.generic]
                target = generic if _can_fold(generic, settings, request) else gpu
            yield selector, gpu, target, settings


def _gap(
    p: Processor, settings: Settings, compiler: Compiler | None, release: Release | None
) -> str | None:
    """Why no code object can be built for a processor, or None."""
    if release and not _is_loaded(p, release):
        return f"is not loaded by ROCm {release.name}, and has no GPUs to build instead"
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
    exact: str | Iterable[str] = (),
    rocm: str | None = None,
) -> Plan:
    """The code objects that serve a selection.

    Args:
        selection: Selectors, as people type them.
        policy: `generic` folds GPUs into their generic processor where it is enough, except those
            with a `no_fold_reason`; `exact` gives each its own code object.
        requires: LLVM feature names. `wavefrontsize32` and `wavefrontsize64` ask for a wave size.
        compiler: The compiler to plan for. Without one, all of the table is available.
        exact: A selection of GPUs that never fold, where they are selected.
        rocm: The oldest ROCm release that must load the result, such as `"6.2"`.

    Raises:
        TargetError: For bad input, or a selector of which the compiler can serve nothing.
    """
    if policy not in POLICIES:
        raise TargetError(f"{quote(policy)} is no policy; use generic or exact")
    selectors, needed = parse_selection(selection), parse_requires(requires)
    exact_gpus = parse_exact(exact)
    release = rocm_release(rocm) if rocm and rocm.strip() else None
    request = _Request(selectors, policy, needed, exact_gpus, release, compiler)

    serves: dict[str, set[str]] = {}
    causes: dict[str, dict[str, None]] = {}
    skipped: dict[str, str] = {}
    gaps: dict[str, dict[str, str]] = {}
    for selector, gpu, target, settings in _choose(request):
        if missing := _lacking(gpu, needed):
            skipped[gpu.name] = f"lacks {', '.join(missing)}"
        elif gap := _gap(target, settings, compiler, release):
            gaps.setdefault(selector, {})[gpu.name] = gap
        else:
            code_object = join_id(target.name, settings)
            causes.setdefault(code_object, {})[selector] = None
            # A generic without members is built, and serves no GPU of the table.
            serves.setdefault(code_object, set()).update([] if gpu.is_generic else [gpu.name])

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
        code_object_version=release.code_object_version if release else DEFAULT_CODE_OBJECT_VERSION,
    )
