"""Clang's offload architectures, AMDGCN and otherwise."""

from functools import cache
from typing import NamedTuple

from .data_files import read_data
from .table import table


class OffloadArch(NamedTuple):
    """A name that clang takes as a GPU architecture."""

    name: str
    """The primary name, where an alias was asked for."""
    kind: str
    """`amdgcn`, `r600`, `nvidia`, `intel-cpu`, `intel-gpu`, `spirv` or `pseudo`."""
    virtual_arch: str | None
    description: str


@cache
def foreign_archs() -> dict[str, OffloadArch]:
    """Everything but AMDGCN processors, by name and by alias."""
    archs = {}
    for kind, group in read_data("offload.toml").items():
        for name in group["names"]:
            usual = name.replace("sm_", "compute_") if kind == "nvidia" else None
            virtual = group.get("virtual", {}).get(name, usual)
            archs[name] = OffloadArch(name, kind, virtual, group["description"])
        archs |= {alias: archs[name] for alias, name in group.get("aliases", {}).items()}
    return archs


def offload_arch(name: str) -> OffloadArch | None:
    """What clang takes `name` for, or None. Case matters, as it does to clang."""
    found = table().by_name.get(name)
    if found and not found.replaced_by:
        return OffloadArch(found.name, "amdgcn", "compute_amdgcn", "an AMDGCN processor")
    return foreign_archs().get(name)


def is_pseudo_target(name: str) -> bool:
    """Whether `name` is one of LLVM's stand-ins for no particular GPU."""
    arch = foreign_archs().get(name)
    return arch is not None and arch.kind == "pseudo"
