"""Reads `optional_kernels`, the kernels and variables that some GPUs lack on purpose."""

from __future__ import annotations

from collections.abc import Iterable
from fnmatch import fnmatchcase

from .mangling import qualified_name


def is_optional(symbol: str, patterns: Iterable[str]) -> bool:
    """A pattern is the symbol, or its name with any of its innermost scopes."""
    name = "::" + (qualified_name(symbol) or symbol)
    return any(
        fnmatchcase(symbol, pattern) or fnmatchcase(name, "*::" + pattern.removeprefix("::"))
        for pattern in map(str.strip, patterns)
    )
