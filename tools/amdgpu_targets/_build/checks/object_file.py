"""The functions of an object file: what each refers to, and which registers it needs."""

from __future__ import annotations

import os
import re
from bisect import bisect_right

from ..._formats import elf
from ..._formats.code_object import CodeObject
from ..._formats.region import Region
from ..clang import run_clang
from .inputs import Input

_ASSEMBLER_COUNTERS = {"VGPRs": ".amdgcn.next_free_vgpr", "SGPRs": ".amdgcn.next_free_sgpr"}
_SHF_EXECINSTR = 4
_BEFORE_ANY = "amdgpu.before"


def _split_assembly(text: str, functions: set[str]) -> tuple[dict[str, list[str]], dict[str, str]]:
    """The lines of each function, and the function that holds each label."""
    bodies: dict[str, list[str]] = {_BEFORE_ANY: []}
    holders, current = {}, _BEFORE_ANY
    for line in text.splitlines():
        if label := re.match(r'\s*"?([\w.$]+)"?:', line):
            current = label[1] if label[1] in functions else current
            holders[label[1]] = current
        bodies.setdefault(current, []).append(line)
    return bodies, holders


class ObjectFile:
    def __init__(self, linked: Input, code: CodeObject, is_from_lto: bool, target_id: str) -> None:
        self.source, self.is_from_lto = linked.source, is_from_lto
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
        self.needs: dict[str, dict[str, int]] = {}
        """How many of each kind of register a function uses itself, where that is known."""
        self._unit, self._target_id = linked.unit, target_id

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

    def count_registers(self) -> None:
        """Fills `needs`, which no object file states, from the assembler's own counters."""
        unit = self._unit
        if not unit or not unit.language.startswith("assembler"):
            return
        with open(unit.source, "rb") as file:
            text = file.read()
        if unit.language == "assembler-with-cpp":
            text = run_clang(unit.command(self._target_id, "-E", "-P")).stdout
        bodies, holders = _split_assembly(os.fsdecode(text), self.functions)

        lines, agprs = [], {}
        for name, body in bodies.items():
            lines += body
            for kind, counter in _ASSEMBLER_COUNTERS.items():
                lines += [f'.set "{name}.counted{kind}", {counter}', f".set {counter}, 0"]
            code = re.sub(r"(;|//).*", "", "\n".join(body))
            # The assembler has no counter for AGPRs, and a jump within the file has no relocation.
            used = re.findall(r"(?<![\w.$\\])a(?:\[(?:\d+:)?)?(\d+)\b(?!:)", code)
            agprs[name] = max((int(n) + 1 for n in used if f"a{n}" not in holders), default=0)
            words = re.findall(r"[\w.$]+", re.sub(r"(?m)^\s*\.\w+\s.*", "", code))
            self.references.setdefault(name, set()).update(filter(None, map(holders.get, words)))
        command = unit.command(self._target_id, "-c", "-o", "-", source="-")
        done = run_clang(command, os.fsencode("\n".join([*lines, ""])))
        if done.returncode:
            return
        counted = {s.name: s.value for s in CodeObject(Region.of(done.stdout)).symbols()}
        for name in bodies:
            found = {kind: counted.get(f"{name}.counted{kind}", 0) for kind in _ASSEMBLER_COUNTERS}
            self.needs[name] = found | {"AGPRs": agprs[name]}
        self.functions.add(_BEFORE_ANY)
        self.bindings[_BEFORE_ANY] = elf.STB_LOCAL
        # A function that a macro defines has no line of its own, so it may need what any does.
        most = {kind: max(n[kind] for n in self.needs.values()) for kind in self.needs[_BEFORE_ANY]}
        self.needs |= dict.fromkeys(self.functions - bodies.keys(), most)
