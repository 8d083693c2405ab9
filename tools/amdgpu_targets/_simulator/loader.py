"""Asks the dynamic loader what a program or a shared library needs."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from .._errors import TargetError
from .._formats import elf
from .._formats.region import Region


class Needs(NamedTuple):
    is_program: bool
    libraries: list[Path]
    missing: list[str]
    """The libraries that the loader does not find."""
    undefined: list[str]
    """Of a shared library, the symbols that none of its libraries has."""

    @property
    def hip(self) -> Path | None:
        return next((path for path in self.libraries if path.name.startswith("libamdhip64")), None)

    @property
    def own_libraries(self) -> list[Path]:
        """Without ROCm's, such as rocBLAS, which holds kernels for other GPUs than the user's."""
        rocm = self.hip and self.hip.resolve().parent
        return [path for path in self.libraries if path.resolve().parent != rocm]


def is_elf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(elf.MAGIC)) == elf.MAGIC


def needs_of(path: Path, env: Mapping[str, str]) -> Needs:
    """`path` is an ELF file. None of its code runs."""
    with path.open("rb") as file:
        is_program = bool(elf.Elf(Region(file, 0, path.stat().st_size)).find_section(".interp"))
    # A program's $ORIGIN is behind its links, and a library's is not.
    arguments = [str(path.resolve())] if is_program else ["-r", str(path.absolute())]
    try:
        done = subprocess.run(["ldd", *arguments], capture_output=True, env={**env, "LC_ALL": "C"})
    except OSError as error:
        raise TargetError(f"cannot run ldd, to list the libraries of {path}: {error}") from None
    text = (done.stdout + done.stderr).decode(errors="surrogateescape")
    found = re.findall(r"(?m)^\t(?:.*? => )?(.*/.*) \(0x\w+\)$", text)
    missing = re.findall(r"(?m)^\t(.*) => not found$", text)
    undefined = re.findall(r"(?m)^undefined symbol: ([^\s,]+)", text)
    return Needs(is_program, [*map(Path, found)], sorted({*missing}), sorted({*undefined}))
