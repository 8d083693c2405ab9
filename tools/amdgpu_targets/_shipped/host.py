"""The device code in the sections of a program, library or object file, for Linux or Windows."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .._errors import TargetError
from .._formats import coff, elf
from .._formats.embed import find_embeds
from .._formats.region import Region, check_apart
from . import bundle, kpack
from .entry import Group
from .offloading import read_offload_binaries
from .payload import read_entry
from .scan import Scan

# Windows cuts a section's name to 8 characters.
_BUNDLES = (".hip_fatbin", ".hip_fat")
_WRAPPERS = (".hipFatBinSegment", ".hipFatB")
_KPACK_REFERENCE = (".rocm_kpack_ref", ".kpackrf")
_OFFLOADING = (".llvm.offloading", ".llvm.of")
# With -fgpu-rdc, an object has one section for each GPU, named this and a label.
_UNLINKED = bundle.MAGIC.decode()
# A program or library has the names of its imports near its start.
_IMPORTS = 8 << 20
REGISTERS_HIP = b"__hipRegisterFatBinary"


class HostCode(NamedTuple):
    groups: list[Group]
    reference: kpack.Reference | None = None
    is_emptied: bool = False
    """Whether it has a section for bundles, without its data, as a file of debug symbols has."""


def _read_sections(file: Region, sections: Iterable[tuple[str, int, int]], scan: Scan) -> HostCode:
    wanted = (*_BUNDLES, *_WRAPPERS, *_KPACK_REFERENCE, *_OFFLOADING)
    found = [
        (name, file.part(offset, size, f"the section {name[:40]!r}"))
        for name, offset, size in sections
        if name in wanted or name.startswith(_UNLINKED)
    ]
    check_apart((data.size for _, data in found), file.size, "its sections")

    def named(names: tuple[str, ...]) -> Iterator[Region]:
        return (data for name, data in found if name in names)

    if marker := next(named(_KPACK_REFERENCE), None):
        return HostCode([], kpack.read_reference(marker, next(named(_WRAPPERS), None)))
    groups = [group for data in named(_BUNDLES) for group in bundle.read_bundles(data, scan)]
    if not groups and any(data.size for data in named(_BUNDLES)):
        raise TargetError("its section for HIP's bundles holds only zeros; the file is damaged")
    others = [read_offload_binaries(data, scan) for data in named(_OFFLOADING)]
    labelled = ((bundle.target_in(name.encode()), data) for name, data in found)
    others.append(Group([read_entry(data, label, scan) for label, data in labelled if label]))
    return HostCode(groups + [group for group in others if group.entries])


def read_coff(file: Region, scan: Scan) -> HostCode:
    return _read_sections(file, coff.sections(file), scan)


def _check_section_table(binary: elf.Elf) -> None:
    """Without one, a file would pass for having no device code."""
    if any(section.type for section in binary.sections):
        return
    if binary.header.section_offset:
        raise TargetError("its ELF section table holds only zeros; the file is damaged")
    if REGISTERS_HIP in binary.file.peek(0, _IMPORTS):
        raise TargetError(
            "it uses HIP, but has no section table to find the code by; "
            "check it before its section headers are stripped"
        )


def read_elf(binary: elf.Elf, scan: Scan) -> HostCode:
    _check_section_table(binary)
    stored = [section for section in binary.sections if section.type != elf.SHT_NOBITS]
    named = ((binary.name_of(section), section.offset, section.size) for section in stored)
    code = _read_sections(binary.file, named, scan)
    for embed in find_embeds(binary, scan.tick):
        objects = embed.code_objects.items()
        entries = [read_entry(data, label, scan, needs_kernels=True) for label, data in objects]
        code.groups.append(Group(entries, embed.name))
    bundles = binary.find_section(_BUNDLES[0])
    return code._replace(is_emptied=bool(bundles and bundles.type == elf.SHT_NOBITS))
