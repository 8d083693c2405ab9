"""Rewrites the few constructs that clang would read otherwise than nvcc. No line moves."""

from __future__ import annotations

import hashlib
import json
import re

from .tokens import Token

_OPENERS = {")": "(", "}": "{"}
_ASM = ("asm", "__asm", "__asm__")
_ASM_QUALIFIERS = ("volatile", "__volatile", "__volatile__")
# A statement such as `@p ld.global.f32 ...`. The host's and AMD's mnemonics have no dot.
_PTX = re.compile(r"(^|[;{(\n])\s*(@!?\S+\s+)?([a-z]\w+\.[a-z%]|\.reg\b|(brkpt|exit|trap)\s*;)")
_NO_PTX = (
    "inline PTX cannot run on an AMD GPU. Write this statement in C++, "
    "or put an alternative under `#ifdef __HIP__`"
)
# The first signs of those that HIP defines for vectors.
_OPERATORS = {*"+-*/%&|^~!="}
_VECTOR = re.compile(r"(u?(char|short|int|long|longlong)|float|double)[1-4]")


def _text(code: list[Token], index: int) -> str:
    return code[index].text if 0 <= index < len(code) else ""


def _closers(code: list[Token]) -> dict[int, int]:
    """From the index of each ( and { to that of its partner."""
    found = {}
    waiting: dict[str, list[int]] = {"(": [], "{": []}
    for index, token in enumerate(code):
        if token.text in waiting:
            waiting[token.text].append(index)
        elif token.text in _OPENERS and waiting[_OPENERS[token.text]]:
            found[waiting[_OPENERS[token.text]].pop()] = index
    return found


def _join_launch_brackets(code: list[Token]) -> None:
    """nvcc takes `kernel << <1, 2 >> > ()`, which is how Visual Studio formats a launch."""
    is_open = False
    for index, token in enumerate(code):
        pair = token.text + _text(code, index + 1)
        opens = pair == "<<<" and _text(code, index - 1) != "operator"
        closes = is_open and pair == ">>>" and _text(code, index + 2) == "("
        if (opens or closes) and token.text != pair:
            token.new, code[index + 1].new = pair, ""
        is_open = opens or token.text == "<<<" or (is_open and not closes and token.text != ";")


def _refuse_ptx(code: list[Token], index: int, closers: dict[int, int], path: str) -> None:
    """The assembler would not name the line, and a function that nothing calls does no harm."""
    start = index + 1 + (_text(code, index + 1) in _ASM_QUALIFIERS)
    inside = code[start : closers.get(start, start)]
    template = "".join(token.text[1:-1] for token in inside if token.kind == "string")
    if _PTX.search(template.replace("\\n", "\n").replace("\\t", " ")):
        message = json.dumps(f"{path}:{code[index].line}: {_NO_PTX}", ensure_ascii=False)
        name = "ptx_" + hashlib.sha256(message.encode()).hexdigest()[:8]
        for token in code[index:start]:
            token.new = ""
        code[index].new = f"AMDGPU_CUDA_REFUSE({name}, {message})"


def _prefer_own_operator(code: list[Token], index: int, closers: dict[int, int]) -> None:
    """CUDA's vectors have no operators, so programs define them. HIP's would be ambiguous."""
    start = next((at for at in range(index + 2, index + 4) if _text(code, at) == "("), index)
    parameters = {token.text for token in code[start + 1 : closers.get(start, start)]}
    is_declared = _text(code, index - 1) not in (".", "->", "::", "return", "=", "(")
    # One with a single parameter is a member, or meets only templates of HIP's.
    is_binary = "," in parameters and _text(code, index + 1) in _OPERATORS
    if is_declared and is_binary and any(map(_VECTOR.fullmatch, parameters)):
        code[index].new = "AMDGPU_CUDA_PREFERRED operator"


def _fill_vector(code: list[Token], index: int, closers: dict[int, int]) -> None:
    """`float4 v{1}` sets only x in CUDA, and every member in HIP."""
    start = index + 1
    start += start < len(code) and code[start].kind == "name"
    start += _text(code, start) == "="
    if _text(code, start) != "{" or start not in closers or _text(code, start + 1) in ("}", "."):
        return
    at = start + 1
    while at < closers[start]:
        if code[at].text in (",", ";", "{", "#"):
            return
        at = closers.get(at, at) + 1
    code[start].new = f"{{AMDGPU_CUDA_FIRST_OF({code[index].text}, "
    code[closers[start]].new = ")}"


def rewrite(code: list[Token], path: str) -> None:
    _join_launch_brackets(code)
    closers = _closers(code)
    for index, token in enumerate(code):
        if token.text in _ASM:
            _refuse_ptx(code, index, closers, path)
        elif token.text == "operator":
            _prefer_own_operator(code, index, closers)
        elif _VECTOR.fullmatch(token.text) and _text(code, index - 1) not in ("struct", ":"):
            _fill_vector(code, index, closers)
