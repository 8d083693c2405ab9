"""Compiles a HIP source to bitcode for a device link, and repairs a fault of clang's.

With -fgpu-rdc, clang gives a `static` variable that host code uses a name that is unique in the
program. A kernel that comes before the first such use keeps the old name, which nothing defines.
"""

from __future__ import annotations

import re
import sys
from typing import Any

from .units import run_clang, units_of

_RENAMED = re.compile(rb"^(@[\w$]+)(\.static\.[0-9a-f]+) = ", re.MULTILINE)


def _repaired(text: bytes) -> bytes:
    for old, suffix in _RENAMED.findall(text):
        text, count = re.subn(rb"\n" + re.escape(old) + rb" = external .*", b"", text)
        if count:
            text = re.sub(re.escape(old) + rb"(?![\w$.])", old + suffix, text)
    return text


def run(request: dict[str, Any]) -> int:
    (unit,), output = units_of(request, [request["unit"]]), request["output"]
    done = run_clang(unit.command(request["id"], *request["options"], "-o", output))
    sys.stderr.buffer.write(done.stderr)
    if done.returncode:
        return 1
    with open(output, "rb") as file:
        if b".static." not in file.read():
            return 0
    convert = [request["clang"], "-cc1", "-triple", "amdgcn-amd-amdhsa", "-disable-llvm-passes"]
    text = run_clang([*convert, "-w", "-xir", "-emit-llvm", output, "-o", "-"]).stdout
    if (repaired := _repaired(text)) != text:
        done = run_clang([*convert, "-w", "-xir", "-emit-llvm-bc", "-", "-o", output], repaired)
        sys.stderr.buffer.write(done.stderr)
    return done.returncode
