"""Converts one file. Its lines keep their numbers, and its strings and comments their text."""

from __future__ import annotations

import sys
from pathlib import Path

from ..requests import Convert
from . import headers, includes, names, syntax, versions
from .layer import Layer, line_mark
from .tokens import Token, code_of, lines_of, split

# Code with one of these needs the layer, even if no name in it changes.
_NEEDS_LAYER = {"__device__", "__global__", "__host__"}
_ENDS_A_BRANCH = (["#", "elif"], ["#", "else"], ["#", "endif"], ["#", "elifdef"], ["#", "elifndef"])

# nvcc accepts what these refuse. If HIP's header came first, the layer could not take [[nodiscard]]
# from hipError_t.
_LENIENT = """\
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Walign-mismatch"
#pragma clang diagnostic ignored "-Wc++11-narrowing"
#pragma clang diagnostic ignored "-Wgcc-compat"
#pragma clang diagnostic ignored "-Wregister"
#pragma clang diagnostic ignored "-Wreserved-user-defined-literal"
#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"
#ifdef AMDGPU_CUDA_AFTER_HIP
#pragma clang diagnostic ignored "-Wunused-value"
#endif
"""
_STRICT_AGAIN = "#ifdef __HIP__\n#pragma clang diagnostic pop\n#endif\n"


def _unset_macros(request: Convert, code: list[Token]) -> list[str]:
    errors = {}
    for token in code:
        if token.kind == "name" and token.text not in request.names:
            advice = versions.advice(token, request.cuda_arch, request.cuda_version)
            if advice:
                where = f"{request.source}:{token.line}"
                errors[f"{where}: error: {token.text} has no value in HIP. {advice}."] = True
    return list(errors)


def _body(request: Convert, tokens: list[Token], layer: Layer) -> str:
    pieces = [line_mark(1, request.source)]
    for line in lines_of(tokens):
        code = code_of(line)
        is_include = bool(code) and code[0].kind == "include"
        if is_include:
            pieces.append(includes.include(code[0], request.source, layer, request.names))
        else:
            pieces.extend(token.new for token in line)
        # A #line in a branch that is not taken has no effect.
        if is_include or [token.text for token in code[:2]] in _ENDS_A_BRANCH:
            pieces.append(line_mark(line[-1].line + 1, request.source))
    return "".join(pieces)


def _converted(request: Convert, tokens: list[Token], code: list[Token]) -> str:
    layer = Layer(request.layer)
    used = {token.text for token in code}
    macros = versions.macros(request.cuda_arch, request.cuda_version)
    macros = [macro for macro in macros if macro.name in used]

    table = names.renames(code, request.hipify_perl, layer.names | headers.GUARDS)
    table.update({macro.name: macro.new_name for macro in macros})
    names.rename(code, {**table, **request.names})
    syntax.rewrite(code, request.source)
    for token in code:
        if token.kind == "has_include":
            token.new = includes.has_include(token, request.names)

    body = _body(request, tokens, layer)
    is_cu = request.source.endswith(".cu")
    is_changed = any(
        token.new != token.text or includes.is_cudas(token, request.names) for token in code
    )
    if not (is_changed or used & _NEEDS_LAYER or request.source.endswith((".cu", ".cuh"))):
        return body
    # nvcc puts its runtime's header before each .cu file.
    runtime = includes.stand_in(headers.RUNTIME, layer, "") if is_cu else ""
    for_hip = f"#ifdef __HIP__\n{runtime}{layer.text('device.h')}{_LENIENT}#endif\n"
    definitions = "".join(macro.definition for macro in macros)
    return layer.text("syntax.h") + for_hip + definitions + body + _STRICT_AGAIN


def run(request: Convert) -> int:
    text = Path(request.source).read_bytes().decode("utf-8-sig", "surrogateescape")
    if request.is_verbatim:
        text = line_mark(1, request.source) + text
    else:
        # The last line may lack its end, or end with a backslash.
        tokens = split(text + "\n\n")
        code = code_of(tokens)
        if errors := _unset_macros(request, code):
            print(*errors, sep="\n", file=sys.stderr)
            return 1
        text = _converted(request, tokens, code)
    Path(request.output).write_bytes(text.encode("utf-8", "surrogateescape"))
    return 0
