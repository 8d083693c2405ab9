"""Checks that a code object's processor, settings, wave size and version are the plan's."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..._formats import bitcode, elf
from ..._formats.bitcode import Function
from ..._formats.code_object import OS_ABI_HSA, CodeObject, code_object_version, split_flags
from ..findings import Finding, some
from ..mangling import readable
from ..requests import Target
from .inputs import Input

_OLDEST_VERSION = 4
_BY_ATTRIBUTE = (
    "Remove the option that changes it; `families`, `wavefront_size` and "
    "--@amdgpu_targets//:rocm choose the target"
)
_BY_SELECT = "select() the right file on @amdgpu_targets//amdgpu/compiling"


def _subarch(path: str) -> str | None:
    """From LLVM 24 on, IR names its processor only in its triple, as `amdgpu9.42` does."""
    with open(path, "rb") as file:
        data = file.read()
    if data.startswith(bitcode.MAGIC):
        data = b'target triple = "' + bitcode.triple(data).encode()
    found = re.search(rb'^target triple *= *"(amdgpu\d[\w.]*)-', data, re.MULTILINE)
    return found[1].decode() if found else None


def _compiled_for(function: Function, target: Target, subarch: str | None) -> str | None:
    """What a function was compiled for, where that is not the target."""
    if function.processor and function.processor != target.processor:
        return function.processor
    if subarch and target.subarchs and subarch not in target.subarchs:
        return subarch
    for name, sign in target.settings.items():
        for feature in function.features:
            if feature[1:] == name and feature[0] != sign:
                return f"{name}{feature[0]}"
    sizes = [size for size in (32, 64) if f"+wavefrontsize{size}" in function.features]
    # Clang 23 leaves out the features that a processor has by default.
    sizes = sizes or ([target.default_wave] if function.processor or subarch else [])
    return next((f"wave{size}" for size in sizes if size != target.wave), None)


def _input_faults(target: Target, linked: Input) -> Iterator[str]:
    is_ir = not linked.unit or linked.unit.language == "ir"
    subarch = _subarch(linked.source) if is_ir and linked.functions else None
    for function in linked.functions:
        if other := _compiled_for(function, target, subarch):
            what = f"this {'IR' if is_ir else 'source'} was not compiled for the planned target"
            yield (
                f"{linked.source}: {what}: {readable(function.name)} is for {other}. "
                + (_BY_SELECT if is_ir else _BY_ATTRIBUTE)
            )
            return


def _identity_fault(target: Target, built: CodeObject, is_prebuilt: bool) -> str | None:
    header = built.header
    if (header.machine, header.os_abi) != (elf.EM_AMDGPU, OS_ABI_HSA):
        return "is no code object for amdgcn-amd-amdhsa"
    if header.type == elf.ET_REL:
        return "is an object file that is not linked"
    header.check_size(built.file.size)

    version, planned = code_object_version(header), target.version
    if version != planned and not (is_prebuilt and _OLDEST_VERSION <= version < planned):
        return f"has code object version {version}, where the plan has {planned}"

    mach, marks, generic_version = split_flags(header.flags)
    if mach != target.elf_mach:
        stated = [str(document.get("amdhsa.target", "")) for document in built.metadata]
        names = [text[text.index("gfx") :] for text in stated if "gfx" in text]
        return f"is for {names[0] if names else f'processor {mach:#04x}'}"
    if generic_version < target.generic_version:
        return f"has generic version {generic_version}, which no runtime loads"
    for name, sign in target.settings.items():
        if marks.get(name, "") != sign:
            return f"is for {name}{marks.get(name) or ' in any mode'}"
    return None


def _wave_fault(target: Target, built: CodeObject) -> str | None:
    if not target.wave:
        return None
    sizes = {name: built.descriptor(kd).wave_size for name, kd in built.descriptors().items()}
    wrong = [name for name, size in sizes.items() if size != target.wave]
    if not wrong:
        return None
    return f"has {some(wrong)} in wave{sizes[wrong[0]]}, where the plan has wave{target.wave}"


def check(
    target: Target, built: CodeObject, inputs: list[Input], prebuilt: str | None
) -> Iterator[Finding]:
    """`prebuilt` names the user's file, if no link of ours made it."""
    faults = [fault for linked in inputs for fault in _input_faults(target, linked)]
    if not faults and (
        fault := _identity_fault(target, built, bool(prebuilt)) or _wave_fault(target, built)
    ):
        fix = f"Give a file that was built for {target.id}" if prebuilt else _BY_ATTRIBUTE
        faults.append(f"{prebuilt or 'the code object'} {fault}. {fix}")
    yield from (Finding(target.id, fault) for fault in faults)
