"""Compiles a HIP source to unoptimized IR, once for all GPUs for which it is the same program.

Where two stages are not sure to give plain clang's bytes and messages, it runs plain clang.
"""

from __future__ import annotations

import os
import re
import tempfile

from . import precompiled, staged
from ..clang import WORKING_FOLDER, depfile_options, read_depfile, run_or_fail, write_depfile
from ..diagnostics import attributed
from .plain_steps import Steps, alike, ask_driver, plain_command
from .reading import EMIT_IR, Reading, read
from ..requests import FrontEnd, Member
from .same_text import Comparison

# Only the assembler learns what these give, and it may be another answer for each GPU.
_ASKS_THE_ASSEMBLER = (b".include", b".incbin", b".amdgcn.gfx_generation", b".option.machine_version")
# Clang warns of some clobbered registers unless the line is in a system header, which IR loses.
_CLOBBER = re.compile(rb"~\{(?!memory\})")
# A precompiled header emits these in another order, which shows if a program uses them.
_MOVED = (b"@__cxa_pure_virtual", b"@__cxa_deleted_virtual")


def _without_offsets(text: bytes) -> bytes:
    """Numbers the places of inline assembly, whose offsets in the source any edit would move."""
    nodes = set(re.findall(rb"!srcloc (!\d+)", text))
    if not nodes:
        return text

    def numbered(found: re.Match[bytes]) -> bytes:
        return b"\n%s = !{i64 %s}" % (found[1], found[1][1:]) if found[1] in nodes else found[0]

    return re.sub(rb"\n(!\d+) = !\{i64 [\di ,]*\}", numbered, text)


def _twin_sets(group: list[Steps]) -> list[list[Steps]]:
    # Without optimization, the code still reads the GPU's ISA version.
    if "-O0" in group[0].compiler or not any(w.startswith("-O") for w in group[0].compiler):
        return [[steps] for steps in group]
    sets: dict[str, list[Steps]] = {}
    for steps in group:
        sets.setdefault(steps.member.twins, []).append(steps)
    return list(sets.values())


class _Work:
    def __init__(self, request: FrontEnd) -> None:
        self.request = request
        self.jobs: list[staged.Job] = []
        self.parts: list[bytes] = []
        self.files: set[str] = set()
        self.log = b""
        self.is_wrapped = False

    def compile_plainly(self, twins: list[Member], reason: str) -> None:
        gpus = [member.id for member in twins]
        with tempfile.TemporaryDirectory() as folder:
            output, depfile = f"{folder}/output", f"{folder}/depfile"
            more = [each for word in depfile_options(depfile) for each in ("-Xclang", word)]
            _, warnings = run_or_fail([*plain_command(twins[0]), *more, "-o", output])
            self.files.update(read_depfile(depfile))
            self.jobs.append(staged.Job(gpus, len(self.parts), reason, False, [], []))
            with open(output, "rb") as file:
                self.parts.append(file.read())
        self.log += attributed(warnings, gpus)

    def _read(self, leader: Steps) -> tuple[Reading, precompiled.Header | None]:
        command, source = [*leader.halves()[0], *EMIT_IR], leader.member.source
        if header := precompiled.find(self.request.precompiled, leader.member.id):
            reading = read([*command, "-include-pch", header.file], source)
            has_moved = any(reading.output.count(name) > 1 for name in _MOVED)
            if not has_moved and WORKING_FOLDER.encode() not in reading.output:
                return reading, header
        return read(command, source), None

    def lead(self, leader: Steps, others: list[Steps], comparison: Comparison) -> list[Steps]:
        """Runs one front end, and returns the GPUs that it serves."""
        reading, header = self._read(leader)
        self.files.update(reading.files)
        self.is_wrapped = not os.path.samefile(leader.compiler[0], leader.member.arguments[0])
        text = reading.output.replace(staged.cpu_attribute(leader.member.id), staged.ANY_GPU)
        code = text.partition(b"\ntarget datalayout")[2]
        if any(word in code for word in _ASKS_THE_ASSEMBLER):
            self.compile_plainly([leader.member], "its inline assembly reads a file or the GPU")
            return [leader]

        served = [leader]
        if not any(os.fsencode(own) in code for own in (leader.processor, leader.member.bin_dir)):
            candidates = [steps for steps in others if not header or steps.member.id in header.gpus]
            served += comparison.same_as(leader, candidates, reading.text)

        is_steered = reading.steers_late_warnings or (header and header.steers_late_warnings)
        if is_steered or _CLOBBER.search(code):
            for twins in _twin_sets(served):
                reason = "a warning of code generation may depend on the source line"
                self.compile_plainly([steps.member for steps in twins], reason)
            return served

        self.log += attributed(reading.warnings, [steps.member.id for steps in served])
        for twins in _twin_sets(served):
            gpus, back = [steps.member.id for steps in twins], twins[0].halves()[1]
            self.jobs.append(staged.Job(gpus, len(self.parts), None, bool(header), back, twins[0].linker))
        self.parts.append(_without_offsets(text))
        return served


def run(request: FrontEnd) -> int:
    work = _Work(request)
    for members in alike(request.members):
        groups, refused, warnings = ask_driver(members)
        work.log += warnings
        for member in members:
            if member.id in refused:
                work.compile_plainly([member], refused[member.id])
        for group in groups:
            comparison = Comparison(group)
            while group:
                served = work.lead(group[0], group[1:], comparison)
                group = [steps for steps in group if steps not in served]

    staged.write(request.output, work.jobs, work.parts, work.is_wrapped)
    write_depfile(request.depfile, work.files)
    with open(request.log, "wb") as log:
        log.write(work.log)
    return 0
