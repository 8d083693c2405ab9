"""Splits C++ text, so that only its code is converted, and never a string or a comment."""

from __future__ import annotations

import re
from collections.abc import Iterator

_HEADER = r"""(?:<[^<>\n]*>|"[^"\n]*")"""
_TOKEN = re.compile(
    rf"""
    (?P<newline>\n)
    |(?P<message>^[ \t]*\#[ \t]*(?:error|warning)\b(?:\\\r?\n|(?!/\*)[^\n])*)
    |(?P<space>[^\S\n]+|\\\r?\n|//(?:\\\r?\n|[^\n])*|/\*.*?(?:\*/|\Z))
    |(?P<include>\#[ \t]*include[ \t]*{_HEADER})
    |(?P<has_include>__has_include[ \t]*\([ \t]*{_HEADER}[ \t]*\))
    |(?P<string>(?:u8|[uUL])?
        (?:R"(?P<mark>[^\s()\\]{{0,16}})\(.*?(?:\)(?P=mark)"|\Z)
        |"(?:\\\r?.|[^"\\\n])*"
        |'(?:\\\r?.|[^'\\\n])*'))
    |(?P<number>\.?\d(?:[eEpP][+-]|'\w|[\w.])*)
    |(?P<name>[\w$]+)
    |(?P<sign>::|->|<<<?|>>>?|.)
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


class Token:
    """A piece of the original. The steps of the conversion write `new`."""

    __slots__ = ("kind", "line", "new", "text")

    def __init__(self, kind: str, text: str, line: int) -> None:
        self.kind, self.text, self.new, self.line = kind, text, text, line


def split(text: str) -> list[Token]:
    tokens, line = [], 1
    for match in _TOKEN.finditer(text):
        tokens.append(Token(str(match.lastgroup), match[0], line))
        line += match[0].count("\n")
    return tokens


def code_of(tokens: list[Token]) -> list[Token]:
    """Without spaces and comments."""
    return [token for token in tokens if token.kind not in ("space", "newline")]


def lines_of(tokens: list[Token]) -> Iterator[list[Token]]:
    """Each line as the preprocessor sees it. The tokens must end with a newline."""
    start = 0
    for index, token in enumerate(tokens):
        if token.kind == "newline":
            yield tokens[start : index + 1]
            start = index + 1
