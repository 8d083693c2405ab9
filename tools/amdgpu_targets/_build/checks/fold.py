"""Checks that a generic gives each GPU that was folded into it the program of its source.

A generic lacks its GPUs' name macros. So the source is compiled twice for the GPU itself, once
with its own name and once with the generic's, and the IR is compared. A `__has_builtin` test has
the same answer both times. Two cheaper tests come first, and settle most sources.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from ..clang import name_macro, read_depfile, run_clang
from ..findings import Finding, some
from ..requests import Fold, Unit

_NAME_STRINGS = {"__amdgcn_processor__", "__amdgcn_target_id__"}
_FRONT_END = ("-w", "-O1", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o", "-")
_PREPROCESS = ("-w", "-E", "-dD", "-o", "-")
_LINE_MARKER = re.compile(r'# \d+ "(.*)"')
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)


class _Kind(Enum):
    HIP_HEADERS = auto()
    """Only HIP's own headers differ, and their fall-backs are right."""
    OWN_CODE = auto()
    NO_KERNEL = auto()


class _Difference(NamedTuple):
    text: str
    kind: _Kind


class _Text(NamedTuple):
    """A preprocessed source."""

    code: str
    own_macros: frozenset[str]
    """The lines of the user's files that define or undefine a macro."""


def _names_in(text: bytes) -> set[str]:
    """The macros that name a processor. The start of one may be pasted into the whole."""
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


def _is_hips(path: str | None, hip_include: str | None) -> bool:
    """ROCm's libraries, such as rocPRIM, lie beside `hip/`, and count as the user's deps."""
    if not path or not hip_include:
        return False
    return os.path.abspath(path).startswith(os.path.abspath(hip_include) + "/hip/")


def _preprocess(command: list[str], hip_include: str | None) -> _Text:
    run = run_clang([*command, *_PREPROCESS])
    code, macros, own_macros, file = [], [], set(), ""
    for line in os.fsdecode(run.stdout).split("\n"):
        if marker := _LINE_MARKER.match(line):
            file = marker[1]
        elif line.startswith(("#define ", "#undef ")):
            macros.append(line)
            if not file.startswith("<") and not _is_hips(file, hip_include):
                own_macros.add(line)
        elif line.strip():
            code.append(line)
    # Clang expands most pragmas' macros only when it parses, so there the text proves nothing.
    pragmas = " ".join(line for line in code if line.lstrip().startswith("#pragma"))
    if not _macro_names(macros).isdisjoint(re.findall(r"[\w$]+", pragmas)):
        code += macros
    return _Text("\n".join(code) + os.fsdecode(run.stderr), frozenset(own_macros))


def _macro_names(lines: Iterable[str]) -> set[str]:
    return {line.split()[1].partition("(")[0] for line in lines}


def _steers_hip(texts: tuple[_Text, ...], headers: list[str]) -> bool:
    """Whether the user's files give other values to a macro that these headers of HIP read."""
    names: set[str] = set()
    lines = set(texts[0].own_macros ^ texts[1].own_macros)
    while new := _macro_names(lines) - names:
        names |= new
        lines = {line for line in texts[0].own_macros if new & set(re.findall(r"\w+", line))}
    for path in headers if names else ():
        with open(path, encoding="utf-8", errors="replace") as file:
            if not names.isdisjoint(re.findall(r"\w+", _COMMENT.sub("", file.read()))):
                return True
    return False


def _compare_assembly(own: str, folded: str) -> _Difference | None:
    before, after = (set(re.findall(r"\.amdhsa_kernel\s+(\S+)", text)) for text in (own, folded))
    if lost := before - after:
        return _Difference(f"loses the kernel {some(lost)}", _Kind.NO_KERNEL)
    return None if own.split() == folded.split() else _Difference("has other code", _Kind.OWN_CODE)


