"""Compiles the device half of a source with `rdc`, and repairs a fault of clang in the result."""

from __future__ import annotations

import re

from ..._formats.bitcode import triple
from ..clang import run_or_fail
from ..requests import Relocatable

_RENAMED = re.compile(rb'^@"?(\S+?)(\.static\.[0-9a-f]+)"? = ', re.MULTILINE)
_GLOBAL = rb'@(?:"([^"\n]+)"|([\w$.-]+))'


def with_static_names(text: bytes) -> bytes:
    """Repairs a fault of clang 22 and 23 in IR, on which plain clang's device link fails.

    With -fgpu-rdc, a `static` variable that host code uses gets a suffix that makes it unique. A
    kernel that comes before the first such use refers to the bare name, which nothing defines.
    """
    suffixes, undefined = dict(_RENAMED.findall(text)), set()

    def dropped(declaration: re.Match[bytes]) -> bytes:
        name = declaration[1] or declaration[2]
        if name not in suffixes:
            return declaration[0]
        undefined.add(name)
        return b""

    def renamed(found: re.Match[bytes]) -> bytes:
        name = found[1] or found[2]
        return b'@"%s%s"' % (name, suffixes[name]) if name in undefined else found[0]

    text = re.sub(rb"\n" + _GLOBAL + rb" = external .*", dropped, text)
    # A string is passed over whole, since it may hold such a name as text.
    return re.sub(_GLOBAL + rb'|"[^"\n]*"', renamed, text) if undefined else text


def _repair(clang: str, bitcode: str) -> None:
    with open(bitcode, "rb") as file:
        if b".static." not in (data := file.read()):
            return
    convert = [clang, "--no-default-config", f"--target={triple(data)}", "-nogpulib", "-w"]
    convert += ["-Xclang", "-disable-llvm-passes", "-emit-llvm", "-xir"]
    text, _ = run_or_fail([*convert, "-S", bitcode, "-o", "-"])
    if (repaired := with_static_names(text)) != text:
        run_or_fail([*convert, "-c", "-", "-o", bitcode], repaired)


def run(request: Relocatable) -> int:
    _, warnings = run_or_fail(request.command)
    with open(request.log, "wb") as log:
        log.write(warnings)
    _repair(request.command[0], request.output)
    return 0
