"""Starts a program or a shared library on a simulated GPU, and has HIP find what it registers."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from .loader import Needs
from .machine import simulate
from .probe import Outcome, Status, Tools, ending, why_unknown
from .stand_in import library_defining
from .topology import Gpu

# HIP aborts on a name that it misses, so each costs a new process.
_MOST_ABORTS = 5


class Registration(NamedTuple):
    kind: str
    """`kernel`, `variable` or `managed`."""
    name: str
    file: str


class Linked(NamedTuple):
    path: Path
    needs: Needs
    """It loads HIP, and lacks no library."""
    folders: Sequence[Path] = ()
    """For the loader to search."""


class StartError(Exception):
    """The file did not reach its `main`."""


class _Run(NamedTuple):
    registered: list[Registration]
    answers: list[str]
    last_words: str


def _run(command: Path, env: Mapping[str, str], scratch: Path, indexes: Sequence[int]) -> _Run:
    requests, answers = scratch / "requests", scratch / "answers"
    requests.write_text(" ".join(map(str, indexes)))
    answers.write_text("")
    files = {"AMDGPU_PROBE_REQUESTS": str(requests), "AMDGPU_PROBE_ANSWERS": str(answers)}
    done = subprocess.run([command], input=b"", capture_output=True, env={**env, **files})
    log = done.stderr.decode(errors="replace").strip().splitlines()[-3:]
    last_words = " ".join([ending(done), *log])
    lines = os.fsdecode(answers.read_bytes()).split("\n")[:-1]
    if "started" not in lines:
        raise StartError(last_words)
    end = lines.index("started")
    registered = [Registration(*line.split(" ", 2)) for line in lines[:end]]
    return _Run(registered, lines[end + 1 :], last_words)


def _look_up(run: Callable[[Sequence[int]], _Run], wanted: Mapping[int, str]) -> Outcome:
    waiting, errors = list(wanted), dict[str, str]()
    for _ in range(_MOST_ABORTS):
        if not waiting:
            break
        _, answers, last_words = run(waiting)
        if not answers:
            return Outcome(Status.CRASHED, last_words)
        word, _, error = answers.pop(0).partition(" ")
        if word == "unknown-gpu":
            return Outcome(Status.NOT_TESTED, error)
        answers.append(f"missing {last_words}")  # for the name that it stopped at, if any
        for index, answer in zip(waiting, answers):
            if answer.startswith("missing"):
                errors[wanted[index]] = answer.partition(" ")[2]
        waiting = waiting[len(answers) :]
    if errors:
        return Outcome(Status.MISSING, next(iter(errors.values())), tuple(errors))
    return Outcome(Status.LOADED)


def load_linked(
    tools: Tools, gpu: Gpu, file: Linked, is_needed: Callable[[Registration], bool]
) -> tuple[list[Registration], Outcome]:
    """Returns what the file and its own libraries register, and whether HIP finds what it needs."""
    if unknown := why_unknown(tools, gpu, "rocr"):
        return [], Outcome(Status.NOT_TESTED, unknown)
    with tempfile.TemporaryDirectory(prefix="amdgpu_probe") as folder:
        scratch, preloaded = Path(folder), [tools.program_probe]
        settings = {
            "AMDGPU_PROBE_HIP": str(file.needs.hip),
            "AMDGPU_PROBE_PARENT": str(os.getpid()),
        }
        if not file.needs.is_program:
            settings["AMDGPU_PROBE_LIBRARY"] = str(file.path.absolute())
            preloaded.append(scratch / "libundefined.so")
            preloaded[-1].write_bytes(library_defining(file.needs.undefined))
        # Any program will do to open a library, since its `main` does not run.
        command = (file.path if file.needs.is_program else tools.probe).absolute()
        rocms = set(map(str, {*file.needs.libraries} - {*file.needs.own_libraries}))

        with simulate(gpu, tools.driver, file.folders, preloaded) as env:

            def run(indexes: Sequence[int]) -> _Run:
                return _run(command, env | settings, scratch, indexes)

            own = {i: item for i, item in enumerate(run([]).registered) if item.file not in rocms}
            outcome = _look_up(run, {i: item.name for i, item in own.items() if is_needed(item)})
    if outcome.status is Status.NOT_TESTED and not why_unknown(tools, gpu, "hip"):
        raise StartError(
            f"its HIP finds no GPU, where the toolchain's does: {outcome.error}. It may lack a "
            "library that HIP opens late, such as libamd_comgr"
        )
    return list({item.name: item for item in own.values()}.values()), outcome
