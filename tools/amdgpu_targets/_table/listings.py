"""The tables that `list` prints and the docs show."""

from collections.abc import Callable
from typing import Any

from .rocm import releases, rocm_since
from .table import table

Rows = list[dict[str, Any]]


def given_up(generic: str, gpu: str) -> list[str]:
    """What a GPU has that code built for its generic cannot use."""
    member, base = table().processors[gpu], table().processors[generic]
    lost = sorted(member.capabilities - base.capabilities)
    if member.lds_bytes > base.lds_bytes:
        lost.append(f"LDS above {base.lds_bytes // 1024} KiB")
    return lost


def _gpus() -> Rows:
    return [
        {
            **{key: getattr(p, key) for key in LISTINGS["gpus"][0] if key != "note"},
            "note": f"retired; use {p.replaced_by}" if p.replaced_by else ", ".join(p.products[:2]),
        }
        for p in table().processors.values()
        if not p.is_generic
    ]


def _families() -> Rows:
    return [{"name": name, "gpus": gpus} for name, gpus in table().families.items()]


def _generics() -> Rows:
    return [
        {
            "name": p.name,
            "llvm_since": p.llvm_since,
            "rocm_since": rocm_since(p.name),
            "settings": p.settings,
            "gpus": (gpus := table().members(p.name)),
            "gives_up": sorted({lost for gpu in gpus for lost in given_up(p.name, gpu)}),
        }
        for p in table().current
        if p.is_generic
    ]


def _features() -> Rows:
    return [
        {"name": name, "processors": [p.name for p in table().current if name in p.capabilities]}
        for name in table().feature_names
    ]


def _rocm() -> Rows:
    return [release._asdict() for release in releases()]


def cell(value: object) -> str:
    """A value as a table shows it."""
    if isinstance(value, list | tuple):
        value = ", ".join(map(str, value))
    return "-" if value in (None, "") else str(value)


# Name -> the heading of each key, and the rows.
LISTINGS: dict[str, tuple[dict[str, str], Callable[[], Rows]]] = {
    "gpus": (
        {
            "name": "GPU",
            "kind": "Kind",
            "generation": "Generation",
            "generic": "Generic",
            "settings": "Settings",
            "wave_sizes": "Waves",
            "llvm_since": "LLVM",
            "note": "For example",
        },
        _gpus,
    ),
    "families": ({"name": "Family", "gpus": "GPUs"}, _families),
    "generics": (
        {
            "name": "Generic",
            "llvm_since": "LLVM",
            "rocm_since": "ROCm",
            "settings": "Settings",
            "gpus": "GPUs",
            "gives_up": "Gives up",
        },
        _generics,
    ),
    "features": ({"name": "Feature", "processors": "Processors"}, _features),
    "rocm": (
        {
            "name": "From ROCm",
            "code_object_version": "Code object version",
            "generics": "Generics",
            "source": "Source",
        },
        _rocm,
    ),
}
