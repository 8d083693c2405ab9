"""Checks that each GPU has every kernel and variable that the host half registers.

The halves are compiled apart, so no compiler checks this. HIP aborts when it misses a name.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterator

from ..._formats import elf
from ..._formats.region import Region
from ..._formats.registered import EM_X86_64, Registered, missing_names, registered_names
from ..findings import Finding, some
from ..mangling import qualified_name
from ..optional_names import is_optional
from ..requests import Check


def _read(path: str) -> elf.Elf:
    with open(path, "rb") as file:
        return elf.Elf(Region.of(file.read()))


def _text(missing: list[Registered]) -> str:
    kinds = " and ".join(sorted({"kernel" if each.is_kernel else "variable" for each in missing}))
    first = qualified_name(missing[0].name) or missing[0].name
    return (
        f"host code uses the {kinds} {some(each.name for each in missing)}, which this GPU's code "
        'lacks, so HIP would abort with "Cannot find Symbol". The two halves must define and '
        "instantiate the same ones. The usual causes: it is defined or launched under #if "
        "__HIP_DEVICE_COMPILE__ or a GPU's macro; or a template argument differs between the "
        "halves, as warpSize or a macro from select() may. If host code never uses it on this GPU, "
        f"add `optional_kernels = {json.dumps([first])}`"
    )


def check(request: Check) -> Iterator[Finding]:
    hosts = [host for host in map(_read, request.host_objects) if host.header.machine == EM_X86_64]
    names = sorted({name for host in hosts for name in registered_names(host)})
    names = [each for each in names if not is_optional(each.name, request.optional_kernels)]
    for built in request.code_objects if names else ():
        # An empty file is a device link that leaves symbols for a later one.
        if os.path.getsize(built.file) and (missing := missing_names(names, _read(built.file))):
            yield Finding(built.target.id, _text(missing))
