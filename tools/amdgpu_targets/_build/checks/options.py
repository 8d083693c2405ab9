"""Checks the files of options that a compile names, with `@FILE` or `--config=FILE`.

The rules choose the device libraries, and the options of code generation, before any file can be
read. An option for those, in such a file, would do only part of its work.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from ..findings import Finding
from ..requests import Unit
from .headers import Declared

_READ_BY_THE_RULES = re.compile(
    r"(-Xclang=)?(-mllvm(=.*)?|-Rpass.*|-fno-slp-vectorize|-ffast-math|-cl-fast-relaxed-math"
    r"|-(f|cl-)(unsafe-math-optimizations|finite-math-only)|-cl-denorms-are-zero"
    r"|-f(gpu|cuda)-flush-denormals-to-zero|-fno-hip-fp32-correctly-rounded-divide-sqrt)"
)


def _named_files(words: list[str]) -> Iterator[str]:
    for before, word in zip(["", *words], words):
        if found := re.fullmatch(r"(?:@|--config=)(.+)", word):
            yield found[1]
        elif before == "--config":
            yield word


def check(where: str, unit: Unit, declared: Declared) -> Iterator[Finding]:
    given = unit.arguments
    pending, seen = list(_named_files(given)), set()
    while pending:
        path = os.path.normpath(pending.pop())
        if path in seen or not os.path.isfile(path):
            continue
        seen.add(path)
        if declared.lacks([unit], [path]):
            text = f"the file of options {path} is not declared, so an edit there would rebuild"
            yield Finding(where, f"{text} nothing. List it in `hdrs`")
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            lines = [line for line in file if not line.lstrip().startswith("#")]
        words = [word.strip("\"'") for line in lines for word in line.split()]
        for name in _named_files(words):
            pending += [name, os.path.join(os.path.dirname(path), name)]
        # A HIP target's compile needs no help from the rules, unless a link follows it.
        is_linked = unit.language != "hip" or "-fgpu-rdc" in given
        for word in filter(_READ_BY_THE_RULES.fullmatch, words if is_linked else ()):
            if word not in given or word == "-mllvm":
                text = f"{word} in {path} would reach neither the link nor the device libraries"
                yield Finding(where, f"{text}. Move it to `copts`")
