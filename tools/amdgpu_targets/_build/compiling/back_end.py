"""Makes the code objects of a set of twins from what their front end left. It reads no source."""

from __future__ import annotations

import os
import tempfile
from functools import partial

from ..._formats import elf
from ..._formats.region import Region
from ..clang import ClangError, driver_jobs, run_or_fail
from ..parallel import side_by_side
from ..requests import BackEnd, Twin
from .device_ir import for_gpu
from .diagnostics import attributed
from .known_options import OBJECT, OUTPUT
from .staged import Job, Staged

_PROCESSOR_BYTE = 48  # the lowest of e_flags


def _generate(request: BackEnd, source: Staged, job: Job) -> tuple[bytes, bytes]:
    """Returns the code object, and the warnings."""
    if job.reason:
        return source.part_of(job), b""
    clang = request.clang
    if source.head.is_wrapped:  # and a script may put its own options before -cc1
        clang = driver_jobs([clang, "-c", "-xc", os.devnull])[0][0][0]
    text = for_gpu(source.part_of(job), job.gpus[0], job.compiler)
    with tempfile.TemporaryDirectory() as folder:
        files = {OBJECT: f"{folder}/object", OUTPUT: f"{folder}/output"}
        last = ["-emit-obj", "-o", files[OBJECT], "-x", "ir", "-"]
        _, warnings = run_or_fail([clang, *job.compiler, *last], text)
        _, more = run_or_fail([request.lld, *(files.get(word, word) for word in job.linker)])
        with open(files[OUTPUT], "rb") as file:
            return file.read(), warnings + more


def _as_twin(code: bytes, original: Twin, twin: Twin) -> bytes:
    """Twins differ in the processor's number, and in its name and triple in the metadata."""
    (note,) = (s for s in elf.Elf(Region.of(code)).sections if s.type == elf.SHT_NOTE)
    old, new = (each.id.partition(":")[0].encode() for each in (original, twin))
    start = code.rindex(b"amdhsa.target", note.offset, note.offset + note.size)
    end = code.index(old, start) + len(old)
    target = code[start:end].replace(old, new)
    copy = bytearray(code)
    copy[start:end] = target.replace(original.subarch.encode(), twin.subarch.encode())
    copy[_PROCESSOR_BYTE] = twin.elf_mach
    return bytes(copy)


def _run_job(request: BackEnd, source: Staged, job: Job) -> bytes:
    """Writes the code objects of its GPUs, and returns the warnings."""
    try:
        code, warnings = _generate(request, source, job)
    except ClangError as error:
        name = job.compiler[job.compiler.index("-main-file-name") + 1]
        note = (
            f"note: this is the code of {name} in {request.label} for {', '.join(job.gpus)}. "
            "For its source line, build with --@amdgpu_targets//:policy=exact\n"
        )
        raise ClangError(error.printed + os.fsencode(note)) from None
    twins = {twin.id: twin for twin in request.twins}
    original = twins[job.gpus[0]]
    for twin in (twins[gpu] for gpu in job.gpus):
        with open(twin.output, "wb") as file:
            file.write(code if twin is original else _as_twin(code, original, twin))
    return attributed(warnings, job.gpus)


def run(request: BackEnd) -> int:
    source, ids = Staged(request.staged), {twin.id for twin in request.twins}
    jobs = [job for job in source.head.jobs if job.gpus[0] in ids]
    with open(request.log, "wb") as file:
        file.writelines(side_by_side(partial(_run_job, request, source), jobs))
    return 0
