"""Whether built files serve a GPU, and what to build if they do not."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from .._detect.gpu import Gpu
from .._errors import TargetError, quote
from .._ids.target_id import join_id, split_id
from .._planning.selection import parse_selection, selected_gpus
from .._table.rocm import Release
from .entry import Entry, Group
from .kpack import GPU_IN_PATH
from .libraries import Library
from .needs import Need
from .serving import Outcome, fault_of, serve, serve_from_kpack
from .tensile import Remark, Tensile

_MOST_LISTED = 8


class Failure(NamedTuple):
    file: str
    cause: str
    bundles: list[int]
    """Which of the file's bundles and embeds fail, counted from 0."""
    part: str | None
    """The same in words, or None if all of the file fails."""
    kernels: Sequence[str] = ()
    """Among loose files, the kernels that fail."""


class Verdict(NamedTuple):
    gpu: str
    code_objects: list[str]
    """What it loads: several only if that depends on its mode, or on the bundle."""
    cause: str | None
    notes: list[str]
    failures: list[Failure]
    to_add: list[str]
    flags: list[str]


def gpus_to_check(selection: Iterable[str]) -> list[Gpu]:
    """The GPUs of a typed selection. A generic stands for its members."""
    if not (gpus := selected_gpus(parse_selection(selection))):
        raise TargetError("'none' leaves nothing to check; name a GPU (gfx942) or a family")
    return [Gpu(target_id) for target_id in gpus]


def _each_once(lists: Iterable[Iterable[str]]) -> list[str]:
    return list(dict.fromkeys(item for items in lists for item in items))


