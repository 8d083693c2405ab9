"""ELF headers and sections.

This uses pyelftools' structures. Its ELFFile needs to seek, and trusts the sizes that it reads.
"""

import re
from functools import cache
from typing import Any

from elftools.construct import ConstructError
from elftools.elf.structs import ELFStructs

from .._errors import TargetError
from .._ids.target_id import join_id
from .._table.processor import Processor
from .._table.table import table
from .region import Region, truncated

MAGIC = b"\x7fELF"
HEADER_SIZE = 64
MAX_SECTIONS = 1_000_000

_SHIFTS = {"xnack": 8, "sramecc": 10}
_SIGNS = {1: "", 2: "-", 3: "+"}
_V3_BITS = {"xnack": 0x100, "sramecc": 0x200}
_VERSION_OF_ABI_0 = 2
_OS_ABI_HSA = (64, "ELFOSABI_ARM_AEABI")  # pyelftools names the number after its use on Arm
_INDEX_IS_IN_SECTION_0 = 0xFFFF
_LONGEST_NOTE = 1 << 24


@cache
def _structs(identity: bytes) -> Any:
    bits, order = identity
    structs: Any = ELFStructs(little_endian=order == 1, elfclass=32 if bits == 1 else 64)
    structs.create_basic_structs()
    structs.create_advanced_structs()
    return structs


def read_header(data: bytes) -> Any:
    if len(data) < HEADER_SIZE:
        raise truncated("an ELF header")
    try:
        header = _structs(data[4:6]).Elf_Ehdr.parse(data[:HEADER_SIZE])
    except ConstructError:
        raise TargetError("an ELF header is damaged") from None
    header.structs = _structs(data[4:6])
    return header


def is_amdgpu(header: Any) -> bool:
    return bool(header.e_machine == "EM_AMDGPU")


def why_not_loadable(header: Any) -> str | None:
    """What ROCr would refuse on any GPU."""
    mach, _, generic_version = split_flags(header.e_flags)
    known = _processor(mach)
    if not _is_hsa(header):
        return "is not built for HSA; build it for amdgcn-amd-amdhsa"
    if header.e_type == "ET_REL":
        return "is not linked"
    if known and generic_version < known.generic_version:
        return f"has generic version {generic_version}; build it as code object version 6"
    return None


def _is_hsa(header: Any) -> bool:
    return bool(header.e_ident.EI_OSABI in _OS_ABI_HSA)


def _processor(mach: int) -> Processor | None:
    return next((p for p in table().processors.values() if p.elf_mach == mach), None)


def split_flags(e_flags: int) -> tuple[int, dict[str, str], int]:
    """The processor's number, the sign of each marked setting, and the generic version."""
    marks = {name: e_flags >> shift & 3 for name, shift in _SHIFTS.items()}
    return e_flags & 0xFF, {name: _SIGNS[m] for name, m in marks.items() if m}, e_flags >> 24


def code_object_version(header: Any) -> int:
    return int(header.e_ident.EI_ABIVERSION) + _VERSION_OF_ABI_0


def target_id(header: Any, fallback: str | None) -> str:
    """The ID that the flags give. `fallback` names a processor whose number the table lacks."""
    mach, marks, _ = split_flags(header.e_flags)
    known = _processor(mach)
    if not known and (not fallback or fallback in table().processors):
        fallback = f"unknown-{mach:#04x}"
    if code_object_version(header) < 4:
        # These have one bit for each setting, and no "any".
        names = known.settings if known else ()
        marks = {name: "+" if header.e_flags & _V3_BITS[name] else "-" for name in names}
    return join_id(known.name if known else str(fallback), {k: v for k, v in marks.items() if v})


def check_size(header: Any, size: int) -> None:
    """Linkers put the section table last, so a cut file loses it."""
    if header.e_shoff + header.e_shnum * header.e_shentsize > size:
        raise truncated("an ELF section table")


def find_section(file: Region, header: Any, name: str) -> Region | None:
    form = header.structs.Elf_Shdr

    def section(index: int) -> Any:
        offset = header.e_shoff + index * form.sizeof()
        return form.parse(file.read(offset, form.sizeof(), "the ELF section table"))

    if not header.e_shoff:
        return None
    count = header.e_shnum or section(0).sh_size
    if count > MAX_SECTIONS:
        raise TargetError(f"it states {count} ELF sections; the limit is {MAX_SECTIONS}")
    index = header.e_shstrndx
    strings = section(section(0).sh_link if index == _INDEX_IS_IN_SECTION_0 else index)
    names = file.part(strings.sh_offset, strings.sh_size, "the ELF section names")
    for found in map(section, range(count)):
        if names.peek(found.sh_name, len(name) + 1) == name.encode() + b"\0":
            if found.sh_type == "SHT_NOBITS":
                raise TargetError(f"its {name} section has no data; it was split into another file")
            return file.part(found.sh_offset, found.sh_size, f"the {name} section")
    return None


def processor_in_metadata(file: Region, header: Any) -> str | None:
    """The name that the compiler recorded. In MessagePack, the next key never starts with ASCII."""
    note = find_section(file, header, ".note")
    text = note.peek(0, _LONGEST_NOTE) if note else b""
    found = re.search(rb"-amd-amdhsa-(?:unknown)?-(gfx[a-z0-9-]{1,40})", text)
    return found[1].decode() if found else None
