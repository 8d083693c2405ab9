"""The little of C++ name mangling that the checks need: a function's name and its scopes."""

from __future__ import annotations

import re

_ANONYMOUS = "_GLOBAL__N_1"


def _scopes(symbol: str) -> list[tuple[str, bool]]:
    """Each part of a qualified name, up to any template arguments, and whether it is `static`."""
    start = re.match(r"_Z(NK?)?", symbol)
    parts, rest = [], symbol[start.end() :] if start else ""
    while length := re.match(r"(L?)(\d+)", rest):
        end = length.end() + int(length[2])
        parts.append((rest[length.end() : end], bool(length[1])))
        rest = rest[end:] if symbol.startswith("_ZN") else ""
    return parts


def qualified_name(symbol: str) -> str:
    """Without template arguments. It is empty if the symbol is not C++'s."""
    return "::".join(part for part, _ in _scopes(symbol)).replace(_ANONYMOUS, "(anonymous)")


def readable(symbol: str) -> str:
    """A C++ symbol with its qualified name in front. Other symbols stay as they are."""
    name = qualified_name(symbol)
    return f"{name} ({symbol})" if name else symbol


def is_file_local(symbol: str) -> bool:
    """Whether another file may have a different function with this symbol."""
    if "." in symbol:  # With -fgpu-rdc, clang adds a suffix that tells the files apart.
        return False
    # `$_` names a lambda of a file's own.
    return _ANONYMOUS in symbol or "$_" in symbol or any(static for _, static in _scopes(symbol))
