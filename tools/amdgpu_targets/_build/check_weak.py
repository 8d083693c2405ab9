"""Checks that of two weak functions with one name, the library's wins over its dep's.

The first in a link wins. The rules order bitcode that way, but put all machine code before it.
"""

from __future__ import annotations

from collections.abc import Iterator

from .._formats import elf
from .findings import Finding
from .mangling import readable
from .inputs import Input


def check(where: str, inputs: list[Input]) -> Iterator[Finding]:
    earlier: dict[str, str] = {}
    for linked in inputs:
        earlier |= {f.name: linked.source for f in linked.functions if f.is_weak}
        for s in linked.machine_code.symbols() if linked.machine_code else ():
            if s.name in earlier and s.binding == elf.STB_WEAK and s.section != elf.SHN_UNDEF:
                yield Finding(
                    where,
                    f"the weak {readable(s.name)} of {linked.source} would replace that of "
                    f"{earlier[s.name]}, because machine code is linked first. Make one strong",
                )
