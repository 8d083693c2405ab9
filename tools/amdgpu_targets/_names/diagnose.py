"""Says what is wrong with a name.

amdgpu/private/model/diagnose.bzl gives the same words, but knows fewer products.
"""

import re
from collections.abc import Sequence

from .._errors import quote
from .._table.processor import SETTINGS
from .._table.table import table
from .hints import NVIDIA, hints
from .products import gpus_named, product_advice
from .spelling import squash

_LONGEST_PRODUCT = 6  # words
_MOST_SUGGESTIONS = 3
_MOST_EDITS_IN_KIN = 8
_JOINERS = "/|:&._-+"
_WELL_FORMED = re.compile(r"gfx([6-9]|1[0-9])[0-9][0-9a-f]")


def _distance(a: str, b: str) -> int:
    """Edits from `a` to `b`, where swapping neighbours is one edit."""
    rows = [list(range(len(b) + 1))]
    for i in range(len(a)):
        row = [i + 1]
        for j in range(len(b)):
            best = min(rows[i][j + 1] + 1, row[j] + 1, rows[i][j] + (a[i] != b[j]))
            if i and j and a[i] == b[j - 1] and a[i - 1] == b[j]:
                best = min(best, rows[i - 1][j - 1] + 1)
            row.append(best)
        rows.append(row)
    return rows[-1][-1]


def _nearest(text: str, names: Sequence[str], limit: int) -> list[str]:
    """The names with the fewest edits, those that part from `text` latest and least first."""
    scored = []
    for name in names:
        low = name.lower()
        if abs(len(low) - len(text)) <= limit and (edits := _distance(text, low)) <= limit:
            same = max(n for n in range(min(len(text), len(low)) + 1) if text[:n] == low[:n])
            gap = abs(ord(text[same]) - ord(low[same])) if text[same:] and low[same:] else 0
            scored.append((edits, -same, gap, name))
    scored.sort()
    return [score[-1] for score in scored if score[0] == scored[0][0]]


def suggest(text: str, names: Sequence[str]) -> str:
    """`did you mean ...?` with the names that lower-case `text` may stand for, or nothing."""
    stem = text.rstrip("x*?")
    kin = [name for name in names if name.lower().partition("-")[0] == text.partition("-")[0]]
    found = (
        [name for name in names if name.lower().startswith((stem + "-", stem + "x-"))]
        or _nearest(text, kin, _MOST_EDITS_IN_KIN)
        or _nearest(text, names, min(3, max(1, len(text) // 3)))
        or [name for name in names if len(text) > 3 and text in name.lower()]
    )
    return f"did you mean {' or '.join(found[:_MOST_SUGGESTIONS])}?" if found else ""


def diagnose(words: Sequence[str]) -> str:
    """Why `words[0]` is no selector. The words after it may be the rest of a product name."""
    word = words[0]
    if not any(c.isascii() and c.isalnum() for c in word):
        return f"{quote(word)} is not a name; separate the names with commas"
    for count in range(min(len(words), _LONGEST_PRODUCT), 0, -1):
        phrase = " ".join(words[:count])
        if gpus := gpus_named(phrase):
            return f"{quote(phrase)} {product_advice(gpus)}"
        key = squash(phrase.rpartition("=")[2])
        if key in hints():
            return f"{quote(phrase)} {hints()[key]}"
    return f"{quote(word)} {_cause(word.lower())}"


def _cause(text: str) -> str:
    head, *tails = text.split("gfx")
    pieces = ["gfx" + (t if ":" in t[:-1] else t.rstrip(_JOINERS)) for t in tails if t]
    if len(pieces) > 1:
        return f"lacks a separator; write {','.join(pieces)}"

    name = text.partition(":")[0]
    key = squash(name)
    if key and key in hints():
        return hints()[key]
    if text.endswith("-notfound"):
        return hints()["notfound"]
    for prefix in ("sm", "compute"):
        if key.startswith(prefix) and key[len(prefix) :][:1].isdigit():
            return NVIDIA

    names = [*table().families, *(p.name for p in table().current)]
    known = {name.lower(): name for name in names}
    if pieces and (head or not tails[0]) and pieces[0].partition(":")[0] in known:
        return f"has text in front of the name; use {known.get(pieces[0], pieces[0])}"
    for setting in SETTINGS:
        before = name.partition(setting[:4])[0]
        if before != name and (gpu := before.rstrip(_JOINERS)) in known:
            return f"needs a colon and a sign: {gpu}:{setting}+ or {gpu}:{setting}-"

    # Such a name may be a real GPU, on which the code of a similar name would not run.
    if _WELL_FORMED.fullmatch(name):
        return "is not in the table; see `amdgpu-targets list`, or add it with an amdgpu.gpu tag"
    if name.startswith("gfx"):
        name = name.replace("o", "0")
    names += [alias for p in table().current for alias in p.aliases]
    return f"is no GPU or family; {suggest(name, names) or '`amdgpu-targets list` shows them'}"
