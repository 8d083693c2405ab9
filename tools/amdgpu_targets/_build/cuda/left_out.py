"""Finds CUDA headers that a converted source includes as they are. HIP reads them otherwise."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

from ..._errors import TargetError
from .tokens import code_of, split

_IS_CONVERTED = b"#define AMDGPU_CUDA_SYNTAX_H"
_NOT_THE_USERS = ("/", "../", "bazel-out/", "external/")
_KNOWS_HIP = re.compile(rb"\b_*(?:hip|HIP)")
# A warp has 32 lanes only in converted code, and only there is the architecture defined.
_DIFFERENT = ("warpSize", "__CUDA_ARCH__")


def _first_use(text: bytes) -> str | None:
    if not any(name.encode() in text for name in _DIFFERENT) or _KNOWS_HIP.search(text):
        return None
    names = (token for token in code_of(split(os.fsdecode(text))) if token.text in _DIFFERENT)
    return next((f"{token.line} names {token.text}" for token in names), None)


def fail_on_left_out(source: str, files: Mapping[str, bytes]) -> None:
    """`files` has the text of all that the source reads."""
    if _IS_CONVERTED not in files.get(source, b""):
        return
    for path, text in files.items():
        if not path.startswith(_NOT_THE_USERS) and (use := _first_use(text)):
            raise TargetError(
                f"{path}:{use}, which has CUDA's value only in a converted file. Add the file to "
                "a hipify, and list it in `verbatim` if it was written for AMD's GPUs"
            )
