"""What detection finds."""

import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from .._ids.target_id import join_id, split_id
from .._planning.match import generic_of
from .._table.table import table

OVERRIDE = "HSA_OVERRIDE_GFX_VERSION"

# This leaves out what a filter cut short: `gfx11` of a generic's name, or `gfx110` of a GPU's.
_GPU = re.compile(
    r"(gfx(?:[6-9]|[1-5][0-9])[0-9a-f]{2,4}(?:-[a-z0-9]+)?)((?::(?:sramecc|xnack)[+-]){0,2})"
)


@dataclass
class Gpu:
    target_id: str
    product: str | None = None
    notes: list[str] = field(default_factory=list)
    generics: list[str] | None = None
    """The generic processors that its runtime lists for it, or None if that is not known."""
    runtime_version: tuple[int, int] | None = None
    """The HSA runtime's version as rocminfo prints it: (1, 13) is that of ROCm 6.1."""
    uuid: str | None = None
    """Such as `GPU-0123456789abcdef`. Only a topology gives it, and the next two."""
    has_sramecc: bool = False
    file: Path | None = None
    """What stands for this GPU alone: its render node, or in a copied topology its folder."""

    @property
    def loads_no_generics(self) -> bool:
        """Whether it has a generic, and its runtime is known to list none."""
        return self.generics == [] and bool(generic_of(split_id(self.target_id)[0]))


@dataclass
class Machine:
    gpus: list[Gpu] = field(default_factory=list)
    messages: list[str] = field(default_factory=list)
    """With no GPU, these give the cause."""
    unnamed_nodes: list[str] = field(default_factory=list)
    """Those of a topology that may hold a GPU, and do not say which."""


def gpu_id(word: str) -> str | None:
    """The target ID of a GPU, known or not. None for the CPU, a generic and anything else."""
    # Runtimes before ROCm 4 wrote gfx906+sram-ecc.
    match = _GPU.fullmatch(re.sub(r"(\+(xnack|sram-ecc))+$", "", word.lower()[:100]))
    return join_id(*split_id(match[0])) if match and not match[1].endswith("-generic") else None


@cache
def _decimal_names() -> dict[str, str]:
    names: dict[str, str] = {}
    for p in table().processors.values():
        if not p.is_generic:
            major, minor, stepping = map(int, p.isa_version.split("."))
            for name in (f"gfx{major}{minor}{stepping}", f"gfx{major}{minor}{stepping:02}"):
                names.setdefault(name, p.name)
    return names


def reported_id(word: str) -> str | None:
    """As `gpu_id`, for programs that may print the stepping in decimal: gfx9010, gfx11001."""
    return _decimal_names().get(word.lower()) or gpu_id(word)


def name_of_version(major: int, minor: int, stepping: int) -> str:
    return f"gfx{major}{minor:x}{stepping:x}"


def name_of_kfd_number(number: int) -> str:
    return name_of_version(number // 10000, number // 100 % 100, number % 100)
