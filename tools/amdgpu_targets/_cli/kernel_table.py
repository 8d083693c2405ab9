"""Kernels' resources as a table: code objects side by side, and the worst kernel first."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from .._errors import require_package
from .._formats.resources import Resources
from .._table.table import table

_LONGEST_SYMBOL = 16_384
_WIDTH = 120
_FIGURES = {
    "occupancy": "occupancy",
    "VGPRs": "vgprs",
    "SGPRs": "sgprs",
    "spills": "spills",
    "scratch bytes": "scratch_bytes",
    "LDS bytes": "lds_bytes",
    "wave size": "wave_size",
    "max workgroup": "max_workgroup_size",
}
_MARGIN = 2 + max(map(len, _FIGURES))


class Kernel(NamedTuple):
    file: str
    bundle: int
    target_id: str
    resources: Resources


def _badness(kernel: Kernel) -> tuple[float, ...]:
    """Spills count most, then scratch, then how far occupancy is below the processor's best."""
    own, known = kernel.resources, table().processors.get(kernel.target_id.partition(":")[0])
    lost = 1 - own.occupancy / known.max_waves_per_eu if known and own.occupancy else 0
    return own.spills, own.scratch_bytes, lost, own.vgprs


def worst_first(kernels: Iterable[Kernel]) -> list[Kernel]:
    return sorted(kernels, key=_badness, reverse=True)


def demangled(symbols: Iterable[str]) -> dict[str, str]:
    """The names of C++ kernels as their source has them, by symbol."""
    mangled = {s for s in symbols if s.startswith("_Z") and len(s) <= _LONGEST_SYMBOL}
    names = {}
    for symbol in mangled:
        demangle = require_package("pycxxfilt", "demangling C++ names").demangle
        with suppress(ValueError):
            names[symbol] = demangle(symbol) or symbol
    return names


def _block(title: str, row: dict[str, Resources], target_ids: list[str]) -> Iterator[str]:
    """One kernel. Its columns go on in another part below where they would be too wide."""
    yield "".join(filter(str.isprintable, title))
    parts: list[list[str]] = [[]]
    for target_id in target_ids:
        if parts[-1] and _MARGIN + sum(len(t) + 2 for t in [*parts[-1], target_id]) > _WIDTH:
            parts.append([])
        parts[-1].append(target_id)
    for part in parts:
        yield " " * _MARGIN + "".join(f"  {target_id}" for target_id in part)
        for heading, key in _FIGURES.items():
            values = [getattr(row[t], key) if t in row else None for t in part]
            cells = (
                f"  {'-' if v is None else v:>{len(t)}}" for t, v in zip(part, values, strict=True)
            )
            yield f"  {heading}".ljust(_MARGIN) + "".join(cells)
    yield ""


def kernel_table(kernels: list[Kernel], names: dict[str, str], target_ids: list[str]) -> list[str]:
    """`kernels` come worst first, and `names` has what to call a symbol."""
    rows: dict[str, dict[str, Resources]] = {}
    for kernel in kernels:
        # A template's instance may be in many bundles. The worst of them is shown.
        rows.setdefault(kernel.resources.name, {}).setdefault(kernel.target_id, kernel.resources)
    with_kernels = {kernel.target_id for kernel in kernels}
    columns = [target_id for target_id in target_ids if target_id in with_kernels]
    blocks = (_block(names.get(name, name), row, columns) for name, row in rows.items())
    return [line for block in blocks for line in block][:-1]
