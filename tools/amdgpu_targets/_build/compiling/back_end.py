"""Makes the code objects of a set of twins from what their front end left. It reads no source."""

from __future__ import annotations

import os
import tempfile

from ..._formats import elf
from ..._formats.region import Region
from ..clang import ClangError, driver_jobs, run_or_fail
from ..diagnostics import attributed
from .plain_steps import OBJECT, OUTPUT
from ..requests import BackEnd, Twin
from .staged import ANY_GPU, Job, Staged, cpu_attribute

_PROCESSOR_BYTE = 48  # the lowest of e_flags


def _generate(request: BackEnd, source: Staged, job: Job) -> tuple[bytes, bytes]:
    """Returns the code object, and the warnings."""
    clang = request.clang
    if source.is_wrapped:  # and a script may put its own options before -cc1
        clang = driver_jobs([clang, "-c", "-xc", os.devnull])[0][0][0]
    text = source.part_of(job).replace(ANY_GPU, cpu_attribute(job.gpus[0]))
    with tempfile.TemporaryDirectory() as folder:
        files = {OBJECT: f"{folder}/object", OUTPUT: f"{folder}/output"}
        last = ["-emit-obj", "-o", files[OBJECT], "-x", "ir", "-"]
        _, warnings = run_or_fail([clang, *job.compiler, *last], text)
        _, more = run_or_fail([request.lld, *(files.get(word, word) for word in job.linker)])
        with open(files[OUTPUT], "rb") as file:
            return file.read(), warnings + more


def _as_twin(code: bytes, original: str, twin: Twin) -> bytes:
    """Twins differ in the processor's number, and in its name in the metadata."""
    old, new = (name.partition(":")[0].encode() for name in (original, twin.id))
    copy = bytearray(code)
    copy[_PROCESSOR_BYTE] = twin.elf_mach
    (note,) = (s for s in elf.Elf(Region.of(code)).sections if s.type == elf.SHT_NOTE)
    start = code.index(old, code.rindex(b"amdhsa.target", note.offset, note.offset + note.size))
    copy[start : start + len(old)] = new
    return bytes(copy)


def run(request: BackEnd) -> int:
    source, twins, log = Staged(request.staged), {twin.id: twin for twin in request.twins}, b""
    for job in (job for job in source.jobs if job.gpus[0] in twins):
        try:
            code, warnings = (source.part_of(job), b"") if job.reason else _generate(request, source, job)
        except ClangError as error:
            name = job.compiler[job.compiler.index("-main-file-name") + 1]
            note = (
                f"note: this is the code of {name} in {request.label} for {', '.join(job.gpus)}. "
                "For its source line, build with --@amdgpu_targets//:policy=exact\n"
            )
            raise ClangError(error.printed + os.fsencode(note)) from None
        log += attributed(warnings, job.gpus)
        for gpu in job.gpus:
            with open(twins[gpu].output, "wb") as file:
                file.write(code if gpu == job.gpus[0] else _as_twin(code, job.gpus[0], twins[gpu]))
    with open(request.log, "wb") as file:
        file.write(log)
    return 0
