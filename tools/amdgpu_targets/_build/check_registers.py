"""Checks that no kernel declares fewer registers than the code it calls needs.

LLVM counts the registers of each function that it generates together with the kernel. So only a
call from one object file into another can go wrong, and relocations show those calls.
"""

from __future__ import annotations

import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

from .._formats import elf
from .._formats.code_object import CodeObject
from .._formats.region import Region
from .findings import Finding, readable
from .inputs import Input, read_input
from .units import Unit, run_clang

# LLVM 20 and later state a function's needs in symbols with these endings.
_COUNTERS = {"VGPRs": ".num_vgpr", "SGPRs": ".numbered_sgpr"}
_ASSEMBLER_COUNTERS = {"VGPRs": ".amdgcn.next_free_vgpr", "SGPRs": ".amdgcn.next_free_sgpr"}
_SHF_EXECINSTR = 4


def _counts(code: CodeObject) -> dict[str, int]:
    return {s.name: s.value for s in code.symbols() if s.section == elf.SHN_ABS}


def _assembled_counts(unit: Unit, target_id: str, functions: set[str]) -> dict[str, int]:
    """Assembles the source again, with the assembler's own counters read after each function."""
    with open(unit.source, "rb") as file:
        text = file.read()
    if unit.language == "assembler-with-cpp":
        text = run_clang(unit.command(target_id, "-E", "-P")).stdout

    def record(name: str) -> list[str]:
        lines = [f'.set "{name}{_COUNTERS[k]}", {c}' for k, c in _ASSEMBLER_COUNTERS.items()]
        return lines + [f".set {counter}, 0" for counter in _ASSEMBLER_COUNTERS.values()]

    lines, current = [], ".Lbefore"
    for line in os.fsdecode(text).splitlines():
        label = re.match(r'\s*"?([\w.$]+)"?:', line)
        if label and label[1] in functions:
            lines += record(current)
            current = label[1]
        lines.append(line)
    command = unit.command(target_id, "-c", "-o", "-", source="-")
    done = run_clang(command, os.fsencode("\n".join([*lines, *record(current), ""])))
    return {} if done.returncode else _counts(CodeObject(Region.of(done.stdout)))


class _Object:
    """An object file, and what each of its functions and variables refers to."""

    def __init__(self, linked: Input, code: CodeObject, is_from_lto: bool) -> None:
        self.linked, self.is_from_lto = linked, is_from_lto
        symbols = code.symbols()
        defined = [
            s
            for s in symbols
            if 0 < s.section < len(code.sections) and s.name and s.type != elf.STT_SECTION
        ]
        self.bindings = {s.name: s.binding for s in defined}
        self.functions = {
            s.name
            for s in defined
            if code.sections[s.section].flags & _SHF_EXECINSTR
            and (s.type == elf.STT_FUNC or s.binding != elf.STB_LOCAL)
        }
        self.counts = _counts(code)

        starts: dict[int, list[tuple[int, str]]] = {}
        for s in sorted(defined, key=lambda s: s.value):
            if s.name in self.functions or s.type == elf.STT_OBJECT:
                starts.setdefault(s.section, []).append((s.value, s.name))
        self.references: dict[str, set[str]] = {}
        for section, offset, index in code.relocations():
            before = bisect_right(starts.get(section, []), (offset + 1, ""))
            to = symbols[index]
            # A reference to a local symbol names only its section.
            names = [n for _, n in starts.get(to.section, [])] if not to.name else [to.name]
            if before:
                self.references.setdefault(starts[section][before - 1][1], set()).update(names)

    def needs(self, function: str, target_id: str) -> dict[str, int]:
        if self.linked.unit and function + _COUNTERS["VGPRs"] not in self.counts:
            self.counts = _assembled_counts(self.linked.unit, target_id, self.functions)
        found = {kind: self.counts.get(function + end) for kind, end in _COUNTERS.items()}
        return {kind: count for kind, count in found.items() if count is not None}


def _called_elsewhere(
    kernel: str, home: _Object, owners: dict[str, _Object]
) -> Iterator[tuple[str, _Object]]:
    seen, pending = {(kernel, home)}, [(kernel, home)]
    while pending:
        name, owner = pending.pop()
        if owner is not home and name in owner.functions:
            yield name, owner
        for other in sorted(owner.references.get(name, ())):
            is_local = owner.bindings.get(other) == elf.STB_LOCAL
            found = owner if is_local else owners.get(other)
            if found and (other, found) not in seen:
                seen.add((other, found))
                pending.append((other, found))


def _judge(
    target: dict[str, Any], kernel: str, metadata: dict[str, Any], callee: str, owner: _Object
) -> Iterator[Finding]:
    granule = target["sgpr_granule"]
    sgprs = max(1, -(-metadata.get(".sgpr_count", 0) // granule)) * granule
    declared = {"VGPRs": metadata.get(".vgpr_count", 0), "SGPRs": sgprs}
    needs = owner.needs(callee, target["id"])
    start, called = f"the kernel {readable(kernel)}", readable(callee)
    fix = (
        "Remove the option that splits code generation, such as ThinLTO or --lto-partitions"
        if owner.is_from_lto
        else f"Give {owner.linked.source} as source or bitcode, or reserve the registers with an "
        'asm("" ::: "v...") in the kernel'
    )
    if not needs:
        text = f"{start} calls {called}, which was generated apart from it, so it may declare too "
        yield Finding(target["id"], f"{text}few registers. {fix}", owner.is_from_lto)
    for kind, count in needs.items():
        if count > declared[kind]:
            text = f"{start} declares {declared[kind]} {kind}, and calls {called}, which needs"
            yield Finding(target["id"], f"{text} {count}. {fix}")


def check(
    target: dict[str, Any], built: CodeObject, inputs: list[Input], generated: str
) -> Iterator[Finding]:
    """`generated` is the folder of the object files that LTO wrote."""
    files = [(linked, False) for linked in inputs if linked.machine_code]
    names = sorted(os.listdir(generated)) if os.path.isdir(generated) else []
    paths = [os.path.join(generated, name) for name in names if name.startswith("lto.o")]
    if len(files) + len(paths) < 2:
        return
    files += [(read_input(path), True) for path in paths if os.path.getsize(path)]
    objects = [_Object(file, file.machine_code, lto) for file, lto in files if file.machine_code]

    owners: dict[str, _Object] = {}
    for wants_weak in (False, True):
        for each in objects:
            for name, binding in each.bindings.items():
                if binding != elf.STB_LOCAL and (binding == elf.STB_WEAK) == wants_weak:
                    owners.setdefault(name, each)
    for kernel, metadata in built.kernels.items():
        if kernel in owners:
            for callee, owner in _called_elsewhere(kernel, owners[kernel], owners):
                yield from _judge(target, kernel, metadata, callee, owner)
