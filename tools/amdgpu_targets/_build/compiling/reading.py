"""Runs clang's front end, and notes which files it reads."""

from __future__ import annotations

import os
import re
import tempfile
from typing import NamedTuple

from ..clang import depfile_options, read_depfile, run_or_fail
from .same_text import read_all

# A pragma can turn these warnings of code generation on or off for some lines, and IR loses that.
_LATE_WARNING = re.compile(
    rb'-W(?:pass-failed|frame-larger-than|inline-asm|attribute-warning|backend-plugin|everything)'
)
EMIT_IR = ["-emit-llvm", "-emit-llvm-uselists", "-disable-llvm-passes", "-o", "-"]


class Reading(NamedTuple):
    output: bytes
    warnings: bytes
    files: list[str]
    text: bytes
    """Of all files that it parsed, which those of a precompiled header are not."""

    @property
    def steers_late_warnings(self) -> bool:
        return bool(_LATE_WARNING.search(self.text))


def read(command: list[str], source: str) -> Reading:
    """`command` is `clang -cc1` with an action."""
    with tempfile.TemporaryDirectory() as folder:
        depfile, entered = f"{folder}/depfile", f"{folder}/entered"
        lists = [*depfile_options(depfile), "-header-include-file", entered]
        output, warnings = run_or_fail([*command, *lists, "-x", "hip", source])
        with open(entered, "rb") as file:
            headers = [re.sub(rb"\\(.)", rb"\1", line) for line in file.read().splitlines()]
        files = read_depfile(depfile)
    # The list has presumed names, which a #line may have changed. The depfile's are real.
    parsed = [os.fsdecode(name) for name in headers]
    if "-include-pch" not in command or not all(map(os.path.isfile, parsed)):
        parsed = files
    return Reading(output, warnings, files, read_all([source, *parsed]))
