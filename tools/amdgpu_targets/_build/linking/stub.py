"""Puts a bundle into an object file for the host, under the symbols that its host halves use.

It is the last step of a source, so it also prints the warnings of all of its compiles.

Some faults show only in the host's link, which may be a `cc_binary`'s, so that no action of ours
can see them. For each, this leaves a symbol that is then missing or defined twice. The linker
prints its name, which is the message.
"""

from __future__ import annotations

import hashlib
import os
import re
import sys

from ..._errors import TargetError
from ..._formats import elf
from ..._formats.region import Region
from ..._formats.registered import HostNames
from ..clang import quoted, read_file, run_or_fail
from ..compiling.diagnostics import merged
from ..findings import some
from ..mangling import readable
from ..requests import Stub
from .device_link import undefined_symbols
from .prebuilt import hip_members

_BUNDLE_SYMBOL, _HANDLE_SYMBOL = "__hip_fatbin", "__hip_gpubin_handle"
# Host code reaches its data with signed offsets of 32 bits.
_LARGEST_BUNDLE = 2**31 - 1
_SMALLER = "set `compress`, or select fewer GPUs"


def _wanted_by(host_object: elf.Elf) -> list[str]:
    """A host half that registers kernels or variables leaves these to be defined."""
    undefined = [s.name for s in host_object.symbols() if s.section == elf.SHN_UNDEF]
    return [name for name in undefined if name.startswith((_BUNDLE_SYMBOL, _HANDLE_SYMBOL))]


def _wanted_symbols(path: str) -> list[str]:
    with open(path, "rb") as file:
        region = Region(file, 0, os.path.getsize(path))
        if region.peek(0, len(elf.MAGIC)) != elf.MAGIC:
            raise TargetError(f"{path} is no machine code; remove -emit-llvm from its options")
        return _wanted_by(elf.Elf(region))


def _symbol(text: str) -> str:
    return '"{}"'.format(re.sub(r'[\s"\\@]+', " ", text))


def _define(names: list[str]) -> list[str]:
    return [f".globl {name}; .hidden {name}; {name}:" for name in names]


def _reach() -> list[str]:
    """An offset across all of a program's bundles. If they are too large, the linker names it."""
    name = _symbol(f"this program may hold over 2 GiB of device code: {_SMALLER}")
    lines = ['.section .bss.hip_reach, "aw", %nobits', f".weak {name}; .hidden {name}; {name}:"]
    return [*lines, ".zero 1", '.section .rodata.hip_reach, "aR", %progbits', f".long {name} - ."]


def _shared_kernels(kernels: list[str], lacking: list[str]) -> list[str]:
    """HIP launches a template from the first bundle that registers it, on whichever GPU.

    Stubs that lack the same GPUs define each kernel's symbol in groups of one name.
    """
    lines = []
    for kernel in kernels:
        group = hashlib.sha256(os.fsencode(" ".join([kernel, *lacking]))).hexdigest()[:32]
        fault = "is in two libraries with different GPUs: make it static, or give both the same"
        lines.append(f'.section .bss.hip_kernels, "awG", %nobits, hip.{group}, comdat')
        lines += [*_define([_symbol(f"the kernel {readable(kernel)} {fault}")]), ".zero 1"]
    return lines


def _inline_variables(variables: list[str]) -> list[str]:
    """Plain clang's objects do not link either, and the linker only names a discarded section."""
    fault = "is in two sources, and each has its own on the GPU: set rdc = True"
    names = [_symbol(f"the inline variable {readable(name)} {fault}") for name in variables]
    return [".bss", *_define(names), ".zero 1"] if names else []


def _device_link(request: Stub) -> list[str]:
    """Keeps each source's variables to one copy."""
    twice = "is in two device links: depend on both with one rdc = True target"
    lines = [".bss", *_define([_symbol(f"{host.source} {twice}") for host in request.host_objects])]
    lines += [".zero 1", '.section .data.hip_anchors, "awR", %progbits']
    return lines + [f".hidden {name}; .dc.a {name}" for name in request.anchors]


def _faults_of_the_link(request: Stub) -> list[str]:
    hosts = [HostNames.read(host.names) for host in request.host_objects]
    lines = _reach()
    if request.lacking is not None:
        kernels = {kernel for host in hosts for kernel in host.shared_kernels}
        lines += _shared_kernels(sorted(kernels), request.lacking)
    if request.link:
        return lines + _device_link(request)
    return lines + _inline_variables(hosts[0].inline_variables)


def _bundle(request: Stub, names: list[str]) -> list[str]:
    for code_object, generated in request.generated.items():
        if not os.path.getsize(code_object):
            needs = f"device code of {request.label} needs {some(undefined_symbols(generated))}"
            missing = _symbol(f"{needs}: link what defines it, with rdc = True on both")
            return [".data", *_define(names), f".hidden {missing}", f".dc.a {missing}"]
    start = ['.section .hip_fatbin, "a", %progbits', ".balign 4096"]
    return [*start, *_define(names), f".incbin {quoted(request.bundle)}"]


def _assembly(request: Stub) -> list[str]:
    wanted = [_wanted_symbols(host.file) for host in request.host_objects]
    wanted += [_wanted_by(each) for path in request.archives for _, each in hip_members(path)]
    names = sorted({name for names in wanted for name in names})
    lines = ['.section .note.GNU-stack, "", %progbits']
    if request.link:
        lines += [".bss", *_define([request.link]), ".zero 1"]
    if not names:
        return lines
    handles = [name for name in names if name.startswith(_HANDLE_SYMBOL)]
    lines += [".bss", ".balign 8", *_define(handles), ".zero 8", *_faults_of_the_link(request)]
    return lines + _bundle(request, [name for name in names if name.startswith(_BUNDLE_SYMBOL)])


def run(request: Stub) -> int:
    sys.stderr.buffer.write(merged(map(read_file, request.logs)))
    if (size := os.path.getsize(request.bundle)) > _LARGEST_BUNDLE:
        raise TargetError(f"a program holds 2 GiB, and this bundle has {size:,} bytes; {_SMALLER}")
    text = os.fsencode("\n".join([*_assembly(request), ""]))
    run_or_fail([*request.assembler, "-c", "-xassembler", "-", "-o", request.output], text)
    return 0
