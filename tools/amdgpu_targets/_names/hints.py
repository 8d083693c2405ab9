"""Other names by which people know a GPU, each with what to write instead.

The generator hands these to Starlark, so that both give the same advice.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from .._table.offload import foreign_archs
from .._table.table import table
from .products import best_known, product_advice
from .spelling import squash

NVIDIA = "is an NVIDIA architecture; take it out of the list"

_DETECT = "name the GPUs, which `amdgpu-targets detect` prints"
_FIXED = {
    "": "does not say which GPU it is; `amdgpu-targets info NAME` or `amdgpu-targets detect` tells",
    "gfx000": f"is the CPU, and no GPU is selected; {_DETECT}",
    "notfound": f"is CMake's word for having found no GPU; {_DETECT}",
    "native": f"depends on the machine that builds; {_DETECT}",
    "auto": f"depends on the machine that builds; {_DETECT}",
    "offloadarch": "needs its value after an equals sign: --offload-arch=gfx942",
}


def _use(gpus: Sequence[str]) -> str:
    listed = ", ".join(gpus)
    same = [name for name, members in table().families.items() if list(members) == list(gpus)]
    return f"use {same[0]} ({listed})" if same and len(gpus) > 1 else f"use {listed}"


def _generations() -> dict[str, list[str]]:
    gpus = defaultdict(list)
    for p in table().current:
        if not p.is_generic and "-" not in p.name:
            key = squash(p.generation)
            for spelling in sorted({key, key.replace(".", ""), squash(p.generation.split()[0])}):
                gpus[spelling].append(p.name)
    return gpus


def _pairs() -> Iterator[tuple[str, str]]:
    """Keys and advice; where two keys are equal, the later one wins."""
    for key, gpus in best_known():
        yield key, product_advice(gpus)
    for key, gpus in _generations().items():
        yield key, f"is an architecture name; {_use(gpus)}"
    for name, arch in foreign_archs().items():
        if arch.kind != "nvidia":
            yield name, f"is {arch.description}; take it out of the list"
    for name, gpus in table().retired_families.items():
        advice = f"is a family that TheRock has retired; use {', '.join(gpus)}"
        yield name, advice
        if name.endswith("-all"):
            yield name.removesuffix("-all"), advice
    for name in (*table().families, *(p.name for p in table().current)):
        yield name, f"is not spelled that way; use {name}"
    for p in table().processors.values():
        use = f"use {p.replaced_by or p.name}"
        if p.subarch:
            yield p.subarch, f"is a subarch of a triple; {use}"
        # A variant, such as gfx1250-strict, shares its numbers with the plain GPU.
        if not p.is_generic and "-" not in p.name:
            major, minor, stepping = map(int, p.isa_version.split("."))
            kfd = f"{major}{minor:02}{stepping:02}"
            yield p.isa_version, f"is an HSA_OVERRIDE_GFX_VERSION number; {use}"
            yield f"{major}.{minor}.{stepping:x}", f"is an HSA_OVERRIDE_GFX_VERSION number; {use}"
            if not stepping:
                yield f"{major}.{minor}", f"is an HSA_OVERRIDE_GFX_VERSION number, cut short; {use}"
            yield f"gfx{p.isa_version}", f"has dots in it; {use}"
            if p.generic:
                yield f"{p.name}-generic", f"is no generic; that of {p.name} is {p.generic}"
            yield kfd, f"is a KFD gfx_target_version number; {use}"
            yield f"gfx{kfd}", f"holds a KFD gfx_target_version number; {use}"
            if p.name != (decimal := f"gfx{major}{minor}{stepping}"):
                yield decimal, f"has its stepping in decimal; {use}"
                yield decimal[3:], f"has its stepping in decimal; {use}"
        yield p.name.removeprefix("gfx"), f"lacks the gfx in front; {use}"
        if p.replaced_by:
            yield p.name, f"is a pre-production target that LLVM has retired; {use}"


@cache
def hints() -> dict[str, str]:
    """Advice by squashed text. Each reads on from the quoted item."""
    return dict(sorted(({squash(key): advice for key, advice in _pairs()} | _FIXED).items()))
