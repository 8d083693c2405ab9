"""Puts a bundle into an object file for the host, under the symbols that its host halves use.

It is the last step of a source, so it also prints the warnings of all of its compiles.
"""

from __future__ import annotations

import os
import re
import sys

from ..._errors import TargetError
from ..._formats import elf
from ..._formats.region import Region
from ..clang import quoted, run_or_fail
from .device_link import undefined_symbols
from ..diagnostics import merged
from ..findings import some
from .prebuilt import hip_members
from ..requests import Stub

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
    """The host's linker prints a symbol that is missing or defined twice, so its name says why."""
    return '"{}"'.format(re.sub(r'[\s"\\@]+', " ", text))


def _define(names: list[str]) -> list[str]:
    return [f".globl {name}; .hidden {name}; {name}:" for name in names]


def _section(name: str, flags: str, kind: str, link: str | None) -> str:
    """A linker keeps only the first COMDAT group of each name, and a target comes before its deps."""
    if not link:
        return f'.section {name}, "{flags}", %{kind}'
    return f'.section {name}, "{flags}G", %{kind}, {_symbol("device link " + link)}, comdat'


def _reach() -> list[str]:
    """An offset across all of a program's bundles. If they are too large, the linker names it."""
    name = _symbol(f"this program may hold over 2 GiB of device code: {_SMALLER}")
    lines = ['.section .bss.hip_reach, "aw", %nobits', f".weak {name}; .hidden {name}; {name}:"]
    return [*lines, ".zero 1", '.section .rodata.hip_reach, "aR", %progbits', f".long {name} - ."]


def _assembly(request: Stub) -> list[str]:
    wanted = {source: _wanted_symbols(path) for source, path in request.host_objects.items()}
    prebuilt = [_wanted_by(each) for path in request.archives for _, each in hip_members(path)]
    names = sorted({name for names in (*wanted.values(), *prebuilt) for name in names})
    lines = ['.section .note.GNU-stack, "", %progbits']
    if not names:
        return lines
    lines += _reach()
    link = request.links[0] if request.links else None
    for replaced in request.links[1:]:
        lines += [_section(".bss.hip_replaced", "aw", "nobits", replaced), ".zero 1"]

    lines += [_section(".bss.hip_handle", "aw", "nobits", link), ".balign 8"]
    lines += _define([name for name in names if name.startswith(_HANDLE_SYMBOL)])
    if link:
        twice = "is in two device links: depend on both with one rdc = True target"
        lines += _define([_symbol(f"{source} {twice}") for source in wanted if wanted[source]])
    lines.append(".zero 8")

    bundle = _define([name for name in names if name.startswith(_BUNDLE_SYMBOL)])
    for code_object, generated in request.generated.items():
        if not os.path.getsize(code_object):
            needs = f"device code of {request.label} needs {some(undefined_symbols(generated))}"
            missing = _symbol(f"{needs}: link what defines it, with rdc = True on both")
            section = _section(".data.hip_missing", "aw", "progbits", link)
            return [*lines, section, *bundle, f".hidden {missing}", f".dc.a {missing}"]
    section = _section(".hip_fatbin", "a", "progbits", link)
    return [*lines, section, ".balign 4096", *bundle, f".incbin {quoted(request.bundle)}"]


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def run(request: Stub) -> int:
    sys.stderr.buffer.write(merged(map(_read, request.logs)))
    if (size := os.path.getsize(request.bundle)) > _LARGEST_BUNDLE:
        raise TargetError(f"a program holds 2 GiB, and this bundle has {size:,} bytes; {_SMALLER}")
    text = os.fsencode("\n".join([*_assembly(request), ""]))
    run_or_fail([*request.assembler, "-c", "-xassembler", "-", "-o", request.output], text)
    return 0
