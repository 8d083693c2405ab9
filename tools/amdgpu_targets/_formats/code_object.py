"""What AMDGPU adds to ELF: the flags, the kernel descriptors and the metadata.

LLVM's "User Guide for AMDGPU Backend" defines them.
"""

from __future__ import annotations

import struct
from functools import cached_property
from typing import Any, NamedTuple

from .._errors import TargetError
from . import elf, messagepack

OS_ABI_HSA = 64
DESCRIPTOR_SUFFIX = ".kd"

_SHIFTS = {"xnack": 8, "sramecc": 10}
_SIGNS = {1: "", 2: "-", 3: "+"}
_VERSION_OF_ABI_0 = 2
_METADATA_NOTE = 32
_DESCRIPTOR_SIZE = 64


def split_flags(flags: int) -> tuple[int, dict[str, str], int]:
    """The processor's number, the sign of each marked setting, and the generic version."""
    marks = {name: flags >> shift & 3 for name, shift in _SHIFTS.items()}
    return flags & 0xFF, {name: _SIGNS[m] for name, m in marks.items() if m}, flags >> 24


def code_object_version(header: elf.Header) -> int:
    return header.abi_version + _VERSION_OF_ABI_0


class Descriptor(NamedTuple):
    """What the hardware is told of a kernel."""

    wave_size: int
    vgpr_blocks: int
    """The size of a block depends on the processor and the wave size."""
    sgprs: int
    """Rounded up to 8. It means nothing where each wave has a full set."""
    is_wgp_mode: bool


class CodeObject(elf.Elf):
    """A code object, linked or not."""

    @cached_property
    def metadata(self) -> list[dict[str, Any]]:
        """One document for each object file that went into the link."""
        documents = [messagepack.unpack(note) for note in self.notes(b"AMDGPU", _METADATA_NOTE)]
        return [document for document in documents if isinstance(document, dict)]

    @cached_property
    def kernels(self) -> dict[str, dict[str, Any]]:
        """The metadata of each kernel, by name. The symbols of one may still be missing."""
        try:
            return {
                kernel[".symbol"].removesuffix(DESCRIPTOR_SUFFIX): kernel
                for document in self.metadata
                for kernel in document.get("amdhsa.kernels", ())
            }
        except (AttributeError, KeyError, TypeError):
            raise TargetError("its metadata has a kernel with no symbol; it is damaged") from None

    def has_metadata(self) -> bool:
        return any(self.notes(b"AMDGPU", _METADATA_NOTE))

    def most_kernels(self) -> int:
        """No fewer than `kernels` has, and far quicker: it only counts a key in the metadata."""
        return sum(note.count(b"\xa7.symbol") for note in self.notes(b"AMDGPU", _METADATA_NOTE))

    def descriptors(self, table_type: int = elf.SHT_SYMTAB) -> dict[str, elf.Symbol]:
        """The descriptors that a symbol table defines and does not hide, by kernel."""
        return {
            symbol.name.removesuffix(DESCRIPTOR_SUFFIX): symbol
            for symbol in self.defined_globals(table_type)
            if symbol.name.endswith(DESCRIPTOR_SUFFIX)
        }

    def descriptor(self, symbol: elf.Symbol) -> Descriptor:
        data = self.bytes_of(symbol, _DESCRIPTOR_SIZE)
        resources, properties = struct.unpack_from("<I4xH", data, 48)
        return Descriptor(
            wave_size=32 if properties >> 10 & 1 else 64,
            vgpr_blocks=(resources & 0x3F) + 1,
            sgprs=((resources >> 6 & 15) + 1) * 8,
            is_wgp_mode=bool(resources >> 29 & 1),
        )
