"""Checks that a generic gives each GPU that was folded into it the program of its source.

The measure is what the GPU's own command would give. If the text is equal, that settles it.
Otherwise the IR is compared. A test of a feature may pick a fall-back, so a difference counts
only if it is still there when the generic has the GPU's features, or if it costs a kernel.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..clang import for_cc1, name_macro, run_clang
from ..findings import Finding, exact_line, some
from ..parallel import side_by_side
from ..requests import Fold, Unit
from ..same_text import NAME_STRINGS, Text, name_macros, preprocess
from .ir import Module

_FRONT_END = ("-w", "-O1", "-g0", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o", "-")
# All by which the preprocessor can see a feature.
_FEATURE_TESTS = ("__has_builtin", "__has_constexpr_builtin")
# A GPU has these for its settings, and a generic does not.
_SETTING_MACROS = ("__amdgcn_feature_sramecc__", "__amdgcn_feature_xnack__")
_ISA_VERSION = "__oclc_ISA_version"
# Only the assembler or the link answers these.
_ASKS_LAST = re.compile(
    rb"__oclc_ISA_version|\.(amdgcn\.gfx_generation|option\.machine_version)_(minor|stepping)"
)


class _Difference(NamedTuple):
    text: str
    costs_a_kernel: bool = False


_READS_THE_VERSION = _Difference("reads the generic's ISA version")


class _Commands(NamedTuple):
    """Three ways to compile a source, without an action."""

    own: list[str]
    folded: list[str]
    with_features: list[str]
    """The generic's options and name, with the GPU's features."""


def _renaming(old: str, new: str) -> list[str]:
    """The options under which a compile for one target has the name macros of another."""
    return [
        *(f"-U{name}" for name in (name_macro(old), *NAME_STRINGS, *_SETTING_MACROS)),
        f"-D{name_macro(new)}=1",
        f'-D__amdgcn_processor__="{name_macro(new).strip("_")}"',
        f'-D__amdgcn_target_id__="{new}"',
    ]


def _commands(unit: Unit, generic: str, gpu: str, is_known: bool) -> _Commands:
    folded = unit.command(generic)
    if not is_known:
        return _Commands(unit.command(generic, *_renaming(generic, gpu)), folded, folded)
    processor = for_cc1(["-target-cpu", gpu.partition(":")[0]])
    renamed = unit.command(generic, *processor, *_renaming(gpu, generic))
    return _Commands(unit.command(gpu), folded, renamed)


class _Compiled:
    def __init__(self, command: list[str]) -> None:
        self._clang, done = command[0], run_clang([*command, *_FRONT_END])
        self._text, self.has_failed = done.stdout, bool(done.returncode)
        self.module = Module(os.fsdecode(self._text))

    def optimized(self) -> Module:
        """Optimization shows a kernel to be empty, and removes a difference that has no effect."""
        triple = self.module.triple
        command = [self._clang, "-cc1", "-triple", triple, "-w", "-O1", "-emit-llvm", "-xir"]
        done = run_clang([*command, "-o", "-", "-"], self._text)
        return self.module if done.returncode else Module(os.fsdecode(done.stdout))


def _other_code(own: Module, other: Module) -> _Difference:
    before, after = own.definitions(), other.definitions()
    changed = {name for name in before | after if before.get(name) != after.get(name)}
    kernels = own.users(changed) & own.kernels
    if heads := {k for k in kernels if before[k].split("\n")[0] != after.get(k, "").split("\n")[0]}:
        text = f"has other arguments, launch bounds or attributes for the kernel {some(heads)}"
        return _Difference(text)
    # A helper that only one side has follows from a change in what refers to it.
    helpers = {name for name in before.keys() - after if own.is_on_demand(name)}
    helpers |= {name for name in after.keys() - before if other.is_on_demand(name)}
    places = [f"the kernel {some(kernels)}"] if kernels else []
    if others := (changed - helpers or changed) - kernels:
        places.append(some(others))
    return _Difference(f"has other code in {', through '.join(places)}")


def _compare(commands: _Commands, asks_the_compiler: bool) -> _Difference | None:
    own, folded = side_by_side(_Compiled, [commands.own, commands.folded])
    if own.has_failed or folded.has_failed:
        return _Difference("does not compile the same way under the GPU's own name")
    if lost := own.module.kernels - folded.module.kernels:
        return _Difference(f"loses the kernel {some(lost)}", costs_a_kernel=True)
    reads_the_version = bool(own.module.users({_ISA_VERSION}) - {_ISA_VERSION})
    if own.module.definitions() == folded.module.definitions() and not reads_the_version:
        return None

    result, folded_result = own.optimized(), folded.optimized()
    if empty := result.kernels & folded_result.empty_kernels() - result.empty_kernels():
        return _Difference(f"leaves the kernel {some(empty)} empty", costs_a_kernel=True)
    if result.users({_ISA_VERSION}) - {_ISA_VERSION}:
        return _READS_THE_VERSION
    if result.definitions() == folded_result.definitions():
        return None
    if asks_the_compiler or own.module.parameters() != folded.module.parameters():
        return _other_code(own.module, folded.module)
    featured = _Compiled(commands.with_features)
    if featured.has_failed:
        return _other_code(own.module, folded.module)
    is_equal = result.definitions() == featured.optimized().definitions()
    return None if is_equal else _other_code(own.module, featured.module)


def _compare_assembly(commands: _Commands) -> _Difference | None:
    own, folded, featured = (run_clang([*each, "-E", "-P"]).stdout for each in commands)
    before, after = (set(re.findall(rb"\.amdhsa_kernel\s+(\S+)", text)) for text in (own, folded))
    if lost := before - after:
        return _Difference(f"loses the kernel {some(map(os.fsdecode, lost))}", costs_a_kernel=True)
    return None if own.split() == featured.split() else _Difference("has other code")


def _is_settled(text: Text | None, processors: list[str]) -> bool:
    """Whether nothing after the preprocessor can make this text another program."""
    if not text or not text.digest or _ISA_VERSION.encode() in text.code:
        return False
    return not text.asks_for(processors) and not text.asks_for_a_feature()


def _asks_the_assembler(text: Text | None) -> bool:
    return any(found[1] for found in _ASKS_LAST.finditer(text.code if text else b""))


def _differences(unit: Unit, fold: Fold) -> dict[str, _Difference | None]:
    """By the target ID of the GPU."""
    if not unit.depfile:  # IR, or assembly that is not preprocessed
        with open(unit.source, "rb") as file:
            return dict.fromkeys(
                fold.gpus if _ASKS_LAST.search(file.read()) else (), _READS_THE_VERSION
            )
    ids, command = [fold.generic, *fold.gpus], unit.command(fold.generic)
    processors = [target_id.partition(":")[0] for target_id in ids]
    # Only HIP has options for one GPU. In other languages, one run may stand for all GPUs.
    blind = None
    if unit.language != "hip":
        blind = preprocess(command, [*name_macros(ids), *_SETTING_MACROS, *_FEATURE_TESTS])
    folded = blind or preprocess(command)
    if _asks_the_assembler(folded):
        return dict.fromkeys(fold.gpus, _READS_THE_VERSION)
    if _is_settled(blind, processors):
        return {}

    ways = {gpu: _commands(unit, fold.generic, gpu, known) for gpu, known in fold.gpus.items()}
    texts = side_by_side(preprocess, [commands.own for commands in ways.values()])
    found: dict[str, _Difference | None] = {}
    by_text: dict[bytes | str, _Difference | None] = {}
    for (gpu, commands), own in zip(ways.items(), texts):
        key = own.digest if own and own.digest and _is_settled(own, processors) else gpu
        if folded and key == folded.digest:
            continue
        if key not in by_text and unit.language == "assembler-with-cpp":
            by_text[key] = _compare_assembly(commands)
        elif key not in by_text:
            by_text[key] = _compare(commands, bool(own and own.asks_for(processors)))
        found[gpu] = by_text[key]
    return found


def _of_source(unit: Unit, fold: Fold) -> Iterator[Finding]:
    affected: dict[_Difference, list[str]] = {}
    for gpu, difference in _differences(unit, fold).items():
        if difference:
            affected.setdefault(difference, []).append(gpu.partition(":")[0])
    other = ", or use hip_library" if unit.language == "hip" and not fold.is_named else ""
    for (text, costs_a_kernel), gpus in affected.items():
        yield Finding(
            fold.generic,
            f"{unit.source} asks for a GPU's name or feature, which a generic lacks. So on "
            f"{', '.join(gpus)} it {text}. {exact_line(gpus)}{other}",
            is_error=costs_a_kernel or not fold.is_named,
        )


def check(fold: Fold) -> Iterator[Finding]:
    for unit in fold.units if fold.gpus else ():
        yield from _of_source(unit, fold)
