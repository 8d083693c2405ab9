"""Reads the device code in an archive of objects that plain clang compiled with -fgpu-rdc."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ..._errors import TargetError
from ..._formats import elf
from ..._formats.region import Region

_ARCHIVE_MAGIC, _MEMBER_HEADER_SIZE, _SIZE_FIELD = b"!<arch>\n", 60, slice(48, 58)
_SECTION = "__CLANG_OFFLOAD_BUNDLE__hip"
_NEW_DRIVERS_SECTION = ".llvm.offloading"


def _members(archive: Region) -> Iterator[tuple[str, Region]]:
    is_archive = archive.peek(0, len(_ARCHIVE_MAGIC)) == _ARCHIVE_MAGIC
    offset = len(_ARCHIVE_MAGIC)
    while is_archive and offset < archive.size:
        header = archive.read(offset, _MEMBER_HEADER_SIZE, "an archive")
        if not header[_SIZE_FIELD].strip().isdigit():
            raise TargetError("a member's header is damaged")
        size = int(header[_SIZE_FIELD])
        yield str(offset), archive.part(offset + _MEMBER_HEADER_SIZE, size, "an archive")
        offset += _MEMBER_HEADER_SIZE + size + size % 2


def _device_sections(member: elf.Elf) -> dict[str, elf.Section]:
    """By target ID, which is the end of a section's name."""
    names = {member.name_of(section): section for section in member.sections}
    if _NEW_DRIVERS_SECTION in names:
        raise TargetError(
            "it has device code from clang's new offload driver, which a device link here cannot "
            "take. Give its sources to hip_library, or its bitcode in `srcs`. Before clang 24, "
            "compiling it with --no-offload-new-driver works too"
        )
    return {name[name.index("gfx") :]: names[name] for name in names if name.startswith(_SECTION)}


def hip_members(path: str) -> Iterator[tuple[str, elf.Elf]]:
    """Each member that has device code, with a name that no other has."""
    with open(path, "rb") as file:
        try:
            for name, region in _members(Region(file, 0, os.path.getsize(path))):
                is_object = region.peek(0, len(elf.MAGIC)) == elf.MAGIC
                if is_object and _device_sections(member := elf.Elf(region)):
                    yield name, member
        except TargetError as error:
            raise TargetError(f"cannot use {path}: {error}") from None


def unpack_bitcode(path: str, target_id: str, folder: str) -> Iterator[str]:
    """Writes each member's bitcode for a GPU to a file. All are linked, as by plain clang."""
    wanted = set(target_id.split(":"))
    for name, member in hip_members(path):
        sections = _device_sections(member)
        fitting = [each for each in sections if wanted.issuperset(each.split(":"))]
        if not fitting:
            raise TargetError(
                f"{path} has device code for {', '.join(sections)}, and none for {target_id}. "
                "Build it for that GPU too, or leave the GPU out with `families`"
            )
        region = member.region(sections[max(fitting, key=len)], "an ELF section")
        os.makedirs(folder, exist_ok=True)
        with open(file := f"{folder}/{os.path.basename(path)}.{name}.bc", "wb") as output:
            output.write(region.read(0, region.size, "an ELF section"))
        yield file
