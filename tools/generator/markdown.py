"""The table for people."""

from collections.abc import Iterable, Sequence

from amdgpu_targets._table.hazards import hazards
from amdgpu_targets._table.listings import LISTINGS, cell
from amdgpu_targets._table.rocm import missed_by_hip
from amdgpu_targets._table.table import table as gpu_table

_INTRO = """\
# GPUs and families

`amdgpu-targets list` prints the same tables, and `amdgpu-targets info NAME` all facts of one entry.
**LLVM** is the oldest audited release that has the name. **Settings** are those that a target ID
may set. **Gives up** is what at least one member has and the generic lacks. **ROCm** is the
oldest release that loads a generic; with a dash, no release that was checked does.
"""
_NO_FOLD = """\
## GPUs that do not fold

A runtime loads the generic's code on these GPUs, but that code can compute wrong results there.
So a [plan](selection.md#plans) gives each its own code object, unless you select the generic.

"""
_HAZARD = """
{gpus} fold, unless the code has {what}: {reason}.
The build then [fails](checks.md#a-generic-on-a-gpu-that-never-folds). Source: {source}.
"""
_ROCM_NOTES = """\
A release that is not listed counts as the one before it.
[Planning for a release](selection.md#the-oldest-rocm) uses this table.

Some HIP releases load generics, but do not find the generic in a bundle on {}.
"""


def table(header: Sequence[str], rows: Iterable[Iterable[str]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "".join(
        "| " + " | ".join(c.replace("|", "\\|") for c in line) + " |\n" for line in lines
    )


def _no_fold() -> str:
    rows = (
        map(cell, (p.name, p.generic, p.no_fold_reason, p.no_fold_source))
        for p in gpu_table().current
        if p.no_fold_reason
    )
    text = _NO_FOLD + table(["GPU", "Generic", "Reason", "Source"], rows)
    for name, hazard in hazards().items():
        gpus = ", ".join(p.name for p in gpu_table().current if p.fold_hazard == name)
        text += _HAZARD.format(gpus=gpus, **hazard._asdict())
    return text


def gpus() -> str:
    sections = [_INTRO]
    for title in ("Families", "GPUs", "Generics", "ROCm"):
        columns, rows = LISTINGS[title.lower()]
        body = table(list(columns.values()), ([cell(row[k]) for k in columns] for row in rows()))
        sections.append(f"## {title}\n\n{body}")
    sections.append(_ROCM_NOTES.format(", ".join(missed_by_hip())))
    sections.append(_no_fold())
    return "\n".join(sections)