def _compare(commands: list[list[str]], hip_include: str | None) -> _Difference | None:
    from .ir import Module

    runs = [run_clang([*command, *_FRONT_END, "-g0"]) for command in commands]
    if any(run.returncode for run in runs):
        printed = os.fsdecode(runs[0].stderr + runs[1].stderr)
        files = re.findall(r"(?m)^(.*?):\d+:\d+: (?:fatal )?error: ", printed)
        is_hips = files and all(_is_hips(file, hip_include) for file in files)
        text = "does not compile the same way under the GPU's own name"
        return _Difference(text, _Kind.HIP_HEADERS if is_hips else _Kind.OWN_CODE)
    own, folded = (Module(run.stdout.decode(errors="replace")) for run in runs)
    if lost := own.kernels - folded.kernels:
        return _Difference(f"loses the kernel {some(lost)}", _Kind.NO_KERNEL)

    before, after = own.definitions(), folded.definitions()
    changed = {name for name in before | after if before.get(name) != after.get(name)}
    if not changed:
        return None
    # Optimization shows a kernel to be empty, and removes a difference that has no effect.
    own_result, folded_result = (Module(_optimized(commands[0][0], run.stdout)) for run in runs)
    if own_result.definitions() == folded_result.definitions():
        return None
    kernels = own.users(changed) & own.kernels
    if empty := kernels & folded_result.empty_kernels() - own_result.empty_kernels():
        return _Difference(f"leaves the kernel {some(empty)} empty", _Kind.NO_KERNEL)
    if heads := {k for k in kernels if before[k].split("\n")[0] != after[k].split("\n")[0]}:
        text = f"has other arguments, launch bounds or attributes for the kernel {some(heads)}"
        return _Difference(text, _Kind.OWN_CODE)

    # A helper that only one side has follows from a change in what refers to it.
    helpers = {name for name in before.keys() - after if own.is_on_demand(name)}
    helpers |= {name for name in after.keys() - before if folded.is_on_demand(name)}
    causes = changed - helpers or changed
    kind = _Kind.OWN_CODE
    if hip_include:
        located = Module(os.fsdecode(run_clang([*commands[0], *_FRONT_END, "-g"]).stdout))
        if users := {name for name in causes if not _is_hips(located.file_of(name), hip_include)}:
            causes, kernels = users, own.users(users) & own.kernels
        else:
            kind = _Kind.HIP_HEADERS
    places = [f"the kernel {some(kernels)}"] if kernels else []
    if others := causes - kernels:
        places.append(some(others))
    return _Difference(f"has other code in {', through '.join(places)}", kind)


def check(unit: Unit, fold: Fold, hip_include: str | None) -> Iterator[Finding]:
    """Compares one source under the generic's name and under each GPU's.

    `hip_include` is the folder that holds HIP's `hip/`.
    """
    if not unit.depfile:
        return
    generic, read = fold.generic, read_depfile(unit.depfile)
    named = _names_in(os.fsencode(" ".join(unit.arguments)))
    named = named.union(*map(_names_in_file, read))
    hip_headers = [path for path in read if _is_hips(path, hip_include)]
    hip_include = hip_include if hip_headers else None

    by_texts: dict[tuple[_Text, ...], _Difference | None] = {}
    affected: dict[_Difference, list[str]] = {}
    for gpu, is_known in fold.gpus.items():
        macros = (*_NAME_STRINGS, name_macro(generic), name_macro(gpu))
        if not any(macro.startswith(name) for macro in macros for name in named):
            continue
        base = gpu if is_known else generic
        commands = [unit.command(base, *_renaming(base, name)) for name in (gpu, generic)]
        texts = tuple(_preprocess(command, hip_include) for command in commands)
        if texts[0].code == texts[1].code:
            continue
        if texts not in by_texts:
            by_texts[texts] = (
                _compare_assembly(texts[0].code, texts[1].code)
                if unit.language == "assembler-with-cpp"
                else _compare(commands, hip_include)
            )
        if difference := by_texts[texts]:
            if difference.kind is _Kind.HIP_HEADERS and _steers_hip(texts, hip_headers):
                difference = difference._replace(kind=_Kind.OWN_CODE)
            affected.setdefault(difference, []).append(gpu.partition(":")[0])

    for (text, kind), names in affected.items():
        other = ", or use hip_library" if "-fgpu-rdc" in unit.trusted and not fold.is_named else ""
        asks = "uses HIP's own headers, which ask" if kind is _Kind.HIP_HEADERS else "asks"
        yield Finding(
            generic,
            f"{unit.source} {asks} for a GPU by name, and a generic has no such name. So on "
            f"{', '.join(names)} it {text}. "
            f"Add `exact = {json.dumps(names)}` to the library{other}",
            kind is _Kind.NO_KERNEL or (kind is _Kind.OWN_CODE and not fold.is_named),
        )
