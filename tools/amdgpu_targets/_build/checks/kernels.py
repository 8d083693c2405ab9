"""Checks that every kernel that went into a link came out, and that the runtimes can find it.

ROCr looks up a kernel's `.kd` symbol in `.symtab`. HIP also needs its function in `.dynsym`.
"""

from __future__ import annotations

from collections.abc import Iterator

from ..._formats import elf
from ..._formats.code_object import CodeObject
from ..findings import Finding, some
from ..mangling import is_file_local
from .inputs import Input

_HIDDEN = (
    "it has hidden visibility, so the link dropped it. Remove the option or attribute that hides "
    "it, and check that the toolchain's `llvm_version` is that of its clang"
)
_DROPPED = (
    "the link dropped it, as it does a `linkonce` kernel, or one that a linker script or a "
    "response file hides. Make it external, and give a version script in `linkopts` as "
    "--version-script=$(location ...)"
)


def _kernels_of(linked: Input) -> dict[str, bool]:
    """Whether each kernel is hidden."""
    if linked.machine_code:
        return dict.fromkeys(linked.machine_code.descriptors(), False)
    return {f.name: f.is_hidden for f in linked.functions if f.is_kernel and f.is_external}


def _merged(inputs: list[Input]) -> Iterator[str]:
    sources: dict[str, list[str]] = {}
    for linked in inputs:
        for name in filter(is_file_local, _kernels_of(linked)):
            sources.setdefault(name, []).append(linked.source)
    for name, files in sources.items():
        if len(set(files)) > 1:
            yield (
                f"{' and '.join(files)} each have their own kernel {some([name])}, and the link "
                "kept one. Remove -fno-gpu-rdc, or use hip_library"
            )


def _lost(built: CodeObject, inputs: list[Input], prebuilt: str | None) -> Iterator[str]:
    expected = dict.fromkeys(built.kernels, False)
    for linked in inputs:
        # No host looks for a kernel that its source keeps to itself.
        for function in linked.functions:
            if not function.is_external:
                expected.pop(function.name, None)
    for linked in inputs:
        expected |= _kernels_of(linked)
    if expected and not built.symbols():
        yield (
            f"{prebuilt or 'the code object'} has no symbol table, so the runtime cannot find "
            f"{some(expected)}. Remove what strips all symbols; `strip = True` keeps those needed"
        )
        return

    missing = expected.keys() - built.descriptors().keys()
    if prebuilt:
        if missing:
            yield f"{prebuilt} does not export the descriptor of {some(missing)}; link it again"
        return
    for is_hidden, cause in ((True, _HIDDEN), (False, _DROPPED)):
        if names := [name for name in missing if expected[name] == is_hidden]:
            yield f"the kernel {some(names)} is missing: {cause}"

    functions = {s.name for s in built.symbols(elf.SHT_DYNSYM) if s.type == elf.STT_FUNC}
    if unnamed := expected.keys() - missing - functions:
        yield (
            f"HIP cannot find the kernel {some(unnamed)}, because only its `.kd` symbol is "
            "exported. Export the function too; in assembly, with .globl and .type ..., @function"
        )


def check(
    where: str, built: CodeObject, inputs: list[Input], prebuilt: str | None
) -> Iterator[Finding]:
    for fault in (*_merged(inputs), *_lost(built, inputs, prebuilt)):
        yield Finding(where, fault)
