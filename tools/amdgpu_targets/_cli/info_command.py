"""Prints all facts of a GPU, generic, alias, product or other offload architecture.

examples:
  amdgpu-targets info gfx942
  amdgpu-targets info Radeon RX 7900 XTX
"""

import textwrap
from argparse import ArgumentParser, Namespace

from .._names.lookup import processor
from .._table.listings import cell
from .._table.offload import foreign_archs
from .._table.table import table
from .answer import Answer


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="+", metavar="NAME", help="such as gfx942, fiji or mi300x")


def _facts(name: str) -> dict[str, object]:
    if arch := foreign_archs().get(name.strip().lower()):
        return arch._asdict()
    p = processor(name)
    return {k: sorted(v) if isinstance(v, frozenset) else v for k, v in p._asdict().items()} | {
        "packed_fp16": p.packed_fp16,
        "members": table().members(p.name),
        "families": [family for family, gpus in table().families.items() if p.name in gpus],
    }


def run(args: Namespace) -> Answer:
    facts = _facts(" ".join(args.name))
    width = max(map(len, facts)) + 2
    lines = [
        textwrap.fill(
            f"{value:#x}" if key == "elf_mach" else cell(value),
            100,
            initial_indent=key.ljust(width),
            subsequent_indent=" " * width,
            break_on_hyphens=False,
        )
        for key, value in facts.items()
    ]
    return Answer(lines, facts)
