"""Splits LLVM IR text into definitions that can be compared between two compiles."""

from __future__ import annotations

import hashlib
import re

_NAME = r'@("[^"]+"|[\w.$-]+)'
_FUNCTION = re.compile(rf"^define [^@\n]*{_NAME}.*?^}}", re.MULTILINE | re.DOTALL)
_VARIABLE = re.compile(rf"^{_NAME} = .*", re.MULTILINE)
_NUMBERED = re.compile(r"^(?:attributes )?([#!]\d+) = (.*)", re.MULTILINE)
_REFERENCE = re.compile(r"(?<![\w\\])[#!]\d+\b")
# These are offsets in the text that clang read, which any -D option moves.
_SOURCE_LOCATION = re.compile(r", !srcloc !\d+")
_DOES_NOTHING = re.compile(r"\{\s*(?:[\w.]+:\s*)?(?:ret void|unreachable)\s*\}\Z")


class Module:
    def __init__(self, text: str) -> None:
        text = _SOURCE_LOCATION.sub("", text)
        self._numbered: dict[str, str] = dict(_NUMBERED.findall(text))
        self._digests: dict[str, str] = {}
        self.functions = {found[1].strip('"'): found[0] for found in _FUNCTION.finditer(text)}
        self.variables = {found[1].strip('"'): found[0] for found in _VARIABLE.finditer(text)}
        self.kernels = {
            name
            for name, body in self.functions.items()
            if " amdgpu_kernel " in body.partition("@")[0]
        }

    def _digest(self, reference: re.Match[str]) -> str:
        number = reference[0]
        if number not in self._digests:
            self._digests[number] = "itself"  # a loop's metadata refers to itself
            content = _REFERENCE.sub(self._digest, self._numbered.get(number, number))
            self._digests[number] = hashlib.sha256(content.encode()).hexdigest()[:16]
        return self._digests[number]

    def definitions(self) -> dict[str, str]:
        """Each text, with attributes and metadata named by their content, not their number."""
        everything = self.variables | self.functions
        return {name: _REFERENCE.sub(self._digest, text) for name, text in everything.items()}

    def users(self, names: set[str]) -> set[str]:
        """These definitions, and all that refer to them, however indirectly."""
        referrers: dict[str, list[str]] = {}
        for name, text in (self.variables | self.functions).items():
            for used in set(re.findall(_NAME, text)):
                referrers.setdefault(used.strip('"'), []).append(name)
        found, pending = set(names), list(names)
        while pending:
            new = set(referrers.get(pending.pop(), ())) - found
            found |= new
            pending += new
        return found

    def empty_kernels(self) -> set[str]:
        """Only after optimization does a kernel that does nothing look empty."""
        return {name for name in self.kernels if _DOES_NOTHING.search(self.functions[name])}
