"""Which files count together, so that a GPU needs only one of them."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from .contents import BUNDLE, CODE_OBJECT, Contents
from .entry import Entry, Group
from .files import Named
from .kpack import Reference

_GPU_IN_PATH = re.compile(
    r"gfx(?:[0-9]+(?:-[0-9]+)?-generic|[0-9][0-9a-fX]+(?:-strict)?)(?:[-_:](?:sramecc|xnack)[+-]?)*"
)
_AS_THE_RULES_NAME_IT = ".*.hsaco"


class Library(NamedTuple):
    """What has to serve a GPU, with each of its groups."""

    name: str
    groups: list[Group]
    problem: str | None = None
    reference: Reference | None = None


def _pool(file: Contents) -> str:
    """The name of a loose file's alternatives, among the files of a folder or an archive."""
    path = _GPU_IN_PATH.sub("*", file.path)
    folder, name = os.path.split(path)
    if name.endswith(_AS_THE_RULES_NAME_IT):
        return path
    # A bundle is for several GPUs, unless its name says otherwise. Other projects' code objects
    # differ in name from GPU to GPU, as rocBLAS's do, so a folder of them counts as one library.
    is_whole = file.kind == BUNDLE and len({e.serves.partition(":")[0] for e in file.entries}) > 1
    if is_whole or (
        file.kind == BUNDLE and "*" not in name and "*" not in os.path.basename(folder)
    ):
        return file.path
    return os.path.join(folder, "*")


def libraries(named: Sequence[Named]) -> list[Library]:
    result = []
    # Name -> the entries of each group, and the files that they are from.
    pools: dict[str, tuple[dict[object, list[Entry]], list[str]]] = {}

    def add(pool: str, group: object, file: Contents, entries: list[Entry]) -> None:
        groups, paths = pools.setdefault(pool, ({}, []))
        groups.setdefault(group, []).extend(entries)
        paths.append(file.path)

    for item in named:
        for file in item.files:
            if file.pack is not None:
                for (name, number), entries in file.pack.items():
                    shown = "".join(filter(str.isprintable, name))
                    add(f"the kpack code of {shown}", number, file, entries)
            elif file.kind not in (CODE_OBJECT, BUNDLE):
                if file.entries or file.problem or file.reference:
                    result.append(Library(file.path, file.groups, file.problem, file.reference))
            elif not item.is_container:
                add("the code objects and bundles that were named", 0, file, file.entries)
            elif file.entries:
                add(_pool(file), 0, file, file.entries)
    for name, (pooled, paths) in pools.items():
        is_one_file = len(paths) == 1
        result.append(Library(paths[0] if is_one_file else name, list(map(Group, pooled.values()))))
    return result
