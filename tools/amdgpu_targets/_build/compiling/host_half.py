"""Compiles the host half of a HIP source, and notes what it needs of each GPU's code."""

from __future__ import annotations

import os
import tempfile

from ..clang import read_depfile, read_file, run_keeping_ir, unoptimized_ir
from ..cuda.left_out import fail_on_left_out
from ..requests import HostHalf
from . import host_wave
from .gcc_mangling import mangle_as_gcc
from .host_ir import HostIr
from .registration import add_registration


def run(request: HostHalf) -> int:
    command = [*request.command, *request.listing, "-c", "-o", request.output]
    with tempfile.TemporaryDirectory() as folder:
        text, warnings = run_keeping_ir(command, folder)
    with open(request.log, "wb") as log:
        log.write(warnings)

    def compile_with(option: str) -> HostIr:
        return HostIr(unoptimized_ir([*request.command, option]))

    host = HostIr(text)
    names = host.names(compile_with)
    files = {os.path.normpath(path): read_file(path) for path in read_depfile(request.depfile)}
    fail_on_left_out(request.source, files)
    if request.other_wave and host_wave.is_named(request.command, files, request.hip_folder):
        by_wave = host_wave.dependents(request.command, text, request.other_wave)
        names = names._replace(wave=request.wave, by_wave=by_wave)
    names.write(request.names)
    if request.has_gcc_mangling:
        mangle_as_gcc(request.output, host, compile_with)
    if request.lld:
        add_registration(command, request.lld, request.output)
    return 0
