"""Which files count together, so that a GPU needs only one of them."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .contents import BUNDLE, CODE_OBJECT, Contents, is_from_tensile
from .entry import Entry, Group
from .files import Named
from .kpack import Reference
from .needs import rocm_library

_GPU_IN_PATH = re.compile(
    r"gfx(?:[0-9]+(?:-[0-9]+)?-generic|[0-9][0-9a-fX]+(?:-strict)?)(?:[-_:](?:sramecc|xnack)[+-]?)*"
)
_AS_THE_RULES_NAME_IT = ".*.hsaco"
_NAMED = "the files that were named"


class Library(NamedTuple):
    """What has to serve a GPU, with each of its groups."""

    name: str
    groups: list[Group]
    problem: str | None = None
    reference: Reference | None = None
    is_rocms: bool = False
    """Whether it is one of ROCm's libraries, or their kernel files."""


def _pool(file: Contents) -> str:
    """The name of the files of a folder or an archive among which this one has its alternatives."""
    path = _GPU_IN_PATH.sub("*", file.path)
    folder, name = os.path.split(path)
    if name.endswith(_AS_THE_RULES_NAME_IT):
        return path
    # A bundle is for several GPUs, unless its name says otherwise.
    is_whole = file.kind == BUNDLE and len({e.serves.partition(":")[0] for e in file.entries}) > 1
    if is_whole or (
        file.kind == BUNDLE and "*" not in name and "*" not in os.path.basename(folder)
    ):
        return file.path
    return os.path.join(folder, "*")


def _by_kernel(files: Sequence[Contents]) -> list[Group]:
    """Files are alternatives for the kernels that they share, and a GPU needs every kernel."""
    holders: dict[str, list[int]] = {}
    unknown: dict[Entry, None] = {}  # They may stand for any kernel, as SPIR-V does.
    for index, file in enumerate(files):
        names = {_GPU_IN_PATH.sub("*", name) for e in file.entries for name in e.kernel_names}
        for name in sorted(names):
            holders.setdefault(name, []).append(index)
        if not names:
            unknown |= dict.fromkeys(entry.shape for entry in file.entries)
    shared: dict[tuple[int, ...], list[str]] = {}
    for name, indexes in holders.items():
        shared.setdefault(tuple(indexes), []).append(name)
    if len(shared) < 2 or any(is_from_tensile(file.path) for file in files):
        return [Group([entry for file in files for entry in file.entries])]

    # One library of ours may have a kernel for only some GPUs, beside those that all have.
    everyone = {index for indexes in shared for index in indexes}
    first, *others = {_GPU_IN_PATH.sub("*", os.path.basename(file.path)) for file in files}
    is_ours = not others and first.endswith(_AS_THE_RULES_NAME_IT)
    is_one_library = is_ours and len(everyone) in map(len, shared)
    return [
        Group(
            [*(entry for index in indexes for entry in files[index].entries), *unknown],
            kernels=tuple(names),
            is_optional=is_one_library and len(indexes) < len(everyone),
        )
        for indexes, names in shared.items()
    ]


def _kpack_libraries(files: Sequence[Contents]) -> Iterator[Library]:
    """Of kpack files whose libraries were not given."""
    bundles: dict[str, dict[int, list[Entry]]] = {}
    for file in files:
        for (name, number), entries in (file.pack or {}).items():
            bundles.setdefault(name, {}).setdefault(number, []).extend(entries)
    for name, numbered in bundles.items():
        shown = "".join(filter(str.isprintable, name))
        yield Library(f"the kpack code of {shown}", list(map(Group, numbered.values())))


def libraries(named: Sequence[Named]) -> list[Library]:
    result, packs = [], []
    pools: dict[str, list[Contents]] = {}
    for item in named:
        for file in item.files:
            # Several bundles in one file are a program's, cut out of it.
            is_loose = file.kind in (CODE_OBJECT, BUNDLE) and len(file.groups) == 1
            if file.pack is not None:
                packs.append(file)
            elif is_loose and (file.entries or not item.is_container):
                pools.setdefault(_pool(file) if item.is_container else _NAMED, []).append(file)
            elif file.entries or file.problem or file.reference:
                is_rocms = bool(rocm_library(os.path.basename(file.path)))
                own = Library(file.path, file.groups, file.problem, file.reference, is_rocms)
                result.append(own)
    for pool, files in pools.items():
        name = files[0].path if len(files) == 1 else pool
        is_rocms = any(is_from_tensile(file.path) for file in files)
        result.append(Library(name, _by_kernel(files), is_rocms=is_rocms))
    return [*result, *_kpack_libraries(packs)]
