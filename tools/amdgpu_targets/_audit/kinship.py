"""Checks that a GPU may share code: with its generic, and with its twin."""

from collections.abc import Collection, Iterator, Mapping
from functools import cache

from .._clang import Clang, Result
from .._errors import TargetError
from .._table.data_files import read_data
from .._table.hazards import hazards
from .._table.processor import Processor
from . import programs
from .care import extra_care, read_care
from .probes import Probe

_MACH_OFFSET = 48  # the first byte of e_flags in a 64-bit ELF header


def is_renamed_copy(own: bytes, twin: Processor, shared: bytes, first: Processor) -> bool:
    """Whether the twin's object file is the first GPU's, with another name and number."""
    # From LLVM 24 on, the metadata's target also holds the subarch.
    for old, new in ((first.name, twin.name), (f"{first.subarch}-", f"{twin.subarch}-")):
        shared = shared.replace(old.encode(), new.encode(), 1)
    return own == shared[:_MACH_OFFSET] + bytes([twin.elf_mach]) + shared[_MACH_OFFSET + 1 :]


class Kinship:
    """Compares processors under one clang. Each method yields what speaks against sharing."""

    def __init__(self, clang: Clang, backend: Mapping[str, Collection[str]]) -> None:
        self._clang = clang
        self._backend = backend
        self._harmless = read_data("llvm.toml")["harmless_differences"]
        self._compiled = cache(self._compile)

    def _compile(self, name: str, features: frozenset[str], output: str) -> Result:
        # The optimizer could fold away what a kernel is meant to provoke.
        args = ("-w", "-O2", "-disable-llvm-passes", output)
        return Probe(self._clang, name).cc1("ir", programs.module(features), *args)

    def _outputs(self, p: Processor, model: Processor, output: str) -> list[bytes] | None:
        """The model's kernels for both, or None if only the model can have them."""
        own, shared = (self._compiled(q.name, model.capabilities, output) for q in (p, model))
        if not shared.ok:
            raise TargetError(
                f"{self._clang.path} cannot compile for {model.name}: {shared.errors}"
            )
        return [own.output, shared.output] if own.ok else None

    def _only_in(self, one: Processor, other: Processor) -> set[str]:
        return set(self._backend[one.name]).difference(self._backend[other.name])

    def unexplained_features(self, member: Processor, generic: Processor) -> Iterator[str]:
        """Finds a new workaround by its name, even if no kernel provokes it."""
        own = self._only_in(member, generic) - member.capabilities
        if member.fold_hazard:
            own.difference_update(hazards()[member.fold_hazard].features)
        for name in sorted(own - self._harmless["member"].keys()):
            yield f"{name}, which {generic.name} lacks"
        for name in sorted(self._only_in(generic, member) - self._harmless["generic"].keys()):
            yield f"no {name}, which {generic.name} has"

    def extra_care(self, member: Processor, generic: Processor) -> Iterator[str]:
        if not (outputs := self._outputs(member, generic, "-S")):
            yield f"cannot compile the kernels of {generic.name}"
            return
        own, shared = (read_care(output.decode()) for output in outputs)
        if not own or own.keys() != shared.keys():
            raise TargetError(f"cannot read the assembly of {self._clang.path} for {member.name}")
        explained = hazards()[member.fold_hazard].kernels if member.fold_hazard else []
        for kernel, care in own.items():
            if kernel not in explained:
                yield from (f"in {kernel}, {found}" for found in extra_care(care, shared[kernel]))

    def twin_differences(self, twin: Processor, first: Processor) -> Iterator[str]:
        if differing := self._only_in(twin, first) | self._only_in(first, twin):
            yield f"other features ({', '.join(sorted(differing))})"
        if not (outputs := self._outputs(twin, first, "-emit-obj")):
            yield f"cannot compile the kernels of {first.name}"
            return
        own, shared = outputs
        if not is_renamed_copy(own, twin, shared, first):
            yield "other bytes"
