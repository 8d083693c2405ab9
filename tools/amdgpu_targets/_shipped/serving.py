"""Which of some alternatives a GPU loads, or why it loads none."""

from collections.abc import Sequence
from typing import NamedTuple

from .._clang import OLDEST_LLVM
from .._detect.gpu import Gpu
from .._ids.target_id import Settings, combinations, join_id, split_id
from .._planning.match import best_match, generic_of, parse_isa
from .._table.processor import SETTINGS
from .._table.rocm import Release, kpack_loaders
from .._table.table import table
from .entry import SPIRV, Entry
from .runtime import objections


class Outcome(NamedTuple):
    code_objects: Sequence[str] = ()
    """What it loads: several only if that depends on its mode."""
    cause: str | None = None
    notes: Sequence[str] = ()
    to_add: Sequence[str] = ()
    """Selectors that would serve it."""
    flags: Sequence[str] = ()
    """Other build flags that it needs."""
    is_absent: bool = False
    """Whether there is nothing at all for its processor."""


def fault_of(entry: Entry) -> str | None:
    """Why no GPU can use an entry."""
    if entry.is_mislabelled:
        return f"the entry labelled {entry.label} holds a code object for {entry.target_id}"
    # Only HIP loads bundles.
    problem = entry.problem or entry.why_hip_skips or (entry.is_in_bundle and entry.hip_problem)
    return f"the {entry.target_id} code {problem}" if problem else None


def _none_is_near(name: str, entries: Sequence[Entry]) -> Outcome:
    wanted = [name, *filter(None, [generic_of(name)])]
    for entry in entries:
        if entry.target_id.partition(":")[0] in wanted:
            listed = (e.serves.partition(":")[0] for e in entries if e.target_id == entry.target_id)
            narrowed = (
                f"the {entry.target_id} code is listed only for {', '.join(dict.fromkeys(listed))}"
            )
            return Outcome(cause=fault_of(entry) or narrowed, to_add=[name])
    cause = f"no code object is for {' or '.join(wanted)}"
    if not (known := table().processors.get(name)):
        cause += "; the table lacks it, so add it with amdgpu.gpu"
    elif known.llvm_since > OLDEST_LLVM:
        planned = [name] if known.no_fold_reason else wanted
        since = min(table().processors[n].llvm_since for n in planned)
        cause += f"; building one needs LLVM {since}" if since > OLDEST_LLVM else ""
    return Outcome(cause=cause, to_add=[name], is_absent=True)


def _settings_differ(
    name: str, missed: list[Settings], near: list[str], used: list[str]
) -> Outcome:
    settings = [split_id(text)[1] for text in near]
    differing = [s for s in used if any(o.get(s, missed[0][s]) != missed[0][s] for o in settings)]
    cause = f"{join_id(name, missed[0])} cannot load {' or '.join(near)}"
    cause += f", whose {' or '.join(differing)} setting differs" if differing else ""
    # With the same settings as the others, the new ones can share their bundle.
    return Outcome(cause=cause, to_add=[join_id(name, {s: m[s] for s in used}) for m in missed])


def _loading(picked: Sequence[Entry], gpu: Gpu, rocm: Release | None) -> Outcome:
    """A runtime does not fall back on another entry when the one that it picks fails."""
    if fault := next(filter(None, map(fault_of, picked)), None):
        return Outcome(cause=fault)
    found = [objection for entry in picked for objection in objections(entry, gpu, rocm)]
    if certain := [objection for objection in found if objection.is_certain]:
        flags = [objection.flag for objection in certain if objection.flag]
        to_add = [split_id(gpu.target_id)[0]] if flags or picked[0].target_id == SPIRV else []
        return Outcome(cause=certain[0].text, to_add=to_add, flags=flags)
    code_objects = dict.fromkeys(entry.target_id for entry in picked)
    return Outcome(list(code_objects), notes=list(dict.fromkeys(o.text for o in found)))


def _serve(gpu: Gpu, entries: Sequence[Entry], rocm: Release | None) -> Outcome:
    """A GPU whose settings are not known has to be served in each mode."""
    name, fixed = split_id(gpu.target_id)
    offered = [(entry.serves, entry) for entry in entries]
    labels = dict.fromkeys(label for label, _ in offered)
    near = [label for label in labels if label.partition(":")[0] in (name, generic_of(name))]
    used = [s for s in SETTINGS if any(f":{s}" in label for label in near)]
    open_settings = [s for s in used if s not in fixed]
    modes: list[Settings] = [{**fixed, **m} for m in combinations(open_settings, ("-", "+"))]

    fallback = SPIRV if SPIRV in labels else None
    matches = [best_match(join_id(name, mode), near) or fallback for mode in modes]
    if missed := [mode for mode, match in zip(modes, matches, strict=True) if not match]:
        if valid := [label for label in near if parse_isa(label)]:
            outcome = _settings_differ(name, missed, valid, used)
        else:
            outcome = _none_is_near(name, entries)
        return outcome._replace(flags=["policy=exact"] if gpu.loads_no_generics else [])
    picked = [
        entry for match in dict.fromkeys(matches) for label, entry in offered if label == match
    ]
    return _loading(picked, gpu, rocm)


def serve(gpu: Gpu, entries: Sequence[Entry], rocm: Release | None) -> Outcome:
    seen = [entry for entry in entries if not entry.why_hip_skips]
    outcome = _serve(gpu, seen, rocm)
    # An entry that HIP skips explains more than "no code object" does.
    return _serve(gpu, entries, rocm) if outcome.cause and len(seen) < len(entries) else outcome


def serve_from_kpack(
    gpu: Gpu, entries: Sequence[Entry], gaps: Sequence[str], rocm: Release | None
) -> Outcome:
    """As `serve`, for a bundle of a split library. No build flag of ours gives a kpack file."""
    loaders = kpack_loaders()
    if rocm and rocm.is_at_most(loaders.no_loader):
        return Outcome(
            cause=f"its device code is in kpack files, which ROCm {rocm.name} cannot load"
        )
    outcome = serve(gpu, entries, rocm)._replace(to_add=(), flags=())
    if outcome.cause or (rocm and not rocm.is_before(loaders.every_file)):
        return outcome
    problem = (
        f"is in a kpack file that lacks some bundles, and ROCm {loaders.first_file_only} "
        "opens no other file; remove that file, or complete it"
    )
    cause = serve(gpu, [*entries, *(Entry(gap, gap, problem, None, 0) for gap in gaps)], rocm).cause
    if cause and rocm and rocm.is_at_most(loaders.first_file_only):
        return Outcome(cause=cause)
    return outcome._replace(notes=[*outcome.notes, *filter(None, [cause])])
