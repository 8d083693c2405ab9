"""Reads lines that hold only names, as rocm_agent_enumerator and offload-arch print them.

A list of build targets looks the same. So names count only under the command that printed them,
after the CPU's name `gfx000`, or where the text starts with them and they are of one or two kinds.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from .._planning.match import generic_of
from .gpu import Gpu, Machine, gpu_id
from .paste import LONGEST_LINE, NAME, TRIPLE
from .repeats import one_machine

_MOST_KINDS = 2
"""A card, and the processor's own graphics."""

_WORD = re.compile(r"[^\s,;\"'`]+")
_IS_NAME = re.compile(rf"(?:{TRIPLE})?(gfx[\w:+-]*|sm_\w*)")
_PROMPT = r"(?:\(\S+\) ?)?(?:\[?[\w.-]*@[^$#%]*[$#%]|[$#%+](?= |$)|(?:ps )?[a-z]:\\[^>]*>)"
# Where the output ends without a newline, the shell's prompt follows the last name.
_BEFORE_PROMPT = re.compile(rf"({NAME})({_PROMPT}.*)")
_COMMAND = rf"(?:{_PROMPT})? *(?:sudo )?(?:[^\s=]*[/\\])?"
_LISTS_GPUS = re.compile(
    rf"{_COMMAND}(?:rocm_agent_enumerator|amdgpu-arch|offload-arch)(?:-\d+|\.exe)?"
    r"(?: +-[\w=-]+| gpu| all)*(?: *\|[^|&]+)*:?"
)
_CUTS_ROCMINFO = re.compile(rf"{_COMMAND}rocminfo(?: 2>\S+)? *\|(?!\|)[^&]+")
# A generic's name, or what `grep -o` leaves of it.
_GENERIC = re.compile(r"gfx(?:9|1\d)(?:-.*)?")


class _Run(NamedTuple):
    above: str
    rows: list[list[str]]
    below: str


def _names_in(line: str) -> list[str] | None:
    """None if the line holds anything else, or if a list goes on after it."""
    names = [_IS_NAME.fullmatch(word) for word in _WORD.findall(line)]
    is_whole = len(line) < LONGEST_LINE and not line.endswith(",")
    return [name[1] for name in names if name] if is_whole and all(names) else None


def _runs(lines: list[str]) -> Iterator[_Run]:
    above = ""
    rows: list[list[str]] = []
    for line in (line[:LONGEST_LINE].lower() for line in lines if not line.startswith("```")):
        if glued := _BEFORE_PROMPT.match(line):
            rows.append([glued[1]])
            line = glued[2]
        elif (names := _names_in(line)) is not None:
            rows += filter(None, [names])
            continue
        if rows:
            yield _Run(above, rows, line)
        above, rows = line, []
    if rows:
        yield _Run(above, rows, "")


def _as_listed(names: list[str]) -> Machine:
    """rocminfo names a GPU twice before its generic, and the other tools name it once."""
    gpus: list[str] = []
    since_generic = 0
    for name in names:
        if target := gpu_id(name):
            gpus.append(target)
            since_generic += 1
        elif _GENERIC.fullmatch(name):
            if since_generic > 1 and gpus[-2] in (gpus[-1], gpus[-1].partition(":")[0]):
                del gpus[-2]
            since_generic = 0
    return Machine(list(map(Gpu, gpus)))


def _cut_from_rocminfo(names: list[str]) -> Machine:
    """A filter may keep any of a GPU's lines, so only the line of its generic counts it."""
    targets: dict[str, str] = {}
    counts: Counter[str] = Counter()
    last = None
    for name in names:
        if target := gpu_id(name):
            last = target.partition(":")[0]
            targets[last] = max(target, targets.get(last, ""), key=len)
        elif last and _GENERIC.fullmatch(name):
            counts[last] += 1
    gpus = [Gpu(target) for name, target in targets.items() for _ in range(counts[name] or 1)]
    uncounted = ", ".join(name for name in targets if not counts[name])
    return Machine(
        gpus, [f"the text does not show how many {uncounted} there are"] * bool(uncounted)
    )


def _fits_one_machine(names: list[str]) -> bool:
    """Few kinds, one mode of xnack, no family, and each generic after a GPU that it serves."""
    kinds, generic = set(), ""
    for name in names:
        if target := gpu_id(name):
            kinds.add(target.partition(":")[0])
            generic = generic_of(target.partition(":")[0]) or ""
        elif not name.startswith("sm_") and not generic.startswith(name.partition(":")[0]):
            return False
    return len(kinds) <= _MOST_KINDS and len({n[-1] for n in names if ":xnack" in n}) < 2


def _read(run: _Run) -> Machine:
    names = [name for row in run.rows for name in row]
    if _CUTS_ROCMINFO.fullmatch(run.above):
        return _cut_from_rocminfo(names)
    machine = _as_listed(names)
    if _LISTS_GPUS.fullmatch(run.above) or names[0] == "gfx000":
        return machine
    stands_alone = not run.above and (not run.below or re.match(_PROMPT, run.below))
    is_one_to_a_line = all(len(set(map(gpu_id, row)) - {None}) < 2 for row in run.rows)
    return machine if stands_alone and is_one_to_a_line and _fits_one_machine(names) else Machine()


def read_bare_names(lines: list[str]) -> Machine:
    return one_machine(map(_read, _runs(lines)))
