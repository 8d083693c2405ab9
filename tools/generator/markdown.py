"""The table for people."""

from collections.abc import Iterable, Sequence

from amdgpu_targets._advice.listings import LISTINGS, cell

_INTRO = """\
# GPUs and families

`amdgpu-targets list` prints the same tables, and `amdgpu-targets info NAME` all facts of one entry.
**LLVM** is the oldest audited release that has the name. **Settings** are those that a target ID
may set. **Gives up** is what at least one member has and the generic lacks.
"""


def table(header: Sequence[str], rows: Iterable[Iterable[str]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "".join(
        "| " + " | ".join(c.replace("|", "\\|") for c in line) + " |\n" for line in lines
    )


def gpus() -> str:
    sections = [_INTRO]
    for title in ("Families", "GPUs", "Generics"):
        columns, rows = LISTINGS[title.lower()]
        body = table(list(columns.values()), ([cell(row[k]) for k in columns] for row in rows()))
        sections.append(f"## {title}\n\n{body}")
    return "\n".join(sections)
