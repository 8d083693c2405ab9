"""Splits LLVM IR text into definitions that can be compared between two compiles."""

from __future__ import annotations

import hashlib
import re

_NAME = r'@("[^"]+"|[\w.$-]+)'
_FUNCTION = re.compile(rf"^define [^@\n]*{_NAME}.*?^}}", re.MULTILINE | re.DOTALL)
_VARIABLE = re.compile(rf"^{_NAME} = .*", re.MULTILINE)
# Attributes, metadata, types and private constants, whose names depend on what else the module has.
_INCIDENTAL = re.compile(
    r'^(?:attributes )?([#!]\d+|%(?:"[^"]+"|[\w.$-]+)|@(?:"[^"]+"|[\w.$-]+)(?= = private )) = (.*)',
    re.MULTILINE,
)
_REFERENCE = re.compile(r'(?<![\w\\])(?:[#!]\d+\b|[%@](?:"[^"\n]+"|[\w.$-]+))')
_ASSEMBLY = re.compile(r"^module asm\b.*(?:\n[ \t]+\".*)*", re.MULTILINE)
_ON_DEMAND = re.compile(
    r"[^\n(]*? (?:internal|private|linkonce|linkonce_odr|available_externally) "
)
# These are offsets in the text that clang read, which any -D option moves.
_SOURCE_LOCATION = re.compile(r", !srcloc !\d+")
_TARGET = re.compile(r' "target-(?:cpu|features)"="[^"]*"')
_PARAMETERS = re.compile(r"\(.*\)")
_DOES_NOTHING = re.compile(r"\{\s*(?:[\w.]+:\s*)?(?:ret void|unreachable)\s*\}\Z")


class Module:
    def __init__(self, text: str) -> None:
        text = _TARGET.sub("", _SOURCE_LOCATION.sub("", text))
        self.triple = text.partition('target triple = "')[2].partition('"')[0]
        self._incidental: dict[str, str] = dict(_INCIDENTAL.findall(text))
        self._assembly = "\n".join(_ASSEMBLY.findall(text))
        self._digests: dict[str, str] = {}
        self.functions = {found[1].strip('"'): found[0] for found in _FUNCTION.finditer(text)}
        self.variables = {found[1].strip('"'): found[0] for found in _VARIABLE.finditer(text)}
        self.kernels = {
            name
            for name, body in self.functions.items()
            if " amdgpu_kernel " in body.partition("@")[0]
        }

    def _digest(self, reference: re.Match[str]) -> str:
        name = reference[0]
        if name not in self._incidental:
            return name
        if name not in self._digests:
            self._digests[name] = "itself"  # a loop's metadata refers to itself
            content = _REFERENCE.sub(self._digest, self._incidental[name])
            self._digests[name] = hashlib.sha256(content.encode()).hexdigest()[:16]
        return self._digests[name]

    def definitions(self) -> dict[str, str]:
        """Each text, with attributes, metadata, types and private constants named by content."""
        found = {
            name: _REFERENCE.sub(self._digest, text)
            for name, text in (self.variables | self.functions).items()
            if f"@{name}" not in self._incidental and f'@"{name}"' not in self._incidental
        }
        return found | ({"its top-level assembly": self._assembly} if self._assembly else {})

    def is_on_demand(self, name: str) -> bool:
        """Whether a definition is there only because another one refers to it."""
        text = self.functions.get(name) or self.variables.get(name, "")
        return name not in self.kernels and bool(_ON_DEMAND.match(text))

    def parameters(self) -> dict[str, str]:
        """Those of each kernel, with types named by content."""
        found = {name: _PARAMETERS.search(self.functions[name]) for name in self.kernels}
        return {name: _REFERENCE.sub(self._digest, each[0]) for name, each in found.items() if each}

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
