"""Checks that no kernel declares fewer registers than the code it calls needs.

LLVM counts the registers of each function that it generates together with the kernel. So only a
call from one object file into another can go wrong, and relocations show those calls.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ..._formats import elf
from ..._formats.code_object import CodeObject
from ..findings import Finding, some
from ..mangling import readable
from ..requests import Target
from .inputs import Input, read_input
from .object_file import ObjectFile

_KINDS = {"VGPRs": "v", "AGPRs": "a", "SGPRs": "s"}
_SMALLEST_VGPR_BLOCK = 4


class _Symbol(NamedTuple):
    file: ObjectFile
    name: str

    @property
    def is_function(self) -> bool:
        return self.name in self.file.functions


class _Graph:
    """What refers to what, as the linker resolved it."""

    def __init__(self, files: list[ObjectFile]) -> None:
        self.exported: dict[str, _Symbol] = {}
        for wants_weak in (False, True):
            for file in files:
                for name, binding in file.bindings.items():
                    if binding != elf.STB_LOCAL and (binding == elf.STB_WEAK) == wants_weak:
                        self.exported.setdefault(name, _Symbol(file, name))
        self.referrers: dict[_Symbol, list[_Symbol]] = {}
        for file in files:
            for name, others in file.references.items():
                for other in sorted(others):
                    is_local = file.bindings.get(other) == elf.STB_LOCAL
                    if found := _Symbol(file, other) if is_local else self.exported.get(other):
                        self.referrers.setdefault(found, []).append(_Symbol(file, name))

    def first_reached(self, functions: Iterable[_Symbol]) -> dict[_Symbol, _Symbol]:
        """For each symbol, the first of `functions` that it refers to, however indirectly."""
        reached: dict[_Symbol, _Symbol] = {}
        for function in functions:
            pending = [function]
            while pending:
                symbol = pending.pop()
                if symbol not in reached:
                    reached[symbol] = function
                    pending += self.referrers.get(symbol, ())
        return reached


def _declared(target: Target, metadata: dict[str, Any], blocks: int) -> dict[str, int]:
    def rounded(key: str, granule: int) -> int:
        count: int = metadata.get(key, 0)
        return max(1, -(-count // granule)) * granule

    # An assembly kernel's metadata may say less than its descriptor, which the hardware obeys.
    vgprs = max(rounded(".vgpr_count", _SMALLEST_VGPR_BLOCK), blocks * _SMALLEST_VGPR_BLOCK)
    agprs = vgprs
    if target.has_unified_registers:
        count = metadata.get(".agpr_count", 0)
        agprs = rounded(".agpr_count", _SMALLEST_VGPR_BLOCK) if count else 0
        vgprs -= agprs
    sgprs = rounded(".sgpr_count", target.sgpr_granule)
    return {"VGPRs": vgprs, "AGPRs": agprs, "SGPRs": sgprs}


def _callees(
    graph: _Graph, functions: list[_Symbol], callers: list[_Symbol], holders: list[_Symbol]
) -> dict[_Symbol, _Symbol]:
    """For each caller, the first of `functions` that it may call."""
    reached = graph.first_reached(functions)
    held = {reached[holder] for holder in holders if holder in reached}
    by_pointer = next((function for function in functions if function in held), None)
    found = {caller: reached.get(caller) for caller in callers}
    if by_pointer:
        # A kernel that calls out, but names no function elsewhere, got its pointer from memory.
        for caller in callers:
            if not found[caller] and caller.file.is_from_lto:
                found[caller] = by_pointer
    return {caller: function for caller, function in found.items() if function}


def _fix(home: ObjectFile, callee: _Symbol, reserve: str) -> str:
    if callee.file.is_from_lto:
        if not home.is_from_lto:
            return f"Give {home.source} as source or bitcode, so that both are generated together"
        return "Remove the option that splits code generation, such as ThinLTO or --lto-partitions"
    return f"Give {callee.file.source} as {reserve}"


def _faults(
    graph: _Graph, home: ObjectFile, kernels: dict[_Symbol, dict[str, int]], holders: list[_Symbol]
) -> Iterator[tuple[_Symbol, str]]:
    """Each kernel of one file that has a fault, and the rest of the message."""
    elsewhere = [s for s in graph.referrers if s.is_function and s.file is not home]
    needs = {function: function.file.needs.get(function.name, {}) for function in elsewhere}
    unknown = [function for function in elsewhere if not needs[function]]
    for kernel, callee in _callees(graph, unknown, list(kernels), holders).items():
        fix = _fix(
            home, callee, "source, assembly or bitcode, so that its registers can be counted"
        )
        text = f"calls {readable(callee.name)}, which was generated apart from it, so it may "
        yield kernel, f"{text}declare too few registers. {fix}"

    for kind, letter in _KINDS.items():
        counts = {function: needs[function].get(kind, 0) for function in elsewhere}
        hungriest = sorted(counts, key=counts.__getitem__, reverse=True)
        for kernel, callee in _callees(graph, hungriest, list(kernels), holders).items():
            has, count = kernels[kernel][kind], counts[callee]
            if count > has:
                clobber = f'__asm__("" ::: "{letter}{count - 1}")'
                fix = _fix(
                    home, callee, f"source or bitcode, or reserve them in the kernel: {clobber}"
                )
                text = f"declares {has} {kind}, and calls {readable(callee.name)}, which needs"
                yield kernel, f"{text} {count}. {fix}"


def check(
    target: Target, built: CodeObject, inputs: list[Input], generated: str
) -> Iterator[Finding]:
    """`generated` is the folder of the object files that LTO wrote."""
    names = sorted(os.listdir(generated)) if os.path.isdir(generated) else []
    paths = [os.path.join(generated, name) for name in names if name.startswith("lto.o")]
    read = [(linked, False) for linked in inputs if linked.machine_code]
    if len(read) + len(paths) < 2:
        return
    read += [(read_input(path), True) for path in paths if os.path.getsize(path)]
    files = [ObjectFile(f, f.machine_code, lto, target.id) for f, lto in read if f.machine_code]
    crossings = _Graph(files).referrers.items()
    called = {to.file for to, users in crossings if any(u.file is not to.file for u in users)}
    if not called:
        return
    for file in called:
        file.count_registers()

    graph = _Graph(files)
    callers: dict[ObjectFile, dict[_Symbol, dict[str, int]]] = {}
    # These hold a function's address without calling it: variables, and kernels that call nothing.
    holders = [symbol for symbol in graph.exported.values() if not symbol.is_function]
    for name, descriptor in built.descriptors().items():
        kernel, metadata = graph.exported.get(name), built.kernels.get(name, {})
        if kernel and kernel.file.is_from_lto and not metadata.get(".uses_dynamic_stack", True):
            holders.append(kernel)
        elif kernel:
            blocks = built.descriptor(descriptor).vgpr_blocks
            callers.setdefault(kernel.file, {})[kernel] = _declared(target, metadata, blocks)
    # One kernel launching another is no call: the other declares its own registers.
    for name in built.kernels:
        for symbol in filter(None, map(graph.exported.get, (name, f"{name}.kd"))):
            graph.referrers.pop(symbol, None)

    affected: dict[str, list[str]] = {}
    for home, kernels in callers.items():
        for kernel, text in _faults(graph, home, kernels, holders):
            affected.setdefault(text, []).append(kernel.name)
    for text, names in affected.items():
        yield Finding(target.id, f"the kernel {some(names)} {text}")
