"""Whether built files serve a GPU, and what to build if they do not."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .._binary.contents import HOST_FILE, Contents
from .._binary.entry import Entry
from .._clang import OLDEST_LLVM
from .._detect.gpu import Gpu
from .._errors import TargetError
from .._ids.target_id import combinations, join_id, split_id
from .._planning.match import best_match, generic_of
from .._planning.selection import parse_selection, selected_gpus
from .._table.processor import SETTINGS
from .._table.table import table


class Verdict(NamedTuple):
    gpu: str
    code_objects: list[str]
    """What it loads: several only if that depends on its mode, or on the bundle."""
    cause: str | None = None
    to_add: Sequence[str] = ()
    """Selectors that would serve it."""
    needs_exact: bool = False


def gpus_to_check(selection: Iterable[str]) -> list[Gpu]:
    """The GPUs of a typed selection. A generic stands for its members."""
    if not (gpus := selected_gpus(parse_selection(selection))):
        raise TargetError("'none' leaves nothing to check; name a GPU (gfx942) or a family")
    return [Gpu(target_id) for target_id in gpus]


def _is_loadable(entry: Entry) -> bool:
    return not entry.problem and not entry.is_mislabelled


def _why_none_is_near(name: str, entries: Sequence[Entry]) -> str:
    wanted = [name, *filter(None, [generic_of(name)])]
    for entry in entries:
        if any(text.partition(":")[0] in wanted for text in (entry.target_id, entry.label or "")):
            if entry.is_mislabelled:
                return f"the entry labelled {entry.label} holds a code object for {entry.target_id}"
            if entry.problem:
                return f"the {entry.target_id} code {entry.problem}"
            listed = (split_id(e.serves)[0] for e in entries if e.target_id == entry.target_id)
            return (
                f"the {entry.target_id} code is listed only for {', '.join(dict.fromkeys(listed))}"
            )
    cause = f"no code object is for {' or '.join(wanted)}"
    if not (known := table().processors.get(name)):
        cause += "; the table lacks it, so add it with amdgpu.gpu"
    elif known.llvm_since > OLDEST_LLVM:
        since = min(table().processors[n].llvm_since for n in wanted)
        cause += f"; building one needs LLVM {since}" if since > OLDEST_LLVM else ""
    if any(entry.target_id == "amdgcnspirv" for entry in entries):
        cause += "; HIP may still compile the SPIR-V entry"
    return cause


def _check_group(gpu: Gpu, entries: Sequence[Entry]) -> Verdict:
    name, fixed = split_id(gpu.target_id)
    loadable = {e.serves: e.target_id for e in reversed(entries) if _is_loadable(e)}
    near = [text for text in reversed(loadable) if split_id(text)[0] in (name, generic_of(name))]
    if not near:
        cause = _why_none_is_near(name, entries)
        return Verdict(gpu.target_id, [], cause, [name], gpu.loads_no_generics)

    used = [s for s in SETTINGS if any(s in split_id(text)[1] for text in near)]
    modes = [
        {**fixed, **mode} for mode in combinations([s for s in used if s not in fixed], ("-", "+"))
    ]
    matches = [best_match(join_id(name, mode), near) for mode in modes]
    if missed := [mode for mode, match in zip(modes, matches, strict=True) if not match]:
        cause = f"{join_id(name, missed[0])} cannot load {' or '.join(dict.fromkeys(near))}"
        settings = [split_id(text)[1] for text in near]
        differing = [
            s for s in used if any(o.get(s, missed[0][s]) != missed[0][s] for o in settings)
        ]
        cause += f", whose {' or '.join(differing)} setting differs"
        # With the same settings as the others, the new ones can share their bundle.
        return Verdict(
            gpu.target_id, [], cause, [join_id(name, {s: m[s] for s in used}) for m in missed]
        )
    found = list(dict.fromkeys(loadable[match] for match in matches if match))
    if gpu.loads_no_generics and any(split_id(match)[0] != name for match in found):
        cause = (
            f"only {found[0]} fits, and this ROCm lists no generic ISA; a newer ROCm may load it"
        )
        return Verdict(gpu.target_id, [], cause, [name], needs_exact=True)
    return Verdict(gpu.target_id, found)


def check(files: Sequence[Contents], gpus: Sequence[Gpu]) -> list[Verdict]:
    """One verdict for each different GPU."""
    # HIP loads each bundle of a host file, so each has to fit. Other files are alternatives.
    groups = [
        (f"{file.path}, bundle {index + 1} of {len(file.groups)}: ", group)
        for file in files
        if file.kind == HOST_FILE
        for index, group in enumerate(file.groups)
        if group
    ]
    loose = [e for file in files if file.kind != HOST_FILE for group in file.groups for e in group]
    if loose or not groups:
        groups.append(("", loose))

    verdicts = []
    for gpu in {gpu.target_id: gpu for gpu in gpus}.values():
        results = [(where, _check_group(gpu, group)) for where, group in groups]
        if failed := [(where, result) for where, result in results if result.cause]:
            where, first = failed[0]
            cause = f"{where if len(failed) < len(groups) else ''}{first.cause}"
            verdicts.append(first._replace(cause=cause))
        else:
            found = dict.fromkeys(name for _, result in results for name in result.code_objects)
            verdicts.append(Verdict(gpu.target_id, list(found)))
    return verdicts


def _is_selector(text: str) -> bool:
    try:
        return parse_selection(text) == [text]
    except TargetError:
        return False


def fixing_flags(files: Sequence[Contents], verdicts: Sequence[Verdict]) -> str | None:
    """Bazel flags that keep what the files serve, and add what they miss."""
    if not (missing := [selector for verdict in verdicts for selector in verdict.to_add]):
        return None
    entries = [e for file in files for group in file.groups for e in group if _is_loadable(e)]
    whole = {entry.target_id for entry in entries if not entry.is_alias}
    built = dict.fromkeys(
        # Code that is listed only under its GPUs' names was built for a selection of those.
        join_id(split_id(e.serves)[0], split_id(e.target_id)[1])
        for e in entries
        if not (e.is_alias and e.target_id in whole)
    )
    selectors = dict.fromkeys([*filter(_is_selector, built), *missing])
    policy = "--@amdgpu_targets//:policy=exact " if any(v.needs_exact for v in verdicts) else ""
    return f"{policy}--@amdgpu_targets//:families={','.join(selectors)}"
