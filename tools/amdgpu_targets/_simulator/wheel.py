"""Unpacks a wheel as pip would, and finds its host files that hold device code."""

from __future__ import annotations

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .._errors import TargetError
from .._formats import elf
from .._formats.embed import find_embeds
from .._formats.region import Region
from .loader import is_elf

# pip installs these beside the wheel's other files.
_MOVED = re.compile(r"^[^/]+\.data/(?:platlib|purelib)/(?=.)")
_LINKED = (2, 3)  # ET_EXEC and ET_DYN
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OSError)


class Member(NamedTuple):
    path: Path
    has_hip_code: bool
    embeds: list[dict[str, Path]]
    """The code objects of each, by target ID."""


def _install(wheel: Path, folder: Path) -> list[Path]:
    try:
        with zipfile.ZipFile(wheel) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            for member in members:
                member.filename = _MOVED.sub("", member.filename)
            return [Path(archive.extract(member, folder)) for member in members]
    except _DAMAGED as error:
        raise TargetError(f"{wheel.name} cannot be unpacked ({error}); build it again") from None


def _embeds(binary: elf.Elf, path: Path) -> Iterator[dict[str, Path]]:
    for number, embed in enumerate(find_embeds(binary)):
        folder = path.with_name(f"{path.name}.embed{number}")
        folder.mkdir()
        files = {}
        for target_id, code in embed.code_objects.items():
            files[target_id] = folder / f"{embed.name or 'embed'}.{target_id}.hsaco"
            files[target_id].write_bytes(code.peek(0, code.size))
        yield files


def _read(path: Path) -> Member | None:
    with path.open("rb") as file:
        binary = elf.Elf(Region(file, 0, path.stat().st_size))
        if binary.header.machine == elf.EM_AMDGPU or binary.header.type not in _LINKED:
            return None
        member = Member(path, bool(binary.find_section(".hip_fatbin")), [*_embeds(binary, path)])
    return member if member.has_hip_code or member.embeds else None


def unpack(wheel: Path, folder: Path) -> Iterator[Member]:
    for path in filter(is_elf, sorted(set(_install(wheel, folder)))):
        path.chmod(0o755)
        try:
            if member := _read(path):
                yield member
        except TargetError as error:
            raise TargetError(f"{wheel.name}/{path.relative_to(folder)}: {error}") from None
