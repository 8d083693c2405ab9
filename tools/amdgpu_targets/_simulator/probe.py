"""Asks ROCr and HIP whether they load some files, through amdgpu/simulator's load_probe."""

from __future__ import annotations

import enum
import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from .loader import is_elf
from .machine import simulate
from .topology import Gpu


class Tools(NamedTuple):
    driver: Path
    probe: Path
    program_probe: Path
    rocr: Path
    """libhsa-runtime64.so"""
    hip: Path
    """libamdhip64.so"""

    @property
    def folders(self) -> list[Path]:
        """So that HIP uses this ROCr and its own comgr, even if the environment names others."""
        return [self.rocr.resolve().parent, self.hip.resolve().parent]


class Module(NamedTuple):
    """A code object or a bundle, and the names to look up in it."""

    path: Path
    kernels: Sequence[str] = ()
    variables: Sequence[str] = ()


class Status(enum.Enum):
    LOADED = "loaded"
    REFUSED = "refused"
    MISSING = "missing"
    """It loaded, but a name was not found."""
    CRASHED = "crashed"
    NOT_TESTED = "not tested"
    """The runtime does not know the GPU."""


class Outcome(NamedTuple):
    status: Status
    error: str = ""
    """In the runtime's words."""
    missing: tuple[str, ...] = ()


class ProbeError(Exception):
    """The runtime could not be asked at all."""


def load(tools: Tools, gpu: Gpu, modules: Sequence[Module]) -> list[dict[str, Outcome]]:
    """For each module, the outcome in "ROCr" and in "HIP". ROCr takes no bundles."""
    outcomes: list[dict[str, Outcome]] = [{} for _ in modules]
    loose = [i for i, module in enumerate(modules) if is_elf(module.path)]
    with simulate(gpu, tools.driver, tools.folders) as env:
        isa, answers = _ask(tools.probe, "rocr", tools.rocr, [modules[i] for i in loose], env)
        for i, answer in zip(loose, answers):
            outcomes[i]["ROCr"] = answer
        _, answers = _ask(tools.probe, "hip", tools.hip, modules, env)
        for outcome, answer in zip(outcomes, answers):
            outcome["HIP"] = answer
    if isa and not _is_named(isa, gpu):
        other = Outcome(Status.NOT_TESTED, f"ROCr takes it for {isa}")
        return [dict.fromkeys(outcome, other) for outcome in outcomes]
    return outcomes


def why_unknown(tools: Tools, gpu: Gpu, runtime: str) -> str | None:
    """The words of "rocr" or "hip", if it does not take the GPU for what it is."""
    with simulate(gpu, tools.driver, tools.folders) as env:
        nothing = Module(Path(os.devnull))
        isa, (outcome,) = _ask(tools.probe, runtime, getattr(tools, runtime), [nothing], env)
    if isa and not _is_named(isa, gpu):
        return f"ROCr takes it for {isa}"
    return outcome.error if outcome.status is Status.NOT_TESTED else None


def _is_named(isa: str, gpu: Gpu) -> bool:
    """Whether the runtime's name for a GPU has the processor and settings that were asked for."""
    name, *settings = gpu.target_id.split(":")
    seen, *seen_settings = isa.split(":")
    return seen == name and set(settings) <= set(seen_settings)


def _ask(
    probe: Path, runtime: str, library: Path, modules: Sequence[Module], env: Mapping[str, str]
) -> tuple[str, list[Outcome]]:
    """Returns the runtime's name for the GPU, if it gave one, and an outcome for each module."""
    outcomes: list[Outcome] = []
    while True:
        waiting = modules[len(outcomes) :]
        done = subprocess.run(
            [probe.absolute(), runtime, library.resolve()],
            input=b"".join(map(_requests, waiting)),
            capture_output=True,
            env=env,
        )
        log = done.stderr.decode(errors="replace").strip()
        answers = [_split(line) for line in done.stdout.decode(errors="replace").splitlines()]
        if not answers or done.returncode > 0:
            raise ProbeError(
                f"{library} does not start on the simulated driver: {log or ending(done)}"
            )
        word, detail = answers[0]
        if word == "unknown-gpu":
            return "", [Outcome(Status.NOT_TESTED, detail)] * len(modules)

        start = 1
        for module in waiting:
            names = [*module.kernels, *module.variables]
            end = start + 1 + len(names)
            if end > len(answers):
                # The rest get a new process.
                outcomes.append(Outcome(Status.CRASHED, f"{ending(done)} {log}".strip()))
                break
            outcomes.append(_outcome(names, answers[start:end]))
            start = end
        if len(outcomes) == len(modules):
            return detail.removeprefix("amdgcn-amd-amdhsa--"), outcomes


def _requests(module: Module) -> bytes:
    requests = [f"file {module.path}"]
    requests += [f"kernel {name}" for name in module.kernels]
    requests += [f"variable {name}" for name in module.variables]
    return b"".join(os.fsencode(request) + b"\0" for request in requests)


def _split(line: str) -> tuple[str, str]:
    word, _, detail = line.partition(" ")
    return word, detail


def ending(done: subprocess.CompletedProcess[bytes]) -> str:
    return f"signal {-done.returncode}" if done.returncode < 0 else f"exit status {done.returncode}"


def _outcome(names: list[str], answers: list[tuple[str, str]]) -> Outcome:
    (loading, error), *lookups = answers
    if loading == "refused":
        return Outcome(Status.REFUSED, error)
    errors = {name: why for name, (word, why) in zip(names, lookups) if word != "found"}
    if errors:
        return Outcome(Status.MISSING, next(iter(errors.values())), tuple(errors))
    return Outcome(Status.LOADED)
