"""Finds host code that depends on the wave size. It is compiled once, and GPUs differ in that."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

from ..checks.ir import Module
from ..clang import ClangError, unoptimized_ir

_NAMES = (b"warpSize", b"__AMDGCN_WAVEFRONT_SIZE")
# The host's stand-in for a device variable has no value.
_STAND_IN = re.compile(r" (?:undef|poison)(?:, [^{}\[\]]*)?$")
# To pass a device array to HIP makes no use of its length, which is in the name of HIP's template.
_LENGTH = re.compile(r"(?<=Symbol)\w*A\d+_\w*|dereferenceable\(\d+\)")


def is_named(command: list[str], files: Mapping[str, bytes], hip_folder: str) -> bool:
    """Most sources never name the size, and that spares them a second front end.

    HIP's own headers define the names, and use them only in device code.
    """
    options = [word for word in command if not word.startswith("-D__AMDGCN_WAVEFRONT_SIZE")]
    texts = [text for path, text in files.items() if not path.startswith(hip_folder)]
    texts.append(os.fsencode(" ".join(options)))
    return any(name in text for text in texts for name in _NAMES)


def _host_code(text: bytes) -> dict[str, str]:
    """Without the stand-ins of device variables, and the code that registers them."""
    module = Module(_LENGTH.sub("", os.fsdecode(text)))
    return {
        name: definition
        for name, definition in module.definitions().items()
        if not name.startswith("__hip_") and not _STAND_IN.search(module.variables.get(name, ""))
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
