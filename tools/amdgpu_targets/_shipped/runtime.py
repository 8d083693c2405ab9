"""What a GPU's runtime makes of code that fits the GPU, as far as its release is known."""

from typing import NamedTuple

from .._detect.gpu import Gpu
from .._ids.target_id import split_id
from .._table.rocm import Release, hip_refusals, releases, rocm_since
from .._table.table import table
from .entry import SPIRV, Entry


class Objection(NamedTuple):
    text: str
    is_certain: bool = True
    """If not, the code may well run, and this is only a note."""
    flag: str | None = None
    """The build flag that would avoid it."""


def _to_version(version: int, gpu: Gpu, rocm: Release | None) -> Objection | None:
    older = [release for release in releases() if release.code_object_version < version]
    if len(older) == len(releases()):
        return Objection(f"no known ROCm loads code object version {version}")
    if not older:
        return None
    since = releases()[len(older)]
    needs = f"code object version {version}, which needs ROCm {since.name}"
    if rocm and rocm.code_object_version < version:
        return Objection(f"ROCm {rocm.name} is too old for {needs}", flag=f"rocm={rocm.name}")
    # Some builds state an old version whatever they are; one that lists a generic is new enough.
    stated, needed = gpu.runtime_version, since.runtime_version
    if not rocm and not gpu.generics and stated and needed and stated < needed:
        runtime = f"this machine's runtime, {stated[0]}.{stated[1]},"
        return Objection(f"{runtime} is too old for {needs}", flag=f"rocm={older[-1].name}")
    return None


def _to_generic(generic: str, gpu: Gpu, rocm: Release | None) -> Objection | None:
    since = rocm_since(generic)
    if gpu.generics is not None and generic not in gpu.generics:
        listed = f"only {', '.join(gpu.generics)}" if gpu.generics else "no generic ISA"
        text = f"only {generic} fits, and this ROCm lists {listed}; a newer ROCm may load it"
        return Objection(text, flag="policy=exact")
    if rocm and generic not in rocm.generics:
        needs = f"needs ROCm {since}" if since else "no known release loads"
        text = f"only {generic} fits, which {needs}, and this is for ROCm {rocm.name}"
        return Objection(text, flag=f"rocm={rocm.name}")
    if not since and not gpu.generics:
        return Objection(f"no ROCm release that was checked loads {generic}", is_certain=False)
    return None


def _to_fold(name: str) -> Objection | None:
    """The runtime loads the generic all the same, and only some instructions go wrong."""
    gpu = table().processors[name]
    if not gpu.no_fold_reason:
        return None
    text = f"it may compute wrong results: {gpu.no_fold_reason}; build for {name} too"
    return Objection(text, is_certain=False)


def _to_label(entry: Entry, name: str, rocm: Release | None) -> Objection | None:
    """HIP finds a generic in a bundle by a table of its own, or else by the GPU's whole name."""
    label, settings = split_id(entry.serves)
    if label == name and len(settings) == len(table().processors[name].settings):
        return None
    refusing = hip_refusals(name, is_under_gpu_name=label == name)
    if refusing is None:
        return None
    if rocm and refusing:
        refusing = [release for release in refusing if rocm.is_at_most(release)]
        if not refusing:
            return None
    which = f"HIP {' and '.join(refusing)} will" if refusing else "some HIP releases will"
    text = (
        f"{which} not find {entry.target_id} for {name} in a bundle; "
        "amdgpu_bundle also lists it under the GPU's whole name, which they find"
    )
    return Objection(text, is_certain=bool(rocm and refusing))


def _to_spirv(gpu: Gpu, rocm: Release | None) -> Objection:
    since = next(release for release in releases() if release.has_spirv)
    needs = f"only SPIR-V fits, which needs the HIP of ROCm {since.name}"
    if rocm and not rocm.has_spirv:
        return Objection(f"{needs}, and this is for ROCm {rocm.name}")
    stated, needed = gpu.runtime_version, since.runtime_version
    if not rocm and not gpu.generics and stated and needed and stated < needed:
        return Objection(f"{needs}, and this machine's runtime is older")
    text = f"SPIR-V, compiled at load time by a HIP that has SPIR-V: ROCm {since.name} or newer"
    return Objection(f"{text}; Debian's HIP cannot load it", is_certain=False)


def objections(entry: Entry, gpu: Gpu, rocm: Release | None) -> list[Objection]:
    """`rocm` is the oldest release that has to load the entry."""
    if entry.target_id == SPIRV:
        return [_to_spirv(gpu, rocm)]
    name, code = split_id(gpu.target_id)[0], split_id(entry.target_id)[0]
    found: list[Objection | None] = []
    if entry.hip_problem:
        found.append(Objection(f"not for HIP: it {entry.hip_problem}", is_certain=False))
    if code != name:
        found.append(_to_generic(code, gpu, rocm))
        found.append(_to_fold(name))
        found.append(_to_label(entry, name, rocm) if entry.is_in_bundle else None)
    found.append(_to_version(entry.code_object_version or 0, gpu, rocm))
    return [objection for objection in found if objection]
