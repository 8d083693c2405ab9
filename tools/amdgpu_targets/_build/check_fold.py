"""Checks that a generic gives each GPU that was folded into it the program of its source.

A generic lacks its GPUs' name macros. So the source is compiled twice for the GPU itself, once
with its own name and once with the generic's, and the IR is compared. A `__has_builtin` test has
the same answer both times. Two cheaper tests come first, and settle most sources.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from .findings import Finding, some
from .units import Unit, name_macro, read_depfile, run_clang

_NAME_STRINGS = {"__amdgcn_processor__", "__amdgcn_target_id__"}
_FRONT_END = ("-w", "-g0", "-O1", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o", "-")
_PREPROCESS = ("-w", "-E", "-P", "-o", "-")


class _Difference(NamedTuple):
    text: str
    is_error: bool


def _names_in(text: bytes) -> set[str]:
    """The macros that name a processor. A bare `__gfx` may be pasted into any of them."""
    found = re.findall(rb"__(?:gfx\w*|amdgcn_processor__|amdgcn_target_id__)", text)
    return {name.decode() for name in found}


@cache
def _names_in_file(path: str) -> set[str]:
    with open(path, "rb") as file:
        return _names_in(file.read())


def _renaming(old: str, new: str) -> list[str]:
    """The options under which a compile for one target has the name macros of another."""
    if old == new:
        return []
    return [
        *(f"-U{name}" for name in (name_macro(old), *sorted(_NAME_STRINGS))),
        f"-D{name_macro(new)}=1",
        f'-D__amdgcn_processor__="{new.partition(":")[0]}"',
        f'-D__amdgcn_target_id__="amdgcn-amd-amdhsa--{new}"',
    ]


def _optimized(clang: str, text: bytes) -> str:
    command = [clang, "-cc1", "-triple", "amdgcn-amd-amdhsa", "-w", "-O1", "-emit-llvm", "-xir"]
    done = run_clang([*command, "-o", "-", "-"], text)
    return (text if done.returncode else done.stdout).decode(errors="replace")


def _compare_assembly(own: bytes, folded: bytes) -> _Difference | None:
    before, after = (
        set(re.findall(r"\.amdhsa_kernel\s+(\S+)", os.fsdecode(text))) for text in (own, folded)
    )
    if lost := before - after:
        return _Difference(f"loses the kernel {some(lost)}", True)
    return None if own.split() == folded.split() else _Difference("has other code", False)


def _compare(own_command: list[str], folded_command: list[str]) -> _Difference | None:
    from .ir import Module

    runs = [run_clang(own_command), run_clang(folded_command)]
    if any(run.returncode for run in runs):
        return _Difference("does not compile the same way under the GPU's own name", False)
    own, folded = (Module(run.stdout.decode(errors="replace")) for run in runs)
    if lost := own.kernels - folded.kernels:
        return _Difference(f"loses the kernel {some(lost)}", True)

    before, after = own.definitions(), folded.definitions()
    changed = {name for name in before | after if before.get(name) != after.get(name)}
    if not changed:
        return None
    # Optimization shows a kernel to be empty, and removes a difference that has no effect.
    own_result, folded_result = (Module(_optimized(own_command[0], run.stdout)) for run in runs)
    if own_result.definitions() == folded_result.definitions():
        return None
    kernels = own.users(changed) & own.kernels
    if empty := kernels & folded_result.empty_kernels() - own_result.empty_kernels():
        return _Difference(f"leaves the kernel {some(empty)} empty", True)

    # What only one side defines follows from a change in something that both define.
    causes = {name for name in changed if name in before and name in after and name[0] != "."}
    places = [f"the kernel {some(kernels)}"] if kernels else []
    if others := (causes or changed) - kernels:
        places.append(some(others))
    return _Difference(f"has other code in {', through '.join(places)}", False)


def check(unit: Unit, generic: str, gpus: dict[str, bool]) -> Iterator[Finding]:
    """`gpus` says for each target ID whether the compiler knows it."""
    if not unit.depfile:
        return
    named = _names_in(os.fsencode(" ".join(unit.toolchain_options + unit.options)))
    named = named.union(*map(_names_in_file, read_depfile(unit.depfile)))
    concerns_all = named & {*_NAME_STRINGS, name_macro(generic), "__gfx"}

    by_texts: dict[tuple[bytes, ...], _Difference | None] = {}
    affected: dict[_Difference, list[str]] = {}
    for gpu, is_known in gpus.items():
        if not concerns_all and name_macro(gpu) not in named:
            continue
        base = gpu if is_known else generic
        sides = [_renaming(base, name) for name in (gpu, generic)]
        runs = [run_clang(unit.command(base, *side, *_PREPROCESS)) for side in sides]
        texts = tuple(run.stdout + run.stderr for run in runs)
        if texts[0] == texts[1]:
            continue
        if texts not in by_texts:
            by_texts[texts] = (
                _compare_assembly(*texts)
                if unit.language == "assembler-with-cpp"
                else _compare(*(unit.command(base, *side, *_FRONT_END) for side in sides))
            )
        if difference := by_texts[texts]:
            affected.setdefault(difference, []).append(gpu.partition(":")[0])

    for difference, names in affected.items():
        other = ", or use hip_library" if unit.language == "hip" else ""
        yield Finding(
            generic,
            f"{unit.source} asks for a GPU by name, and a generic has no such name. So on "
            f"{', '.join(names)} it {difference.text}. "
            f"Add `exact = {json.dumps(names)}` to the library{other}",
            difference.is_error,
        )
