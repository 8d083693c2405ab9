"""Rewrites `#include` and `__has_include`. The compiler decides which files are the user's own."""

from __future__ import annotations

import json
import posixpath
import re

from .headers import Counterpart, counterpart_of
from .layer import Layer, line_mark
from .names import PREFIX
from .tokens import Token

# Only a CUDA toolkit has this file. One may be installed beside ROCm.
_TOOLKIT = "<crt/host_config.h>"
_LOOKS_LIKE_CUDA = re.compile(r"cu|nv|npp|mma\.h|cooperative_groups/")


def _header_of(token: Token) -> str:
    """With its quotes or angle brackets."""
    return str(re.findall(r'[<"].*[>"]', token.text)[0])


def _is_own(header: str) -> str:
    """A condition: whether a header with a name of CUDA's is the user's."""
    is_toolkits = f"__has_include({_TOOLKIT}) && __has_include(<{header[1:-1]}>)"
    return f"__has_include({header}) && !({is_toolkits})"


def _error(message: str) -> str:
    return f"#error {json.dumps(message, ensure_ascii=False)}\n"


def _chain(branches: list[tuple[str, str]], otherwise: str, here: str) -> str:
    """An #if, in which each branch has the original's line."""
    tests = "#el".join(f"if {condition}\n{here}{text}" for condition, text in branches)
    return f"#{tests}#else\n{here}{otherwise}#endif\n"


def stand_in(counterpart: Counterpart, layer: Layer, here: str) -> str:
    """The lines that take the place of one of CUDA's headers."""
    guards = "".join(f"#define {PREFIX}{guard}\n" for guard in counterpart.guards.split())
    if not counterpart.hip:
        return guards + layer.text(counterpart.part)
    # The runtime's part comes first, since it has to be the one to include HIP's header.
    text = guards + layer.text("runtime.h")
    for option in counterpart.options.split():
        text += f"#ifndef {option}\n#define {option}\n#endif\n"
    text += f"{here}#include <{counterpart.hip}>\n"
    return text if counterpart.part == "runtime.h" else text + layer.text(counterpart.part)


def _for_cuda_header(header: str, counterpart: Counterpart, layer: Layer, here: str) -> str:
    branches = [(_is_own(header), f"#include {header}\n")]
    if counterpart.library:
        target = f"@amdgpu_targets//amdgpu/hip:{counterpart.library}"
        advice = _error(f"{header[1:-1]} becomes {counterpart.hip}. Add {target} to deps")
        branches.append((f"!__has_include(<{counterpart.hip}>)", advice))
    return _chain(branches, stand_in(counterpart, layer, here), here)


def _for_other_header(header: str, path: str, here: str) -> str:
    """Looks in one more place, since converted files do not lie where their originals do."""
    name = header[1:-1]
    if header.startswith("<"):
        # One that could not keep its path is found only with quotes.
        other = f'"{name}"'
    else:
        other = f'"{posixpath.normpath(posixpath.join(posixpath.dirname(path), name))}"'
    branches = [(f"__has_include({each})", f"#include {each}\n") for each in (header, other)]
    if not _LOOKS_LIKE_CUDA.match(name):
        return _chain(branches, f"#include {header}\n", here)
    advice = _error(
        f"{name} was not found, and hipify knows no HIP header for it. If it is yours, add it to "
        "the target or its deps. Otherwise do without it under `#ifdef __HIP__`, or name a "
        "replacement in `names`"
    )
    return _chain(branches, advice, here)


def is_cudas(token: Token, own: dict[str, str]) -> bool:
    return token.kind == "include" and bool(counterpart_of(_header_of(token)[1:-1], own))


def include(token: Token, path: str, layer: Layer, own: dict[str, str]) -> str:
    """The lines that replace an #include. `own` is the user's `names`."""
    header, here = _header_of(token), line_mark(token.line, path)
    counterpart = counterpart_of(header[1:-1], own)
    if not counterpart:
        return _for_other_header(header, path, here)
    if header[1:-1] in own or header[1:-1] == counterpart.hip:
        return stand_in(counterpart, layer, here)
    return _for_cuda_header(header, counterpart, layer, here)


def has_include(token: Token, own: dict[str, str]) -> str:
    counterpart = counterpart_of(_header_of(token)[1:-1], own)
    if not counterpart:
        return token.text
    return f"({token.text} || __has_include(<{counterpart.hip or 'hip/hip_runtime.h'}>))"
