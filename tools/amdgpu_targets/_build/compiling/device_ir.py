"""Reads and rewrites the unoptimized IR of a device half, as text."""

from __future__ import annotations

import re

from .plain_steps import Steps

# These stand for the GPU, so that it does not matter which one ran the front end.
_ANY_CPU, _ANY_TRIPLE = b'"target-cpu"="<gpu>"', b'\ntarget triple = "<gpu>"'

_SOURCE_PLACE = re.compile(rb", !srcloc !(\d+)(?=(?:, ![\w.]+ !\d+)*$)", re.MULTILINE)
_NUMBERS = re.compile(rb"\n!(\d+) = !\{i64 [\di ,]*\}(?=\n|$)")
_READS_A_FILE = (b".include", b".incbin")
_ASKS_THE_ASSEMBLER = (*_READS_A_FILE, b".amdgcn.gfx_generation", b".option.machine_version")
# Clang warns of some clobbered registers unless the line is in a system header, which IR loses.
_CLOBBER = re.compile(rb"~\{(?!memory\})")
_ISA_VERSION = re.compile(rb"(?<!\n)@__oclc_ISA_version\b")
_OF_DEVICE_LIBRARIES = re.compile(rb"\ndefine [^@\n]*@__oc(?:ml|kl)")


def _marks(processor: str, triple: str) -> tuple[bytes, bytes]:
    return f'"target-cpu"="{processor}"'.encode(), f'\ntarget triple = "{triple}"'.encode()


def for_any_gpu(text: bytes, steps: Steps) -> bytes:
    cpu, triple = _marks(steps.processor, steps.triple)
    return _without_offsets(text.replace(cpu, _ANY_CPU).replace(triple, _ANY_TRIPLE, 1))


def for_gpu(text: bytes, target_id: str, compiler: list[str]) -> bytes:
    """Undoes `for_any_gpu`, given the options of the GPU's back end."""
    cpu, triple = _marks(target_id.partition(":")[0], compiler[compiler.index("-triple") + 1])
    return text.replace(_ANY_CPU, cpu).replace(_ANY_TRIPLE, triple, 1)


def _without_offsets(text: bytes) -> bytes:
    """Numbers the places of inline assembly, whose offsets in the source any edit would move.

    Each gets a new node, since something else may share the old one.
    """
    places = dict.fromkeys(_SOURCE_PLACE.findall(text))
    if not places:
        return text
    first = 1 + max(map(int, re.findall(rb"\n!(\d+) = ", text)))
    new = {old: first + index for index, old in enumerate(places)}
    text = _SOURCE_PLACE.sub(lambda found: b", !srcloc !%d" % new[found[1]], text)
    used = set(re.findall(rb"(?<!\n)!(\d+)", text))
    text = _NUMBERS.sub(lambda node: node[0] if node[1] in used else b"", text)
    return text + b"".join(b"\n!%d = !{i64 %d}" % (node, node) for node in new.values()) + b"\n"


def _code(text: bytes) -> bytes:
    """Without the name of the source."""
    return text.partition(b"\ntarget datalayout")[2]


def names_the_gpu(text: bytes, steps: Steps) -> bool:
    """Whether what `for_any_gpu` returned still has the name."""
    return steps.processor.encode() in _code(text)


def needs_its_source(text: bytes) -> str | None:
    """Why a back end, which has only the IR, would give other bytes or messages."""
    code = _code(text)
    if any(word in code for word in _READS_A_FILE):
        return "its inline assembly reads a file"
    if _CLOBBER.search(code):
        return "a warning of code generation may depend on the source line"
    return None


def tells_twins_apart(text: bytes) -> bool:
    """Whether code generation can learn the GPU. The audit covers ROCm's device libraries."""
    code = _code(text)
    return any(word in code for word in _ASKS_THE_ASSEMBLER) or any(
        not _OF_DEVICE_LIBRARIES.match(code, max(code.rfind(b"\ndefine ", 0, use.start()), 0))
        for use in _ISA_VERSION.finditer(code)
    )
