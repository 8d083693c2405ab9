"""Which GPU a code object is for, by the table."""

import re
from functools import cache

from .._formats.code_object import CodeObject, code_object_version, split_flags
from .._formats.elf import Header
from .._ids.target_id import join_id
from .._table.processor import Processor
from .._table.table import table

_V3_BITS = {"xnack": 0x100, "sramecc": 0x200}
_PROCESSOR_IN_TARGET = re.compile(r"-amd-amdhsa-(?:unknown)?-(gfx[a-z0-9-]{1,40})")


@cache
def processor_of(mach: int) -> Processor | None:
    return next((p for p in table().processors.values() if p.elf_mach == mach), None)


def target_id(header: Header, fallback: str | None) -> str:
    """The ID that the flags give. `fallback` names a processor whose number the table lacks."""
    mach, marks, _ = split_flags(header.flags)
    known = processor_of(mach)
    if not known and (not fallback or fallback in table().processors):
        fallback = f"unknown-{mach:#04x}"
    if known:
        # A setting that cannot be chosen says nothing, though LLVM may mark it as on.
        marks = {name: sign for name, sign in marks.items() if getattr(known, name) != "marked"}
    if code_object_version(header) < 4:
        # These have one bit for each setting, and no "any".
        names = known.settings if known else ()
        marks = {name: "+" if header.flags & _V3_BITS[name] else "-" for name in names}
    return join_id(known.name if known else str(fallback), {k: v for k, v in marks.items() if v})


def processor_in_metadata(code_object: CodeObject) -> str | None:
    """The name that the compiler recorded."""
    targets = " ".join(str(document.get("amdhsa.target")) for document in code_object.metadata)
    found = _PROCESSOR_IN_TARGET.search(targets)
    return found[1] if found else None
