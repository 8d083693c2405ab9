"""Finds CUDA headers that a converted source includes as they are. HIP reads them otherwise."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

from ..._errors import TargetError
from .tokens import code_of, split

_HAS_THE_LAYER = b"#define AMDGPU_CUDA_SYNTAX_H"
_OF_OTHER_MODULES = re.compile(r"/|\.\./|(?:bazel-out/[^/]+/bin/)?external/")
_OF_HIP = re.compile(r"\b_*(?:hip|HIP)")
# A warp has 32 lanes only in converted code, and only there is the architecture defined.
_DIFFERENT = ("warpSize", "__CUDA_ARCH__")
_INTEGERS = ("int", "unsigned", "size_t", "int32_t", "uint32_t")


def _is_converted(text: bytes) -> bool:
    return text.startswith(b"#line 1 ") or _HAS_THE_LAYER in text


def _first_use(text: bytes) -> str | None:
    """None also if its code names anything of HIP, since it was then written for both."""
    if not any(name.encode() in text for name in _DIFFERENT):
        return None
    code = code_of(split(os.fsdecode(text)))
    if any(token.kind != "string" and _OF_HIP.search(token.text) for token in code):
        return None
    pairs = [(a.text, token) for a, token in zip(code, code[1:]) if token.text in _DIFFERENT]
    declared = {token.text for before, token in pairs if before in _INTEGERS}
    uses = (t for before, t in pairs if t.text not in declared and before not in (".", "->"))
    return next((f"{token.line} names {token.text}" for token in uses), None)


def fail_on_left_out(source: str, files: Mapping[str, bytes]) -> None:
    """`files` has the text of all that the source reads."""
    if _HAS_THE_LAYER not in files.get(source, b""):
        return
    for path, text in files.items():
        is_left_out = not _OF_OTHER_MODULES.match(path) and not _is_converted(text)
        if is_left_out and (use := _first_use(text)):
            raise TargetError(
                f"{path}:{use}, which has CUDA's value only in a converted file. Add the file to "
                "a hipify, and list it in `verbatim` if it was written for AMD's GPUs"
            )
