"""What one piece of device code is, and whether any GPU could load it."""

from .._errors import quote
from .._formats import bitcode, elf
from .._formats.code_object import (
    DESCRIPTOR_SUFFIX,
    OS_ABI_HSA,
    CodeObject,
    code_object_version,
    split_flags,
)
from .._formats.region import Region
from .._formats.resources import resources
from .entry import SPIRV, Entry
from .identity import processor_in_metadata, processor_of, target_id
from .inflated import Inflated
from .scan import Scan

_SPIRV_MAGIC = b"\x03\x02\x23\x07"
_SPIRV_HEADER_SIZE = 20
_KERNEL_IN_VERSION_2 = 10  # a type of symbol


def code_object_header(head: bytes) -> elf.Header | None:
    if head.startswith(elf.MAGIC) and (header := elf.read_header(head)).machine == elf.EM_AMDGPU:
        return header
    return None


def _kernel_names(code: CodeObject) -> frozenset[str]:
    return frozenset(
        symbol.name.removesuffix(DESCRIPTOR_SUFFIX)
        for symbol in code.defined_globals()
        if symbol.name.endswith(DESCRIPTOR_SUFFIX) or symbol.type == _KERNEL_IN_VERSION_2
    )


def _why_no_kernel_is_found(
    code: CodeObject, found: frozenset[str], needs_kernels: bool
) -> str | None:
    if not any(section.type == elf.SHT_SYMTAB for section in code.sections):
        return (
            "has no .symtab, where the runtime looks for kernels; do not strip it with --strip-all"
        )
    if code.most_kernels() > len(found) and (lost := code.kernels.keys() - found):
        return (
            f"has lost the symbols of {len(lost)} of its {len(code.kernels)} kernels; "
            f"keep the *{DESCRIPTOR_SUFFIX} symbols global"
        )
    return "has no kernels" if needs_kernels and not found else None


def _why_not_loadable(code: CodeObject) -> str | None:
    """What ROCr would refuse on any GPU."""
    mach, _, generic_version = split_flags(code.header.flags)
    known = processor_of(mach)
    if code.header.os_abi != OS_ABI_HSA:
        return "is not built for HSA; build it for amdgcn-amd-amdhsa"
    if code.header.type == elf.ET_REL or not code.has_segments():
        return "is not linked"
    if known and generic_version < known.generic_version:
        return f"has generic version {generic_version}; build it as code object version 6"
    # ROCr refuses a weak one too.
    if (name := next(code.unresolved(), None)) is not None:
        return f"uses {quote(name)}, which it does not define; link in what defines it"
    return None


def _why_not_for_hip(code: CodeObject, kernels: frozenset[str], is_module: bool) -> str | None:
    if not kernels or code_object_version(code.header) < 3:
        return None
    if not code.has_metadata():
        return "has no metadata, without which HIP does not load it"
    # A program's own kernels are found without this.
    exported = (symbol.name for symbol in code.defined_globals(elf.SHT_DYNSYM))
    if is_module and (hidden := kernels.difference(exported)):
        return (
            f"does not export the function {quote(min(hidden))}, so HIP does not find that kernel"
        )
    return None


def _other_entry(head: bytes, size: int, label: str) -> Entry:
    problem: str | None = "is no code object, bitcode or SPIR-V" if size else "is empty"
    if head.startswith(bitcode.MAGIC):
        problem = "is bitcode that is not yet linked; check the program that links it"
    elif head.startswith(_SPIRV_MAGIC) and size >= _SPIRV_HEADER_SIZE:
        problem = None if label == SPIRV else f"is SPIR-V, which HIP takes only as {SPIRV}"
    return Entry(label, label, problem, None, size)


def read_entry(data: Region, label: str | None, scan: Scan, needs_kernels: bool = False) -> Entry:
    """Without `needs_kernels`, code may have none, as a HIP source with only host code gives."""
    scan.count_code_object()
    head = data.peek(0, elf.HEADER_SIZE)
    if not (header := code_object_header(head)):
        return _other_entry(head, data.size, label or "unknown")
    header.check_size(data.size)
    code = CodeObject(data)
    known = processor_of(split_flags(header.flags)[0])
    name = None if known else label.partition(":")[0] if label else processor_in_metadata(code)
    names = _kernel_names(code)
    return Entry(
        target_id(header, name),
        label,
        _why_not_loadable(code) or _why_no_kernel_is_found(code, names, needs_kernels),
        code_object_version(header),
        data.size,
        kernels=tuple(
            resources(code, known._asdict() if known else None) if scan.with_kernels else ()
        ),
        hip_problem=_why_not_for_hip(code, names, is_module=needs_kernels),
        kernel_names=names if needs_kernels else frozenset(),
    )


def read_compressed_entry(
    data: Inflated, offset: int, size: int, label: str, scan: Scan, needs_kernels: bool = False
) -> Entry:
    """As `read_entry`. Of what is no code object, only the start is unpacked."""
    head = data.read(offset, min(size, elf.HEADER_SIZE), "an entry")
    used = size if code_object_header(head) else len(head)
    with scan.spooled(data.chunks(offset, used, "an entry")) as region:
        return read_entry(region, label, scan, needs_kernels)._replace(size=size)
