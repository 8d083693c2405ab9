"""The program of `amdgpu_load_test`. Its one argument is the JSON file that the rule writes:

library   the label, for messages
tools     the paths of probe.Tools
hosts     from the host half of each of its HIP sources to that target's `optional_kernels`
optional  the test's own `optional_kernels`
linked    null, or if the target is a program, a shared library or a wheel:
  path               its file
  undefined_symbols  patterns of the symbols that a shared library may leave to its program
  has_rocm_rpath     whether it is meant to find ROCm by itself
  has_own_runtime    whether something else stands in for libamdhip64
gpus      for each GPU in each of its modes:
  facts       the fields of topology.Gpu
  uncovered   why the plan has nothing for it, or null
  modules     pairs of a file to load and the code object that names its kernels
  runs        for a wheel, the target IDs that it runs, the best first
"""

from __future__ import annotations

import functools
import json
import os
import resource
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from .._build.optional_names import is_optional
from .._errors import TargetError
from .._formats.code_object import CodeObject
from .._formats.region import Region
from .._formats.registered import HostNames
from .linked import Linked, Registration, StartError, load_linked
from .loader import is_elf, needs_of
from .machine import searching
from .probe import Module, Outcome, ProbeError, Status, Tools, load
from .topology import Gpu
from .wheel import Member, unpack

_NAMES_SHOWN = 5


@functools.cache
def _kernels(path: str) -> list[str]:
    """From the metadata, which still lists a kernel that has lost its symbols."""
    try:
        return list(CodeObject(Region.of(Path(path).read_bytes())).kernels)
    except TargetError as error:
        raise TargetError(f"{path}: {error}") from None


def _what_is_needed(request: dict[str, Any]) -> Callable[[Registration], bool]:
    """Clang also registers variables that no host code uses, and that a GPU's half may lack."""
    needed, optional = set[str](), set[str]()
    for path, patterns in request["hosts"].items():
        for name in HostNames.read(path).needed:
            (optional if is_optional(name, patterns) else needed).add(name)
    return lambda item: (
        item.name in needed or (item.kind != "variable" and item.name not in optional)
    )


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:_NAMES_SHOWN]) + ", ..." * (len(names) > _NAMES_SHOWN)


def _complaint(runtime: str, file: str, outcome: Outcome) -> str:
    if outcome.status is Status.NOT_TESTED:
        return (
            f"{runtime} does not know this GPU ({outcome.error}). "
            "Use a toolchain with a newer ROCm, or take the GPU out of `gpus`"
        )
    if outcome.status is Status.MISSING:
        kernels, names = _count(len(outcome.missing), "kernel"), _some(outcome.missing)
        return f"{runtime} does not find {kernels} of {file}: {names} ({outcome.error})"
    verb = "refuses" if outcome.status is Status.REFUSED else "crashes on"
    return f"{runtime} {verb} {file} ({outcome.error})"


