"""Compiles a HIP source to unoptimized IR, once for all GPUs for which it is the same program.

Where two stages are not sure to give plain clang's bytes and messages, it runs plain clang.
"""

from __future__ import annotations

import os
import re
import tempfile
from functools import partial
from typing import NamedTuple

from ..clang import (
    depfile_options,
    for_cc1,
    read_depfile,
    read_file,
    run_clang,
    run_keeping_ir,
    run_or_fail,
    write_depfile,
)
from ..parallel import side_by_side
from ..requests import FrontEnd, Group
from ..same_text import equal_programs
from . import device_ir, staged
from .diagnostics import attributed
from .known_options import against_twins
from .plain_steps import Steps, ask_driver

_EMIT_IR = ["-emit-llvm", "-emit-llvm-uselists", "-disable-llvm-passes", "-o", "-"]
# A pragma can turn these warnings of code generation on or off for some lines, and IR loses that.
_LATE_WARNING = re.compile(
    rb"-W(?:pass-failed|frame-larger-than|inline-asm|attribute-warning|backend-plugin|everything)"
)


class _Result(NamedTuple):
    """One run of clang, and the GPUs that it stands for."""

    gpus: list[str]
    output: bytes
    """IR, or if there is a `reason`, a code object."""
    reason: str | None
    warnings: bytes
    files: list[str]


def _twin_sets(group: Group, equal: list[Steps]) -> list[list[Steps]]:
    """Sorts GPUs with equal steps by their machine code, as far as the options tell."""
    # Without optimization, ROCm's device libraries still read the GPU's ISA version.
    if not equal[0].is_optimized or against_twins(equal[0].unknown_options):
        return [[steps] for steps in equal]
    sets: dict[str, list[Steps]] = {}
    for steps in equal:
        sets.setdefault(group.twins[steps.id], []).append(steps)
    return list(sets.values())


def _plainly(group: Group, reason: str, twins: list[str]) -> list[_Result]:
    """Runs plain clang for the first of some twins, and for the others if they need it."""
    with tempfile.TemporaryDirectory() as folder:
        output, depfile = f"{folder}/output", f"{folder}/depfile"
        command = [*group.command(twins[0]), *for_cc1(depfile_options(depfile)), "-o", output]
        text, warnings = run_keeping_ir(command, folder) if twins[1:] else run_or_fail(command)
        result = _Result(twins, read_file(output), reason, warnings, read_depfile(depfile))
    is_named_once = result.output.count(twins[0].partition(":")[0].encode()) == 1
    if not twins[1:] or (is_named_once and not device_ir.tells_twins_apart(text)):
        return [result]
    return [result._replace(gpus=twins[:1]), *_all_plainly(group, reason, [[t] for t in twins[1:]])]


def _all_plainly(group: Group, reason: str, sets: list[list[str]]) -> list[_Result]:
    return [each for done in side_by_side(partial(_plainly, group, reason), sets) for each in done]


def _in_one_stage(group: Group, reason: str, program: list[Steps]) -> list[_Result]:
    sets = [[steps.id for steps in twins] for twins in _twin_sets(group, program)]
    return _all_plainly(group, reason, sets)


def _why_one_stage(leader: Steps, text: bytes, files: list[str]) -> str | None:
    if reason := device_ir.needs_its_source(text):
        return reason
    if any(_LATE_WARNING.search(read_file(path)) for path in set(files)):
        return "a warning of code generation may depend on the source line"
    # A back end has no source to fall back on, so it must be sure to take this.
    reader = [leader.compiler[0], "-cc1", "-triple", leader.triple, "-disable-llvm-passes", "-w"]
    own = device_ir.for_gpu(text, leader.id, leader.compiler)
    if run_clang([*reader, "-emit-llvm-only", "-x", "ir", "-"], own).returncode:
        return "LLVM cannot read its IR back"
    return None


def _compile(group: Group, program: list[Steps]) -> list[_Result]:
    """Compiles for GPUs whose steps and text are equal."""
    leader = program[0]
    if unknown := leader.unknown_options:
        return _in_one_stage(group, f"clang runs with {unknown[0]}", program)
    with tempfile.TemporaryDirectory() as folder:
        depfile = f"{folder}/depfile"
        action = [*_EMIT_IR, *depfile_options(depfile), "-x", "hip", group.source]
        text, warnings = run_or_fail([*leader.halves()[0], *action])
        files = read_depfile(depfile)
    text = device_ir.for_any_gpu(text, leader)
    if reason := _why_one_stage(leader, text, files):
        return _in_one_stage(group, reason, program)
    if not device_ir.names_the_gpu(text, leader):
        return [_Result([steps.id for steps in program], text, None, warnings, files)]
    others = _compile_all(group, [[steps] for steps in program[1:]])
    return [_Result([leader.id], text, None, warnings, files), *others]


def _compile_all(group: Group, programs: list[list[Steps]]) -> list[_Result]:
    return [each for done in side_by_side(partial(_compile, group), programs) for each in done]


def _programs(group: Group, equal: list[Steps]) -> list[list[Steps]]:
    """Sorts GPUs with equal steps by their text."""
    if against_twins(equal[0].unknown_options):
        return [[steps] for steps in equal]
    by_id = {steps.id: steps for steps in equal}
    commands = {steps.id: [*steps.compiler, "-x", "hip", group.source] for steps in equal}
    return [[by_id[gpu] for gpu in gpus] for gpus in equal_programs(commands)]


def _jobs(
    group: Group, by_steps: list[list[Steps]], results: list[_Result]
) -> tuple[list[staged.Job], list[bytes]]:
    """Gives twins one back end if their steps and their IR are equal, whatever their text."""
    parts = {output: index for index, output in enumerate(dict.fromkeys(r.output for r in results))}
    jobs = [staged.Job(r.gpus, parts[r.output], r.reason, [], []) for r in results if r.reason]
    ir_of = {gpu: result.output for result in results if not result.reason for gpu in result.gpus}
    for equal in by_steps:
        for text in dict.fromkeys(ir_of[steps.id] for steps in equal if steps.id in ir_of):
            sharing = [steps for steps in equal if ir_of.get(steps.id) == text]
            sets = _twin_sets(group, sharing)
            if len(sets) < len(sharing) and device_ir.tells_twins_apart(text):
                sets = [[steps] for steps in sharing]
            for twins in sets:
                gpus, back = [steps.id for steps in twins], twins[0].halves()[1]
                jobs.append(staged.Job(gpus, parts[text], None, back, twins[0].linker))
    return jobs, list(parts)


def run(request: FrontEnd) -> int:
    group = request.group
    by_steps, warnings = ask_driver(group)
    if by_steps:
        programs = [program for equal in by_steps for program in _programs(group, equal)]
        results = _compile_all(group, programs)
    else:
        alone = [[gpu] for gpu in group.twins]
        results = _all_plainly(group, "clang takes other steps than usual", alone)

    jobs, parts = _jobs(group, by_steps, results)
    is_wrapped = any(not os.path.samefile(e[0].compiler[0], group.arguments[0]) for e in by_steps)
    staged.write(request.output, staged.Head(jobs, [r.gpus for r in results], is_wrapped), parts)
    write_depfile(request.depfile, {path for result in results for path in result.files})
    with open(request.log, "wb") as log:
        log.writelines([warnings, *(attributed(r.warnings, r.gpus) for r in results)])
    return 0
