"""Finds host code that depends on the wave size. It is compiled once, and GPUs differ in that."""

from __future__ import annotations

import os
from collections.abc import Mapping

from ..checks.ir import Module
from ..clang import ClangError, unoptimized_ir

_NAMES = (b"warpSize", b"__AMDGCN_WAVEFRONT_SIZE")
# These define the names, and use them only in device code.
_HIPS_HEADERS = "/include/hip/"


def is_named(command: list[str], files: Mapping[str, bytes]) -> bool:
    """Most sources never name the size, and that spares them a second front end."""
    options = [word for word in command if not word.startswith("-D__AMDGCN_WAVEFRONT_SIZE")]
    texts = [text for path, text in files.items() if _HIPS_HEADERS not in path]
    texts.append(os.fsencode(" ".join(options)))
    return any(name in text for text in texts for name in _NAMES)


def _host_code(text: bytes) -> dict[str, str]:
    """Without the stand-ins of device variables, and the code that registers them."""
    module = Module(os.fsdecode(text))
    return {
        name: definition
        for name, definition in module.definitions().items()
        if not name.startswith("__hip_") and " undef" not in module.variables.get(name, "")
    }


def dependents(command: list[str], text: bytes, other_wave: list[str]) -> list[str]:
    """The functions and variables that change with these options. `text` is the IR without them."""
    if b"!DICompileUnit(" in text:
        text = unoptimized_ir([*command, "-g0"])
    try:
        other = _host_code(unoptimized_ir([*command, "-g0", *other_wave]))
    except ClangError:
        return ["code that compiles for only one size"]
    own = _host_code(text)
    return [name for name in own if own[name] != other.get(name)]