def _some(items: Sequence[str], separator: str = ", ") -> str:
    more = len(items) - _MOST_LISTED
    return separator.join(items[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")


def _kernels(names: Sequence[str]) -> str:
    return f"the kernel{'s' * (len(names) > 1)} {_some(list(map(quote, names)))}"


def _part(groups: Sequence[Group], failing: Sequence[int]) -> str:
    if all(groups[index].embed is not None for index in failing):
        return f"the embed {_some([groups[i].embed or f'number {i + 1}' for i in failing])}"
    numbers, total = _some([str(index + 1) for index in failing]), len(groups)
    if len(failing) == 1:
        return f"1 of {total} bundles, whose kernels alone fail (bundle {numbers} of {total})"
    return f"{len(failing)} of {total} bundles, whose kernels alone fail (bundles {numbers})"


def _failure(library: Library, gpu: str, outcomes: Sequence[Outcome]) -> Failure | None:
    failing = [index for index, outcome in enumerate(outcomes) if outcome.cause]
    if library.problem:
        return Failure(library.name, f"cannot be read: {library.problem}", [], None)
    if library.reference and all(outcome.is_absent for outcome in outcomes):
        paths = [path.replace(GPU_IN_PATH, split_id(gpu)[0]) for path in library.reference.paths]
        cause = f"its device code was split off into {' or '.join(paths)}, which is missing"
        return Failure(library.name, f"{cause} or has none for this GPU", failing, None)
    if not failing:
        return None
    cause = str(outcomes[failing[0]].cause)
    if kernels := [name for index in failing for name in library.groups[index].kernels]:
        part = _kernels(kernels) if len(failing) < len(outcomes) else None
        return Failure(library.name, cause, [], part, kernels)
    part = _part(library.groups, failing) if len(failing) < len(outcomes) else None
    return Failure(library.name, cause, failing, part)


def _summary(failures: Sequence[Failure], files: int, names_file: bool) -> str:
    """One line, in which files that fail for one cause stand together."""
    by_cause: dict[str, list[str]] = {}
    for failure in failures:
        where = f"{failure.file}, {failure.part}" if failure.part else failure.file
        by_cause.setdefault(failure.cause, []).append(where)
    if not names_file and not any(failure.part for failure in failures):
        return "; ".join(by_cause)
    causes = _some([f"{_some(places)}: {cause}" for cause, places in by_cause.items()], "; ")
    failing = len({failure.file for failure in failures})
    return f"{failing} of {files} files: {causes}" if files > 1 else causes


def _verdict(
    libraries: Sequence[Library],
    gpu: Gpu,
    rocm: Release | None,
    names: bool,
    cannot_start: Sequence[Failure],
    remarks: Sequence[Remark],
) -> Verdict:
    @cache
    def outcome_of(entries: tuple[Entry, ...], gaps: tuple[str, ...] | None) -> Outcome:
        if gaps is None:
            return serve(gpu, entries, rocm)
        return serve_from_kpack(gpu, entries, gaps, rocm)

    outcomes = []
    failures = [*cannot_start, *(Failure(r.file, r.text, [], None) for r in remarks if r.is_fatal)]
    files = len(libraries) + len({f.file for f in failures} - {it.name for it in libraries})
    explained = tuple(folder for remark in remarks for folder in remark.folders)
    for library in (it for it in libraries if it.problem or not it.name.startswith(explained)):
        # A host file's bundle for other vendors' GPUs alone asks nothing of this one.
        may_skip = not library.reference and any(group.entries for group in library.groups)
        own = []
        for group in library.groups:
            outcome = outcome_of(_shape(group), group.gaps if library.reference else None)
            if group.is_optional and outcome.cause:
                outcome = Outcome(notes=[f"without {_kernels(group.kernels)}, which others have"])
            own.append(Outcome() if may_skip and not group.entries else outcome)
        if failure := _failure(library, gpu.target_id, own):
            failures.append(failure)
        if library.is_rocms:  # No build flag of ours changes it.
            own = [outcome._replace(to_add=(), flags=()) for outcome in own]
        outcomes += own
    notes = [*(outcome.notes for outcome in outcomes), (remark.text for remark in remarks)]
    return Verdict(
        gpu.target_id,
        [] if failures else _each_once(outcome.code_objects for outcome in outcomes),
        _summary(failures, files, names or files > 1) if failures else None,
        [] if failures else _each_once(notes),
        failures,
        _each_once(outcome.to_add for outcome in outcomes),
        _each_once(outcome.flags for outcome in outcomes),
    )


def _shape(group: Group) -> tuple[Entry, ...]:
    """Its different entries. A library's many bundles mostly have the same."""
    return tuple(dict.fromkeys(entry.shape for entry in group.entries))


def check(
    libraries: Sequence[Library],
    gpus: Sequence[Gpu],
    rocm: Release | None = None,
    names_files: bool = False,
    needs: Mapping[str, Sequence[Need]] | None = None,
    tensile: Sequence[Tensile] = (),
) -> list[Verdict]:
    """One verdict for each different GPU. `names_files` has even a single library named.

    `needs` has the libraries of ROCm that each file expects from the machine.
    """
    cannot_start = [
        Failure(path, cause, [], None)
        for path, own in (needs or {}).items()
        for need in own
        if rocm and (cause := need.why_not_in(rocm))
    ]
    libraries = libraries or [Library("", [Group([])])]
    names = len(libraries) > 1 or (names_files and bool(libraries[0].name))
    different = {gpu.target_id: gpu for gpu in gpus}
    verdicts = []
    for gpu in different.values():
        remarks = [remark for library in tensile if (remark := library.remark(gpu.target_id))]
        verdicts.append(_verdict(libraries, gpu, rocm, names, cannot_start, remarks))
    return verdicts


def with_run_paths(verdict: Verdict, folders: Sequence[str]) -> Verdict:
    """An absolute run path is mostly the build machine's, where it hides a missing library."""
    if verdict.cause or not folders:
        return verdict
    shown = _some(["".join(filter(str.isprintable, folder)) for folder in folders])
    note = f"it has the absolute run path {shown}, which other machines may lack"
    return verdict._replace(notes=[*verdict.notes, note])


def _is_selector(text: str) -> bool:
    try:
        return parse_selection(text) == [text]
    except TargetError:
        return False


def fixing_flags(libraries: Sequence[Library], verdicts: Sequence[Verdict]) -> str | None:
    """Bazel flags that keep what the files serve, and add what they miss."""
    if not (missing := _each_once(verdict.to_add for verdict in verdicts)):
        return None
    own = (library for library in libraries if not library.is_rocms)
    shapes = dict.fromkeys(_shape(group) for library in own for group in library.groups)
    entries = [entry for shape in shapes for entry in shape if not fault_of(entry)]
    whole = {entry.target_id for entry in entries if not entry.is_alias}
    built = dict.fromkeys(
        # Code that is listed only under its GPUs' names was built for a selection of those.
        join_id(split_id(e.serves)[0], split_id(e.target_id)[1])
        for e in entries
        if not (e.is_alias and e.target_id in whole)
    )
    selectors = dict.fromkeys([*filter(_is_selector, built), *missing])
    flags = [*_each_once(verdict.flags for verdict in verdicts), f"families={','.join(selectors)}"]
    return " ".join(f"--@amdgpu_targets//:{flag}" for flag in flags)
