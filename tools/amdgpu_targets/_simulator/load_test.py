"""The program of `amdgpu_load_test`. Its one argument is the JSON file that the rule writes:

library   the label, for messages
tools     the paths of probe.Tools
gpus      for each GPU in each of its modes:
  facts       the fields of topology.Gpu
  uncovered   why the library has nothing for it, or null
  modules     pairs of a file to load and the code object that names its kernels
"""

import functools
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .._errors import TargetError
from .._formats.code_object import CodeObject
from .._formats.region import Region
from .probe import Module, Outcome, ProbeError, Status, Tools, load
from .topology import Gpu

_NAMES_SHOWN = 5


@functools.cache
def _kernels(path: str) -> list[str]:
    """From the metadata, which still lists a kernel that has lost its symbols."""
    try:
        return list(CodeObject(Region.of(Path(path).read_bytes())).kernels)
    except TargetError as error:
        raise TargetError(f"{path}: {error}") from None


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _complaint(runtime: str, file: str, outcome: Outcome) -> str:
    if outcome.status is Status.NOT_TESTED:
        return (
            f"{runtime} does not know this GPU ({outcome.error}). "
            "Use a toolchain with a newer ROCm, or take the GPU out of `gpus`"
        )
    if outcome.status is Status.MISSING:
        names = ", ".join(outcome.missing[:_NAMES_SHOWN])
        more = ", ..." * (len(outcome.missing) > _NAMES_SHOWN)
        kernels = _count(len(outcome.missing), "kernel")
        return f"{runtime} does not find {kernels} of {file}: {names}{more} ({outcome.error})"
    verb = "refuses" if outcome.status is Status.REFUSED else "crashes on"
    return f"{runtime} {verb} {file} ({outcome.error})"


def _verdict(tools: Tools, case: dict[str, Any]) -> tuple[str, list[str]]:
    """A word for the GPU, and the lines that explain it."""
    if case["uncovered"]:
        return "FAILED", [case["uncovered"]]
    modules = [Module(Path(file), _kernels(code_object)) for file, code_object in case["modules"]]
    results = load(tools, Gpu(**case["facts"]), modules)
    bad = [
        (runtime, module.path.name, outcome)
        for module, outcomes in zip(modules, results, strict=True)
        for runtime, outcome in outcomes.items()
        if outcome.status is not Status.LOADED
    ]
    if bad:
        untested = all(outcome.status is Status.NOT_TESTED for _, _, outcome in bad)
        return "NOT TESTED" if untested else "FAILED", list(
            dict.fromkeys(_complaint(*b) for b in bad)
        )
    runtimes = " and ".join(dict.fromkeys(runtime for outcomes in results for runtime in outcomes))
    kernels = _count(sum(len(module.kernels) for module in modules), "kernel")
    files = modules[0].path.name if len(modules) == 1 else _count(len(modules), "file")
    return "loaded", [f"{kernels} of {files}, in {runtimes}"]


def _report(request: dict[str, Any]) -> Iterator[bool]:
    """Prints each GPU's result as it comes, and yields whether it loaded."""
    tools = Tools(**{name: Path(path) for name, path in request["tools"].items()})
    width = max(len(case["facts"]["target_id"]) for case in request["gpus"])
    print(f"Loading {request['library']} in the ROCm of {tools.rocr.resolve().parent}.")
    print("The driver is simulated: nothing executes, and this is not a test on hardware.")
    for case in request["gpus"]:
        word, lines = _verdict(tools, case)
        for line in lines:
            print(f"{case['facts']['target_id']:{width}}  {word:10}  {line}", flush=True)
        yield word == "loaded"


def main(argv: list[str]) -> int:
    request = json.loads(Path(argv[0]).read_bytes())
    try:
        loaded = list(_report(request))
    except (ProbeError, TargetError) as error:
        print(f"NOT TESTED: {error}", file=sys.stderr)
        return 1
    print(f"{request['library']} loads on {sum(loaded)} of {_count(len(loaded), 'simulated GPU')}.")
    return 0 if all(loaded) else 1
