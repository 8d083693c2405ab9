"""The one test of whether two compiles read the same program. Sharing and the fold check use it.

It asks clang's preprocessor, so it does not matter where a macro came from or how it was spelled.
"""

from __future__ import annotations

import hashlib
import os
import re
import tempfile
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .clang import name_macro, run_clang
from .parallel import side_by_side

NAME_STRINGS = ("__amdgcn_processor__", "__amdgcn_target_id__")

_END_OF_BUILT_INS = b'\n# 1 "<command line>"'
_BUILT_IN_MARKER = re.compile(rb'\n# \d+ "<built-in>.*')
_WORD = re.compile(rb"[\w$]+")
_PRAGMA = re.compile(rb"\n[ \t]*#pragma (.*)")
_DEFINITION = re.compile(rb"\n#(?:define|undef) ([\w$]+)(.*)")
# Clang answers these after preprocessing.
_ASKS_THE_NAME = re.compile(rb'_processor_is\b(?:\s*\(\s*"([\w-]+)"\s*\))?')
_NAMES_A_TARGET = b"arch="
_ASKS_A_FEATURE = b"amdgcn_is_invocable"


class Text(NamedTuple):
    """A source after preprocessing."""

    code: bytes
    """With its macros' definitions, and the command line's."""
    digest: bytes | None
    """Stands for the program and its warnings. None if the text does not settle them."""

    def asks_for(self, processors: Iterable[str]) -> bool:
        """Whether the compiler proper may tell one of these processors from the others."""
        names = {None, *map(str.encode, processors)}
        asked = (found[1] for found in _ASKS_THE_NAME.finditer(self.code))
        return _NAMES_A_TARGET in self.code or not names.isdisjoint(asked)

    def asks_for_a_feature(self) -> bool:
        return _ASKS_A_FEATURE in self.code


def name_macros(target_ids: Iterable[str]) -> list[str]:
    """All by which the preprocessor tells apart targets that have the same features."""
    return [*map(name_macro, target_ids), *NAME_STRINGS]


def _macros_of_pragmas(text: bytes, is_blind: bool) -> list[bytes] | None:
    """Clang expands most pragmas only when it parses, so their macros' definitions count.

    Returns None if one pastes tokens, since that can name any other macro. Also if one has several
    definitions, since no text shows which of them a GPU's `pop_macro` brought back.
    """
    pending = set(_WORD.findall(b" ".join(set(_PRAGMA.findall(text)))))
    definitions: dict[bytes, list[bytes]] = {}
    for name, body in _DEFINITION.findall(text) if pending else ():
        definitions.setdefault(name, []).append(body)
    reached = []
    while pending:
        name = pending.pop()
        bodies = definitions.pop(name, [])
        for body in bodies:
            if b"##" in body or (len(set(bodies)) > 1 and not is_blind):
                return None
            reached.append(name + body)
            pending.update(_WORD.findall(body))
    return sorted(reached)


def preprocess(command: Sequence[str], forbidden: Sequence[str] = ()) -> Text | None:
    """Runs clang's driver or `clang -cc1`, given a command with its source and no action.

    Returns:
        None if that fails, as it does if it meets a `forbidden` identifier in any way.
    """
    start = 2 if command[1] == "-cc1" else 1
    # Through a pipe, clang's small writes would take a tenth of the time.
    with tempfile.NamedTemporaryFile("w") as first, tempfile.TemporaryFile() as file:
        print("#pragma GCC poison", *forbidden, file=first, flush=True)
        # Poisoning a macro is itself a warning.
        action = ["-E", "-dD", "-Wfatal-errors", "-o", "-", *["-w"] * bool(forbidden)]
        whole = [*command[:start], "-imacros", first.name, *command[start:], *action]
        done = run_clang(whole, output=file)
        file.seek(0)
        output = file.read().replace(os.fsencode(first.name), b"")
    _, found, rest = output.partition(_END_OF_BUILT_INS)
    # A macro of the command line is defined before that pragma, which then lets it through.
    if done.returncode or not found or _defines_with(rest, forbidden):
        return None
    code, macros = _BUILT_IN_MARKER.sub(b"", rest), _macros_of_pragmas(output, bool(forbidden))
    if macros is None:
        return Text(code, None)
    warnings = re.findall(rb".*: warning: .*", done.stderr)
    return Text(code, hashlib.sha256(b"\n".join([code, *macros, *warnings])).digest())


def _defines_with(rest: bytes, identifiers: Sequence[str]) -> bool:
    command_line = rest.partition(b'\n# 1 "<built-in>"')[0]
    return not set(map(str.encode, identifiers)).isdisjoint(_WORD.findall(command_line))


def _digest(text: Text | None, processors: list[str]) -> bytes | None:
    """None if the text does not settle the program for all of these processors."""
    return text.digest if text and not text.asks_for(processors) else None


def _spells_its_name(processor: str, text: Text | None, other: Text | None) -> bool:
    name = b'"' + processor.encode()
    return bool(text and other and text.code.count(name) > other.code.count(name))


def equal_programs(commands: dict[str, list[str]]) -> list[list[str]]:
    """Sorts target IDs by their program, given commands that differ only in the processor."""
    ids, each_command = list(commands), list(commands.values())
    processors = [target_id.partition(":")[0] for target_id in ids]
    apart = [[target_id] for target_id in ids]
    if len(ids) == 1:
        return apart

    # If the preprocessor never meets a name, one run stands for all.
    if blind := preprocess(each_command[0], name_macros(ids)):
        return [ids] if _digest(blind, processors) else apart

    # If the first has its own name as a string, so has each, and further runs would find no match.
    texts = side_by_side(preprocess, each_command[:2])
    if _spells_its_name(processors[0], *texts):
        return apart
    texts += side_by_side(preprocess, each_command[2:])
    programs: dict[bytes | str, list[str]] = {}
    for target_id, text in zip(ids, texts):
        programs.setdefault(_digest(text, processors) or target_id, []).append(target_id)
    return list(programs.values())
