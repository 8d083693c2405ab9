"""Reads lines that hold only names, as rocm_agent_enumerator and offload-arch print them.

A list of build targets can look the same, so names count only where nothing suggests one.
"""

import re
from collections.abc import Iterator

from .gpu import Gpu, Machine, gpu_id
from .paste import NAME, TRIPLE

_MOST_KINDS = 3
"""More different GPUs than this are not taken for one machine without proof."""

_WORD = re.compile(r"[^\s,;\"'`]+")
_IS_NAME = re.compile(rf"(?:{TRIPLE})?(gfx[\w:+-]*|sm_\w*)")
# Where the output ends without a newline, the shell's prompt follows the last name.
_BEFORE_PROMPT = re.compile(
    rf"({NAME})(?:(?:\(\S+\) ?)?\[?[\w.-]*@|[$#%](?: |$)|ps [a-z]:|[a-z]:\\)"
)
_TOOL = re.compile(r"rocm_agent_enumerator|amdgpu-arch|(?<!-)offload-arch")
# What stands above a list: its name, an open bracket, or its first items.
_LIST_HEADING = re.compile(
    r"list|archs|architectures|target|rocm_arch|offload|support|built|building|compil|kernels"
    r"|contains|available|objdump|readelf|\b(?:strings|ls)\b|[\[{(][^\]})]*$|gfx\d\S*$"
)
# A list goes on past an underline, or the name of a group such as `RDNA 3:`.
_INSIDE_A_LIST = re.compile(r"```.*|[-=~_*+| ]+|[#*\- ]*(?:[cr]dna|gcn|vega|navi)[\d. ]*[:*]*")


def _names_in(line: str) -> list[str] | None:
    """None if the line holds anything else, or if a list goes on after it."""
    if glued := _BEFORE_PROMPT.match(line):
        return [glued[1]]
    if line.endswith(","):
        return None
    names = [_IS_NAME.fullmatch(word) for word in _WORD.findall(line)]
    return [name[1] for name in names if name] if all(names) else None


def _runs(lines: list[str]) -> Iterator[tuple[str, list[list[str]]]]:
    """Each run of lines of names, with the line above it."""
    heading = ""
    rows: list[list[str]] = []
    for line in map(str.lower, lines):
        if (names := _names_in(line)) is not None:
            rows.append(names)
        elif not _INSIDE_A_LIST.fullmatch(line[:200]):
            yield heading, rows
            heading, rows = line[-200:], []
    yield heading, rows


def _is_a_machine(heading: str, rows: list[list[str]]) -> bool:
    if _TOOL.search(heading) or any("gfx000" in row for row in rows):
        return True
    kinds = [{gpu_id(name) for name in row} - {None} for row in rows]
    return not (
        _LIST_HEADING.search(heading)
        or any(len(row) > 1 for row in kinds)
        or len(set().union(*kinds)) > _MOST_KINDS
    )


def read_bare_names(lines: list[str]) -> Machine:
    return Machine(
        [
            Gpu(target)
            for heading, rows in _runs(lines)
            if rows and _is_a_machine(heading, rows)
            for row in rows
            for target in map(gpu_id, row)
            if target
        ]
    )
