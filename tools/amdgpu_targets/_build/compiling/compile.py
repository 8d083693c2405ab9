"""Runs a compile that needs more than clang: a precompiled header, or a repair of its result."""

from __future__ import annotations

import re

from ..._formats.bitcode import triple
from . import precompiled
from ..clang import run_or_fail
from .registration import add_registration
from ..requests import Compile

_RENAMED = re.compile(rb'^@"?(\S+?)(\.static\.[0-9a-f]+)"? = ', re.MULTILINE)


def _with_static_names(text: bytes) -> bytes:
    """Repairs a fault of clang 22 and 23 in IR, on which plain clang's device link fails.

    With -fgpu-rdc, a `static` variable that host code uses gets a suffix that makes it unique. A
    kernel that comes before the first such use refers to the bare name, which nothing defines.
    """
    for name, suffix in _RENAMED.findall(text):
        bare = rb'@(?:"%s"|%s(?![\w$.-]))' % (re.escape(name), re.escape(name))
        text, count = re.subn(rb"\n" + bare + rb" = external .*", b"", text)
        if count:
            text = (b'@"%s%s"' % (name, suffix)).join(re.split(bare, text))
    return text


def _repair(clang: str, bitcode: str) -> None:
    with open(bitcode, "rb") as file:
        if b".static." not in (data := file.read()):
            return
    convert = [clang, "--no-default-config", f"--target={triple(data)}", "-nogpulib", "-w"]
    convert += ["-Xclang", "-disable-llvm-passes", "-emit-llvm", "-xir"]
    text, _ = run_or_fail([*convert, "-S", bitcode, "-o", "-"])
    if (repaired := _with_static_names(text)) != text:
        run_or_fail([*convert, "-c", "-", "-o", bitcode], repaired)


def run(request: Compile) -> int:
    header = precompiled.find(request.precompiled, precompiled.HOST)
    more = ["-Xclang", "-include-pch", "-Xclang", header.file] if header else []
    _, warnings = run_or_fail([*request.command, *more])
    with open(request.log, "wb") as log:
        log.write(warnings)
    if request.is_relocatable:
        _repair(request.command[0], request.output)
    if request.lld:
        add_registration(request.command, request.lld, request.output)
    return 0