def _verdict_on_modules(tools: Tools, case: dict[str, Any]) -> tuple[str, list[str]]:
    """A word for the GPU, and the lines that explain it."""
    if case["uncovered"]:
        return "FAILED", [case["uncovered"]]
    modules = [Module(Path(file), _kernels(code_object)) for file, code_object in case["modules"]]
    results = load(tools, Gpu(**case["facts"]), modules)
    bad = [
        (runtime, module.path.name, outcome)
        for module, outcomes in zip(modules, results)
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


def _verdict_on_linked(
    tools: Tools, case: dict[str, Any], file: Linked, is_needed: Callable[[Registration], bool]
) -> tuple[str, list[str]]:
    """The plan only explains a failure: the linker may have left out the code that it lacks."""
    name, plan = file.path.name, [case["uncovered"]] if case["uncovered"] else []
    try:
        registered, outcome = load_linked(tools, Gpu(**case["facts"]), file, is_needed)
    except StartError as error:
        return "FAILED", [*plan, f"{name} does not start ({error})"]
    if outcome.status is Status.NOT_TESTED:
        return "NOT TESTED", [*plan, _complaint("HIP", name, outcome)]
    if outcome.status is Status.MISSING:
        names = _some(outcome.missing)
        return "FAILED", [*plan, f"{name} registers what HIP misses: {names} ({outcome.error})"]
    if outcome.status is not Status.LOADED:
        return "FAILED", [*plan, _complaint("HIP", name, outcome)]
    kinds = [item.kind for item in registered if is_needed(item)]
    if not kinds and registered and (case["modules"] or plan):
        return _verdict_on_modules(tools, case)  # or HIP would have been asked nothing
    if not kinds and registered and case.get("runs"):  # likewise, in a wheel
        if only := {item for item in registered if item.kind == "variable"}:
            return _verdict_on_linked(tools, case, file, only.__contains__)
        return "loaded", [f"{name}, whose kernels are all optional"]
    if not kinds:
        return "FAILED", [_registers_nothing(name)]
    kernels = kinds.count("kernel")
    variables = f" and {_count(len(kinds) - kernels, 'variable')}"
    found = _count(kernels, "kernel") + variables * (kernels < len(kinds))
    return "loaded", [f"{found} of {name}, in HIP"]


def _registers_nothing(name: str) -> str:
    return (
        f"{name} registers no kernel and no variable with HIP. If the linker left them out, set "
        "`alwayslink` on their library. For an embed or a bundle, name that target"
    )


def _open_linked(tools: Tools, linked: dict[str, Any]) -> Linked | None:
    """None if only its parts can be tested. Raises StartError if it could start on no GPU."""
    path = Path(linked["path"])
    if not is_elf(path):
        raise StartError(f"{path.name} is no program or shared library")
    folders = [] if linked["has_rocm_rpath"] else tools.folders
    needs = needs_of(path, searching(folders, os.environ))
    if needs.missing:
        raise StartError(
            f"{path.name} cannot start, because the loader does not find {_some(needs.missing)}. "
            "A library must be in the runfiles or on a run path, with all that it needs itself"
        )
    allowed = linked["undefined_symbols"]
    if lost := [s for s in needs.undefined if not any(fnmatchcase(s, p) for p in allowed)]:
        raise StartError(
            f"{path.name} cannot be opened, because nothing defines {_some(lost)}. Add the "
            "library to its `deps`, or if the program that opens it does, set `undefined_symbols`"
        )
    if not needs.hip and not linked["has_own_runtime"]:
        raise StartError(_registers_nothing(path.name))
    return Linked(path, needs, folders) if needs.hip else None


def _open_in_wheel(tools: Tools, linked: dict[str, Any], path: Path, root: Path) -> Linked:
    """It gets the toolchain's ROCm, unless it finds a HIP in the wheel."""
    hip = needs_of(path, os.environ).hip
    has_own = hip is not None and hip.resolve().is_relative_to(root)
    changes = {"path": path, "has_rocm_rpath": has_own, "has_own_runtime": True}
    if not (file := _open_linked(tools, linked | changes)):
        raise StartError(f"{path.name} has HIP code, and does not link libamdhip64")
    return file


def _verdict_on_embeds(tools: Tools, case: dict[str, Any], member: Member) -> tuple[str, list[str]]:
    modules = []
    for files in member.embeds:
        if not (best := next((files[name] for name in case["runs"] if name in files), None)):
            return "FAILED", [f"an embed of {member.path.name} has code only for {_some([*files])}"]
        modules.append([str(best)] * 2)
    return _verdict_on_modules(tools, case | {"modules": modules})


def _print_verdicts(
    request: dict[str, Any], case: dict[str, Any], verdicts: Iterable[tuple[str, list[str]]]
) -> bool:
    """Returns whether all of them say that it loaded."""
    width = max(len(other["facts"]["target_id"]) for other in request["gpus"])
    words = set()
    for word, lines in verdicts:
        words.add(word)
        for line in lines:
            print(f"{case['facts']['target_id']:{width}}  {word:10}  {line}", flush=True)
    return words == {"loaded"}


def _report_on_wheel(request: dict[str, Any], tools: Tools, root: Path) -> Iterator[bool]:
    """No host half tells which variables are used, so only kernels and managed variables count."""
    wheel = Path(request["linked"]["path"])
    if not (members := list(unpack(wheel, root))):
        raise StartError(
            f"no shared library of {wheel.name} holds device code. If the linker left it out, set "
            "`alwayslink` on its library. For loose code objects, name their target"
        )
    with_hip = (member.path for member in members if member.has_hip_code)
    files = [_open_in_wheel(tools, request["linked"], path, root) for path in with_hip]
    is_needed = _unless_optional(request, lambda item: item.kind != "variable")
    _print_heading(request, (files and files[0].needs.hip) or tools.rocr)
    for case in request["gpus"]:
        started = [_verdict_on_linked(tools, case, file, is_needed) for file in files]
        loaded = [_verdict_on_embeds(tools, case, member) for member in members if member.embeds]
        yield _print_verdicts(request, case, started + loaded)


def _unless_optional(
    request: dict[str, Any], is_needed: Callable[[Registration], bool]
) -> Callable[[Registration], bool]:
    return lambda item: is_needed(item) and not is_optional(item.name, request.get("optional", ()))


def _print_heading(request: dict[str, Any], runtime: Path) -> None:
    print(f"Loading {request['library']} in the ROCm of {runtime.resolve().parent}.")
    print("The driver is simulated: nothing executes, and this is not a test on hardware.")


def _report(request: dict[str, Any]) -> Iterator[bool]:
    """Prints each GPU's result as it comes, and yields whether it loaded."""
    tools = Tools(**{name: Path(path) for name, path in request["tools"].items()})
    if request["linked"] and request["linked"]["path"].endswith(".whl"):
        with tempfile.TemporaryDirectory(prefix="amdgpu_wheel") as folder:
            yield from _report_on_wheel(request, tools, Path(folder).resolve())
        return
    file = request["linked"] and _open_linked(tools, request["linked"])
    if not file and not any(case["modules"] or case["uncovered"] for case in request["gpus"]):
        raise StartError(_registers_nothing(request["library"]))
    is_needed = _unless_optional(request, _what_is_needed(request))
    _print_heading(request, (file and file.needs.hip) or tools.rocr)
    if request["linked"] and not file:
        print("It does not link libamdhip64, so its bundles are loaded, and it is not started.")
    for case in request["gpus"]:
        verdict = (
            _verdict_on_linked(tools, case, file, is_needed)
            if file
            else _verdict_on_modules(tools, case)
        )
        yield _print_verdicts(request, case, [verdict])


def main(argv: list[str]) -> int:
    request = json.loads(Path(argv[0]).read_bytes())
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # HIP aborts on a name that it misses
    try:
        loaded = list(_report(request))
    except (StartError, ProbeError, TargetError) as error:
        word = "FAILED" if isinstance(error, StartError) else "NOT TESTED"
        print(f"{word}: {error}", file=sys.stderr)
        return 1
    print(f"{request['library']} loads on {sum(loaded)} of {_count(len(loaded), 'simulated GPU')}.")
    return 0 if all(loaded) else 1
