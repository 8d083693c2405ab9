"""Undoes what terminals, logs and web pages do to a program's output."""

import re
from itertools import islice

from .._errors import TargetError
from .._names.products import gpus_mentioned

MAX_LINES = 500_000
LONGEST_LINE = 1000
"""No tool's report has a longer one."""

_LINE = re.compile(r"[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
_INVISIBLE = re.compile(r"\x1b\[[0-9;]{0,32}[A-Za-z]|[\u200b\ufeff]")
_ODD_SPACE = re.compile(r"[^\S\t ]")
_CLOCK = r"\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?"
_LOG_PREFIX = re.compile(
    rf"""(?:[> ]*+(?:
        (?:[^\t]*\t[^\t]*\t)?\[?(?:\d{{4}}[-/]\d\d[-/]\d\d[T ]|\w{{3}}\ +\d+\ )?{_CLOCK}\]?
        (?:\ \S+\ \S+\[\d+\]:)?     # a time, and a journal's host and program
      | \[\ *\d+\.\d+\]             # seconds since the start
      | \#\d+\ \d+\.\d+             # docker build
      | \d+:(?=\ )                  # a rank
    )){{0,2}}[> ]*""",
    re.VERBOSE,
)

# Names have a fixed length, which tells where one ends when other text is glued to it.
NAME = r"gfx(?:000|(?:[6-9]|1\d)\d[\da-f])(?:-strict)?(?::(?:sramecc|xnack)[+-]){0,2}"
TRIPLE = r"amdgcn-amd-amdhsa-(?:unknown)?-"
_WHOLE_WORD = re.compile(
    rf"(?:{TRIPLE})?(?:{NAME}|gfx[\d-]{{1,4}}-generic(?::\w+[+-])*)(?![\da-z])", re.IGNORECASE
)
_LONGEST_WORD = 70
_AWAITS_VALUE = re.compile(r"(?:name|version) ?:$", re.IGNORECASE)
PCI_ADDRESS = r"(?:[\da-f]{4}:)?[\da-f]{2}:[\da-f]{2}\.\d"
_LAST_PRODUCT = re.compile(r"(?:Radeon|Instinct)[\w ]{0,20}$", re.IGNORECASE)
_LSPCI_GPU = re.compile(rf"{PCI_ADDRESS} [\w ]*(?:controller|accelerators)")
_LONGEST_WRAPPED = 400


def _glue(line: str, rest: str) -> str | None:
    """What joins `rest` to `line`, if they were one line before it was wrapped."""
    tail = line[-_LONGEST_WORD:]
    for word in _WHOLE_WORD.finditer(tail + rest[:_LONGEST_WORD]):
        if word.start() < len(tail) < word.end():
            return ""
    if _AWAITS_VALUE.search(tail) and _WHOLE_WORD.match(rest):
        return " "
    # Cut short, a product can be another one: RX 570 for RX 5700.
    if product := _LAST_PRODUCT.search(tail):
        whole = gpus_mentioned(product[0] + rest[:_LONGEST_WORD].split()[0])
        if whole and whole != gpus_mentioned(product[0]):
            return ""
    # lspci's lines are long: a vendor in brackets, a chip, products in brackets and a revision.
    if _LSPCI_GPU.match(line) and "(rev" not in line and not re.match(PCI_ADDRESS, rest):
        lacks_chip = "Advanced" in line and not re.search(r"\[AMD.*?\] .", line)
        is_open = line.count("[") > line.count("]")
        if lacks_chip or is_open or re.search(r"\(rev|\[(?:AMD|Radeon|Instinct)", rest):
            return " "
    return None


def clean_lines(text: str) -> list[str]:
    """The lines that are not blank, without colours, quote marks and time stamps, unwrapped."""
    lines: list[str] = []
    if next(islice(_LINE.finditer(text), MAX_LINES, None), None):
        raise TargetError(f"it has over {MAX_LINES:,} lines; give only the tool's output")
    for raw in _LINE.finditer(_INVISIBLE.sub("", text)):
        if not (line := _LOG_PREFIX.sub("", _ODD_SPACE.sub(" ", raw[0]), count=1).strip()):
            continue
        can_grow = lines and len(lines[-1]) < _LONGEST_WRAPPED
        if can_grow and (glue := _glue(lines[-1], line)) is not None:
            lines[-1] += glue + line
        else:
            lines.append(line)
    return lines
