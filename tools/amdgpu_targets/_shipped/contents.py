"""What device code one file holds."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from .._errors import TargetError
from .._formats import bitcode, coff, elf
from .._formats.region import Region
from . import bundle, host, kpack, offloading
from .entry import Entry, Group
from .needs import Need, needs_of_coff, needs_of_elf
from .payload import read_entry
from .scan import Scan

CODE_OBJECT, BUNDLE, HOST_FILE, KPACK = "code object", "bundle", "host file", "kpack file"

_MAGIC = (
    *(elf.MAGIC, bundle.MAGIC, bundle.COMPRESSED_MAGIC),
    *(kpack.MAGIC, offloading.MAGIC, bitcode.MAGIC, coff.MAGIC),
)
# Bitcode keeps its symbols' names at its end.
_NAMES_IN_BITCODE = 8 << 20


class NoDeviceCodeError(TargetError):
    """Bad input where the file was named, and no fault in a folder or an archive."""


class Contents(NamedTuple):
    path: str
    """With the archives that it is in, as if they were folders."""
    kind: str
    groups: list[Group]
    problem: str | None = None
    """Why its device code could not be read."""
    place: str = ""
    """Where it is, or will be once its wheel is installed."""
    reference: kpack.Reference | None = None
    pack: kpack.Pack | None = None

    @property
    def entries(self) -> list[Entry]:
        return [entry for group in self.groups for entry in group.entries]


def is_from_tensile(path: str) -> bool:
    """Tensile writes the kernels of rocBLAS and hipBLASLt, and tunes other ones for each GPU."""
    return os.path.basename(path).startswith(("TensileLibrary", "Kernels.so-"))


def may_hold_device_code(head: bytes) -> bool:
    return head.startswith(_MAGIC) or coff.is_coff(Region.of(head))


def _host_file(path: str, code: host.HostCode, needs: list[Need], scan: Scan) -> Contents:
    if needs:
        scan.needs[path] = needs
    if code.groups or code.reference:
        return Contents(path, HOST_FILE, code.groups, reference=code.reference)
    if code.is_emptied:
        raise NoDeviceCodeError(
            "its .hip_fatbin section has no data; it was split into another file"
        )
    raise NoDeviceCodeError(
        "it is a host file with no .hip_fatbin section or other device code; give its code objects"
    )


def _loose(path: str, kind: str, groups: Iterable[Group]) -> Contents:
    if is_from_tensile(path):  # Nothing compares its kernels' names, and they would fill memory.
        groups = (Group([e._replace(kernel_names=frozenset()) for e in g.entries]) for g in groups)
    return Contents(path, kind, list(groups))


def parse_contents(path: str, file: Region, scan: Scan) -> Contents:
    """Reads any file but a container."""
    head = file.peek(0, elf.HEADER_SIZE)
    if head.startswith((bundle.MAGIC, bundle.COMPRESSED_MAGIC)):
        return _loose(path, BUNDLE, bundle.read_bundles(file, scan, needs_kernels=True))
    if head.startswith(offloading.MAGIC):
        entries = offloading.read_offload_binaries(file, scan).entries
        problem = "is in an offload binary, as OpenMP loads them"
        return Contents(path, BUNDLE, [Group([e._replace(hip_problem=problem) for e in entries])])
    if head.startswith(kpack.MAGIC):
        pack = kpack.read_pack(file, scan)
        return Contents(path, KPACK, list(map(Group, pack.values())), pack=pack)
    if head.startswith(elf.MAGIC):
        binary = elf.Elf(file)
        if binary.header.machine != elf.EM_AMDGPU:
            code, needs = host.read_elf(binary, scan), needs_of_elf(binary)
            if needs or code.groups:
                scan.run_paths |= dict.fromkeys(filter(os.path.isabs, binary.run_paths()))
            return _host_file(path, code, needs, scan)
        entry = read_entry(file, None, scan, needs_kernels=True)
        return _loose(path, CODE_OBJECT, [Group([entry])])
    if coff.is_coff(file):
        return _host_file(path, host.read_coff(file, scan), needs_of_coff(file), scan)
    if head.startswith(bitcode.MAGIC):
        names = file.peek(max(0, file.size - _NAMES_IN_BITCODE), _NAMES_IN_BITCODE)
        error = TargetError if host.REGISTERS_HIP in names else NoDeviceCodeError
        raise error("it is LLVM bitcode, as -flto gives; check the program that links it")
    cause = (
        "it is neither an ELF file nor another kind that holds device code"
        if head
        else "it is empty"
    )
    raise NoDeviceCodeError(
        f"{cause}; give a code object, bundle, program, library, wheel or folder"
    )
