"""Precompiles what clang puts before each source: HIP's wrapper header, and the target's `pch`.

GPUs for which that text is the same get one header, since only the first of them runs a front end.
Where a precompiled header might change the code there is none, and the compile parses the text.
"""

from __future__ import annotations

import os
import re
import sys

from . import precompiled
from ..clang import HIP_WRAPPER, WORKING_FOLDER, run_or_fail
from ..findings import some
from .plain_steps import Steps, alike, ask_driver, host_steps
from .reading import EMIT_IR, read
from ..requests import Precompile
from .same_text import Comparison

# They keep the paths or the order of what the header defines, and a precompiled one has others.
_NOT_FOR_A_GPU = ("-debug-info-kind", "-O0")
_NOT_FOR_THE_HOST = ("-coverage-notes-file", "-fprofile-instrument")

_DEFINITION = re.compile(rb'^(?:define ([^@\n]*)@("[^"]*"|[^(]*)|@(\S+) = (\w+))', re.MULTILINE)
_ON_DEMAND = re.compile(rb"\b(?:linkonce_odr|internal|private|external)\b")
_IN_EVERY_SOURCE = re.compile(rb"__cxa_\w+_virtual|__assert_?fail|__hip_cuid_\w+|llvm\.\S+")


def _defined_by_itself(steps: Steps) -> list[str]:
    """The kernels and variables that the header puts into every source.

    From a precompiled header they come in another order, and a `static` variable that the header's
    host code uses is no longer visible to the host.
    """
    if steps.values_of({"-include", "-imacros"}) == [HIP_WRAPPER]:
        return []
    front, _ = steps.halves()
    text, _ = run_or_fail([*front, *EMIT_IR, "-w", "-x", "hip", steps.member.source])
    return [
        os.fsdecode(function or variable)
        for linkage, function, variable, kind in _DEFINITION.findall(text)
        if not _IN_EVERY_SOURCE.fullmatch(function or variable)
        and (b"amdgpu_kernel" in linkage or not _ON_DEMAND.search(linkage + kind))
    ]


def _precompile(folder: str, leader: Steps, others: list[Steps], comparison: Comparison) -> list[str]:
    """Returns the GPUs that the header stands for."""
    file = precompiled.path_in(folder, leader.member.id, "pch")
    action = ["-emit-pch", "-fno-pch-timestamp", "-o", file]
    reading = read([*leader.compiler, *action], leader.member.source)
    sys.stderr.buffer.write(reading.warnings)
    gpus = [steps.member.id for steps in (leader, *comparison.same_as(leader, others, reading.text))]
    if b"__BASE_FILE__" in reading.text:
        os.remove(file)
        return gpus

    folders = sorted({path for path in leader.folders if os.path.isabs(path)})
    names = set()
    for path in filter(os.path.isabs, reading.files):
        inside = [each for each in folders if path.startswith(each + "/")]
        names.add(path.removeprefix(max(inside, key=len) + "/") if inside else path)
    tracked = folders or ["/"], sorted(names)
    header = precompiled.Header(
        file, gpus, reading.steers_late_warnings, *tracked, precompiled.fingerprint(*tracked)
    )
    precompiled.save(folder, leader.member.id, header)
    return gpus


def _for_gpus(request: Precompile, group: list[Steps]) -> None:
    comparison = Comparison(group)
    while group and not any(word.startswith(_NOT_FOR_A_GPU) for word in group[0].compiler):
        if names := _defined_by_itself(group[0]):
            print(
                f"warning: {request.label}: the header before each source is not precompiled for "
                f"{group[0].processor}, because it defines {some(names)}, or its host code uses "
                "that. Move kernels and such variables out of it",
                file=sys.stderr,
            )
            return
        served = _precompile(request.output, group[0], group[1:], comparison)
        group = [steps for steps in group if steps.member.id not in served]


def run(request: Precompile) -> int:
    os.environ["PWD"] = WORKING_FOLDER
    os.makedirs(request.output, exist_ok=True)
    if not request.for_a_gpu:
        for members in alike(request.members):
            for group in ask_driver(members)[0]:
                _for_gpus(request, group)
        return 0

    # Only a GPU's IR shows whether the header is fit to be precompiled.
    is_fit = os.path.isdir(request.for_a_gpu) and os.listdir(request.for_a_gpu)
    steps = host_steps(request.members[0]) if is_fit else None
    if steps and not any(word.startswith(_NOT_FOR_THE_HOST) for word in steps.compiler):
        _precompile(request.output, steps, [], Comparison([steps]))
    return 0
