"""Checks that each GPU has every kernel and variable that the host half uses, as it uses them.

The halves are compiled apart, so no compiler checks this. HIP aborts when it misses a name, and
copies as many bytes of an argument as the GPU's code asks for.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterator

from ..._formats import elf
from ..._formats.code_object import DESCRIPTOR_SUFFIX, CodeObject
from ..._formats.region import Region
from ..._formats.registered import HostNames
from ..findings import Finding, some
from ..mangling import qualified_name
from ..optional_names import is_optional
from ..requests import Check


def missing_names(host: HostNames, built: CodeObject) -> list[str]:
    """Those that HIP would not find in a linked code object."""
    defined = {
        symbol.name.removesuffix(DESCRIPTOR_SUFFIX)
        for table in (elf.SHT_DYNSYM, elf.SHT_SYMTAB)
        for symbol in built.defined_globals(table)
        if symbol.type == elf.STT_OBJECT
    }
    return [name for name in host.needed if name not in defined]


def other_sizes(host: HostNames, built: CodeObject) -> Iterator[str]:
    """Describes the first argument of each kernel whose size differs between the halves."""
    for name, expected in host.kernels.items():
        arguments = built.kernels.get(name, {}).get(".args", [])
        sizes = [a[".size"] for a in arguments if not a[".value_kind"].startswith("hidden_")]
        for index, (ours, theirs) in enumerate(zip(expected, sizes), 1):
            if ours != theirs:
                yield (
                    f"argument {index} of the kernel {some([name])} has {ours} bytes in host code "
                    f"and {theirs} on this GPU, so the kernel would read other values than it is "
                    "given. The usual causes: its type depends on the wave size or on a macro that "
                    "differs between the halves, or it holds a `long double`. Give it one layout"
                )
                break


def _lacking(missing: list[str], kernels: set[str]) -> str:
    kinds = " and ".join(sorted({"kernel" if name in kernels else "variable" for name in missing}))
    first = qualified_name(missing[0]) or missing[0]
    return (
        f"host code uses the {kinds} {some(missing)}, which this GPU's code "
        'lacks, so HIP would abort with "Cannot find Symbol". The two halves must define and '
        "instantiate the same ones. The usual causes: it is defined or launched under #if "
        "__HIP_DEVICE_COMPILE__ or a GPU's macro; or a template argument differs between the "
        "halves, as warpSize or a macro from select() may. If host code never uses it on this GPU, "
        f"add `optional_kernels = {json.dumps([first])}`"
    )


def _in_another_wave(request: Check, hosts: list[HostNames]) -> Iterator[Finding]:
    for unit, host in zip(request.host_units, hosts):
        for target in (built.target for built in request.code_objects if host.by_wave):
            if target.wave != host.wave:
                yield Finding(
                    target.id,
                    f"the host code of {unit.source} depends on the wave size, in "
                    f"{some(host.by_wave)}. It is compiled for {host.wave}, and this GPU has "
                    f"{target.wave}. Read hipDeviceProp_t's warpSize at run time, or give the "
                    "target and its `rdc` deps one `wavefront_size`. If only kernels call a "
                    "function, make it __device__",
                )


def check(request: Check) -> Iterator[Finding]:
    hosts = [HostNames.read(path) for path in request.host_names]
    yield from _in_another_wave(request, hosts)
    hosts = [host for host in hosts if host.needed]
    kernels = {name for host in hosts for name in host.kernels}
    for planned in request.code_objects if hosts else ():
        # An empty file is a device link that leaves symbols for a later one.
        if not os.path.getsize(planned.file):
            continue
        with open(planned.file, "rb") as file:
            built = CodeObject(Region.of(file.read()))
        lacking = {name for host in hosts for name in missing_names(host, built)}
        if missing := sorted(n for n in lacking if not is_optional(n, request.optional_kernels)):
            yield Finding(planned.target.id, _lacking(missing, kernels))
        for host in hosts:
            yield from (Finding(planned.target.id, text) for text in other_sizes(host, built))
