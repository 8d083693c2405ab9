"""Gives a host half's symbols the names that GCC gives them.

From release 18 on, clang mangles some templates as no GCC does. -fclang-abi-compat=17 undoes that,
but also undoes later fixes of the calling convention. So that option is used only to ask for the
names, and the object file that was compiled without it is renamed.
"""

from __future__ import annotations

import os
import re
import struct
from collections.abc import Callable

from ..._errors import TargetError
from ..._formats import elf
from ..._formats.region import Region
from .host_ir import HostIr, Symbol

_SYMBOL_SIZE, _SECTION_SIZE, _SECTION_PLACE = 24, 64, 24
# Only this source sees these, or each source that needs one has its own copy.
_OWN_FUNCTION = ("internal ", "private ", "linkonce_odr ", "available_externally ")
_OWN_VARIABLE = ("internal ", "private ", "appending ", "linkonce_odr constant ptr @")
# The declarations of template parameters, requires clauses, and a template's parameters of a level.
_NEW_PARTS = re.compile(r"T[kntpyL]|Q")


def _without_identifiers(name: str) -> str:
    parts, start = [], 0
    # The digits of a literal or a substitution, as in `Li16E` and `S1_`, are no length.
    while found := re.compile(r"L[a-z]n?\d+E|[STA]\d[\dA-Z]*_|(\d+)").search(name, start):
        parts.append(name[start : found.start()])
        start = found.end() + int(found[1] or 0)
    return " ".join([*parts, name[start:]])


def _may_differ(symbol: Symbol) -> bool:
    start = symbol.start.replace("dso_local ", "").replace("hidden ", "")
    is_own = start.startswith(_OWN_FUNCTION if symbol.is_function else _OWN_VARIABLE)
    if is_own or not symbol.name.startswith("_Z"):
        return False
    return bool(_NEW_PARTS.search(_without_identifiers(symbol.name)))


def _renamed(data: bytes, names: dict[str, str]) -> bytes:
    """Appends a longer table of strings to an object file, and points its symbols into that."""
    file, result = elf.Elf(Region.of(data)), bytearray(data)
    table = next(section for section in file.sections if section.type == elf.SHT_SYMTAB)
    old = file.section(table.link)
    strings = bytearray(data[old.offset : old.offset + old.size])
    for index, symbol in enumerate(file.symbols()):
        if symbol.name in names:
            struct.pack_into("<I", result, table.offset + index * _SYMBOL_SIZE, len(strings))
            strings += os.fsencode(names[symbol.name]) + b"\0"
    place = file.header.section_offset + table.link * _SECTION_SIZE + _SECTION_PLACE
    struct.pack_into("<QQ", result, place, len(data), len(strings))
    return bytes(result + strings)


def mangle_as_gcc(path: str, host: HostIr, compile_with: Callable[[str], HostIr]) -> None:
    """`compile_with` runs the front end again, with one more option. Few sources need that."""
    symbols = [symbol for symbol in host.symbols() if symbol.name.startswith("_Z")]
    if not any(map(_may_differ, symbols)):
        return
    older = compile_with("-fclang-abi-compat=17").symbols()
    older = [symbol for symbol in older if symbol.name.startswith("_Z")]
    kept = {symbol.name for symbol in symbols} & {symbol.name for symbol in older}
    before, after = ([s.name for s in each if s.name not in kept] for each in (symbols, older))
    if len(before) != len(after):
        raise TargetError(
            f"{path} has templates that GCC's mangling cannot tell apart. If no code that GCC "
            "compiles uses them, add -fclang-abi-compat=latest to `copts`"
        )
    with open(path, "rb") as file:
        data = file.read()
    with open(path, "wb") as file:
        file.write(_renamed(data, dict(zip(before, after))))
