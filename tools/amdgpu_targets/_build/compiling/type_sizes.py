"""The sizes of LLVM's types on a 64-bit host, where each scalar is aligned to its size."""

from __future__ import annotations

import re

_SCALARS = {"ptr": 8, "half": 2, "bfloat": 2, "float": 4, "double": 8, "x86_fp80": 16, "fp128": 16}
_SCALARS |= {f"i{8 * size}": size for size in (1, 2, 4, 8, 16)}
_NAME = r'%(?:"[^"]+"|[\w.$-]+)'
_TOKEN = re.compile(rf"{_NAME}|<\{{|\}}>|\w+|[^\s,]")


def _rounded(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


class Types:
    def __init__(self, module: str) -> None:
        self._texts: dict[str, str] = dict(re.findall(rf"\n({_NAME}) = type (.*)", module))
        self._layouts: dict[str, tuple[int, int]] = {}

    def size_of(self, text: str) -> int | None:
        """None for an unusual type, such as that of `_BitInt(24)`."""
        try:
            return self._of_text(text)[0]
        except KeyError:
            return None

    def _of_text(self, text: str) -> tuple[int, int]:
        if text not in self._layouts:
            self._layouts[text] = self._take(_TOKEN.findall(text)[::-1])
        return self._layouts[text]

    def _take(self, tokens: list[str]) -> tuple[int, int]:
        """The size and the alignment of the type at the end of `tokens`, which it removes."""
        first = tokens.pop()
        if first.startswith("%"):
            return self._of_text(self._texts[first])
        if first in ("[", "<"):
            count, _ = int(tokens.pop()), tokens.pop()
            size, alignment = self._take(tokens)
            tokens.pop()
            if first == "[":
                return count * size, alignment
            vector = 1 << (count * size - 1).bit_length()
            return vector, vector
        if first not in ("{", "<{"):
            return _SCALARS[first], _SCALARS[first]
        end, widest = 0, 1
        while not tokens[-1].startswith("}"):
            size, alignment = self._take(tokens)
            alignment = alignment if first == "{" else 1
            end, widest = _rounded(end, alignment) + size, max(widest, alignment)
        tokens.pop()
        return _rounded(end, widest), widest
