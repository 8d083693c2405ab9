"""Finds the GPUs for which a source is the same program as for one that has compiled it.

The candidates have the same features, so only their names can tell them apart. If no file mentions
one, that settles it. Otherwise each is preprocessed.
"""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterable

from ..clang import name_macro, run_clang
from .plain_steps import Steps

# These ask for the GPU after preprocessing, so equal text would not be an equal program.
_ASKS_LATER = (b"amdgcn_processor", b"amdgcn_target_id", b"amdgcn_is_invocable", b"__oclc_ISA")
_NAME_MACRO = re.compile(rb"\n#define __(?:gfx\w+|amdgcn_processor|amdgcn_target_id)__ .*")
_BUILT_IN_MARKER = re.compile(rb'\n# \d+ "<built-in>.*')
_END_OF_BUILT_INS = b'\n# 1 "<command line>"'


def read_all(paths: Iterable[str]) -> bytes:
    parts = []
    for path in set(paths):
        with open(path, "rb") as file:
            parts.append(file.read())
    return b"\n".join(parts)


def _has_part_of_a_macro(text: bytes, group: list[Steps]) -> bool:
    """The start of a name may be pasted into the whole."""
    parts = {part.decode() for part in re.findall(rb"__gfx\w*", text)}
    return any(name_macro(steps.processor).startswith(part) for steps in group for part in parts)


def _may_name(text: bytes, group: list[Steps]) -> bool:
    numbers = {"", *(steps.processor.removeprefix("gfx") for steps in group)}
    found = {number.decode() for number in re.findall(rb"gfx([0-9a-z]*)", text)}
    asks_later = any(word in text for word in _ASKS_LATER)
    return asks_later or not numbers.isdisjoint(found) or _has_part_of_a_macro(text, group)


def _digest(steps: Steps, group: list[Steps], source: str) -> bytes | None:
    """Stands for the program and its warnings, or is None if it may depend on more."""
    # Clang leaves the macros of most pragmas unexpanded, so the definitions count too.
    done = run_clang([*steps.compiler, "-E", "-dD", "-x", "hip", source])
    built_in, found, rest = done.stdout.partition(_END_OF_BUILT_INS)
    is_named = _has_part_of_a_macro(rest, group) or any(w in rest for w in (*_ASKS_LATER, b"arch="))
    if done.returncode or not found or is_named:
        return None
    folder = re.escape(os.fsencode(steps.member.bin_dir))
    # A generated header's text counts, and its folder does not.
    rest = re.sub(rb'(\n# \d+ "(?:\./)?)' + folder, rb"\1", rest)
    built_in = _NAME_MACRO.sub(b"", _BUILT_IN_MARKER.sub(b"", built_in)).partition(b"\n")[2]
    warnings = re.sub(folder + rb"|compiling for \S+", b"", done.stderr)
    return hashlib.sha256(built_in + rest + warnings).digest()


class Comparison:
    """Compares the GPUs of one group, and preprocesses each at most once."""

    def __init__(self, group: list[Steps]) -> None:
        self._group = group
        self._digests: dict[str, bytes | None] = {}

    def _digest(self, steps: Steps) -> bytes | None:
        if steps.member.id not in self._digests:
            self._digests[steps.member.id] = _digest(steps, self._group, steps.member.source)
        return self._digests[steps.member.id]

    def same_as(self, leader: Steps, others: list[Steps], read: bytes) -> list[Steps]:
        """Picks from `others`. `read` is the text of each file that the leader's front end read."""
        if not others:
            return []
        read += os.fsencode(" ".join(leader.values_of({"-D", "-U"})))
        is_generated = any(steps.member.has_generated_inputs for steps in (leader, *others))
        if not is_generated and not _may_name(read, self._group):
            return others
        digest = self._digest(leader)
        return [steps for steps in others if digest and self._digest(steps) == digest]
