"""Runs the device link of a HIP target with `rdc`, with the options that plain clang gives lld."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile

from ..._errors import TargetError
from ..._formats import elf
from ..._formats.region import Region
from ..clang import driver_jobs
from ..requests import DeviceLink
from .prebuilt import unpack_bitcode


def undefined_symbols(generated: str) -> list[str]:
    """What the object files that LTO wrote into a folder use, and do not define."""
    used, defined = set(), set()
    for name in os.listdir(generated) if os.path.isdir(generated) else ():
        with open(os.path.join(generated, name), "rb") as file:
            data = file.read()
        for symbol in elf.Elf(Region.of(data)).symbols() if data.startswith(elf.MAGIC) else ():
            if symbol.section != elf.SHN_UNDEF:
                defined.add(symbol.name)
            elif symbol.name and symbol.binding != elf.STB_WEAK:
                used.add(symbol.name)
    return sorted(used - defined)


def _plain_options(driver: list[str]) -> list[str]:
    jobs, _ = driver_jobs(driver)
    if not jobs or "-o" not in jobs[-1]:
        raise TargetError(f"clang names no link for `{' '.join(driver)}`; run that for the cause")
    return jobs[-1][1 : jobs[-1].index("-o")]


def run(request: DeviceLink) -> int:
    with tempfile.TemporaryDirectory() as folder:
        prebuilt = [
            file
            for index, archive in enumerate(request.archives)
            for file in unpack_bitcode(archive, request.target_id, f"{folder}/{index}")
        ]
        # A target's own weak definitions come first.
        command = [*request.before, *_plain_options(request.driver), *request.after, *prebuilt]
        done = subprocess.run(command, stderr=subprocess.PIPE, check=False)
    # A library may leave symbols for a later link to define, as a host library may. It then has no
    # code object, and its stub needs those symbols if no such link replaces this one.
    is_open = done.returncode and request.generated and undefined_symbols(request.generated)
    if is_open and request.output:
        with open(request.output, "wb"):
            return 0
    sys.stderr.buffer.write(done.stderr)
    return done.returncode
