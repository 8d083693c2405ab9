"""Whether a rocBLAS or hipBLASLt that is among the files has its kernel files for a GPU.

amdgpu/private/toolchain/kernel_files.bzl does the same for a toolchain's.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from .._ids.target_id import split_id
from .._planning.match import generic_of
from .._table.rocm import kernel_files
from .needs import rocm_library
from .scan import Scan

_GPU = r"gfx[0-9]+(?:-[0-9]+)?-generic|gfx[0-9][0-9a-f]+(?:-strict)?"
_INDEX = re.compile(rf"TensileLibrary(?:_lazy)?(?:_({_GPU})[^.]*)?\.(?:dat|yaml)(?:\.\w+)?")
_KERNELS = re.compile(rf"Kernels\.so-[0-9]+-({_GPU}).*")
_IN_WHEEL = re.compile(r".*\.whl/(?:[^/]*\.data/(?:plat|pure)lib/)?")


class Remark(NamedTuple):
    """About one GPU."""

    file: str
    text: str
    is_fatal: bool
    folders: tuple[str, ...] = ()
    """Those of the library's kernel files, if it is known that they have nothing for the GPU."""


class Tensile(NamedTuple):
    """One of those libraries, among the files."""

    path: str
    library: str
    beside: Sequence[str]
    """Its indexes and `Kernels.so` files, where it looks for them."""
    elsewhere: Sequence[str]
    is_called: bool
    """If not, it is there for another of ROCm's libraries, which can do without its kernels."""

    def remark(self, target_id: str) -> Remark | None:
        gpu, title = split_id(target_id)[0], kernel_files()[self.library].title
        names = {gpu, gpu.removesuffix("-strict"), generic_of(gpu)}
        if names & _gpus(self.beside):
            return None
        if names & _gpus(self.elsewhere):
            variable = f"{self.library.upper()}_TENSILE_LIBPATH"
            return Remark(self.path, f"{title} finds its kernel files only by {variable}", False)
        files = [*self.beside, *self.elsewhere]
        text = f"{title} has no kernel files for {gpu}"
        if self.is_called:
            has = f", only for {', '.join(sorted(gpus))}" if (gpus := _gpus(files)) else ""
            text += f"{has}; ship those of {self.library}/library beside it"
        folders = {os.path.dirname(path) + "/" for path in files}
        return Remark(self.path, text, self.is_called, tuple(folders))


def _gpus(paths: Iterable[str]) -> set[str]:
    """A GPU has an index of its own, or its kernels stand beside one index for all."""
    names = list(map(os.path.basename, paths))
    indexed = {found[1] for found in map(_INDEX.fullmatch, names) if found}
    if None in indexed:
        indexed |= {found[1] for found in map(_KERNELS.fullmatch, names) if found}
    return indexed - {None}


def _place(path: str) -> str:
    """Wheels install into one folder."""
    is_packed = not os.path.lexists(path)
    return _IN_WHEEL.sub("/(wheels)/", path) if is_packed else os.path.abspath(path)


def _searched(path: str, library: str) -> tuple[str, ...]:
    """The folders under which a library looks, as its source has them."""
    home = os.path.dirname(_place(path))
    others = ("library", f"../{library}/library", "../Tensile/library", "../../Tensile/library")
    return tuple(os.path.normpath(f"{home}/{folder}") + "/" for folder in (library, *others))


def _is_called(library: str, scan: Scan) -> bool:
    users = [
        path
        for path, needs in scan.needs.items()
        if any(need.soname.library == library for need in needs)
    ]
    is_only_for_rocm = users and all(rocm_library(os.path.basename(path)) for path in users)
    return not (kernel_files()[library].on_demand and is_only_for_rocm)


def _beside(path: str, library: str, scan: Scan) -> list[str]:
    searched = _searched(path, library)
    found = [file for file in scan.tensile_files if _place(file).startswith(searched)]
    if found or not os.path.exists(path):
        return found
    # The library may have been named without its folder.
    return [str(file) for folder in searched for file in Path(folder).rglob("*")]


def tensile_libraries(scan: Scan) -> Iterator[Tensile]:
    """Each once, under however many names its folder has it."""
    for library in (name for name, facts in kernel_files().items() if facts.tensile):
        paths = [path for path, soname in scan.rocm_files.items() if soname.library == library]
        copies = {os.path.dirname(path): path for path in paths}.values()
        beside = {path: _beside(path, library, scan) for path in copies}
        taken = {file for files in beside.values() for file in files}
        others = [f for f in scan.tensile_files if f"/{library}/" in f"/{f}" and f not in taken]
        for path, files in beside.items():
            yield Tensile(path, library, files, others, _is_called(library, scan))
