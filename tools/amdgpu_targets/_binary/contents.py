"""What device code a file holds."""

import os
from typing import NamedTuple

from .._errors import TargetError
from .._formats import elf
from .._formats.code_object import CodeObject
from .._formats.region import Region
from . import bundle
from .entry import Entry
from .identity import processor_in_metadata

HOST_FILE = "host file"


class Contents(NamedTuple):
    path: str
    kind: str
    """`code object`, `bundle` or `host file`."""
    groups: list[list[Entry]]
    """The entries of each bundle."""


def parse_contents(path: str, file: Region) -> Contents:
    head = file.peek(0, elf.HEADER_SIZE)
    if head.startswith((bundle.MAGIC, bundle.COMPRESSED_MAGIC)):
        return Contents(path, "bundle", list(bundle.read_bundles(file)))
    if not head.startswith(elf.MAGIC):
        cause = "it is neither an ELF file nor an offload bundle" if head else "it is empty"
        raise TargetError(f"{cause}; give a code object, a bundle, or a HIP program or library")
    binary = CodeObject(file)
    if binary.header.machine == elf.EM_AMDGPU:
        entry = Entry.from_elf(binary.header, file.size, None, processor_in_metadata(binary))
        return Contents(path, "code object", [[entry]])
    if not (section := binary.find_section(".hip_fatbin")):
        raise TargetError(
            "it is a host ELF file with no .hip_fatbin section; give its code objects"
        )
    if section.type == elf.SHT_NOBITS:
        raise TargetError("its .hip_fatbin section has no data; it was split into another file")
    bundles = bundle.read_bundles(binary.region(section, "the .hip_fatbin section"))
    return Contents(path, HOST_FILE, list(bundles))


def read_contents(path: str) -> Contents:
    """Reads a code object, a row of bundles or a host ELF file."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            raise TargetError("it is not a regular file; name the files themselves")
        with open(path, "rb") as file:
            return parse_contents(path, Region(file, 0, os.path.getsize(path)))
    except TargetError as error:
        raise TargetError(f"{path}: {error}") from None
