"""The architecture part of a triple: `amdgcn`, or from LLVM 23 a subarch such as `amdgpu9.00`."""

from functools import cache
from typing import NamedTuple

from .._errors import TargetError, quote
from .._table.offload import is_pseudo_target
from .._table.table import table

PLAIN = "amdgcn"


class Subarch(NamedTuple):
    """A subarch, or plain `amdgcn`, which has none and goes with every one."""

    name: str
    major: str | None
    """The family that it belongs to, which may be itself. None for `amdgcn`."""
    processor: str | None
    """The GPU or generic that it stands for, if there is one."""

    @classmethod
    def parse(cls, name: str) -> "Subarch":
        """Looks a name up.

        Raises:
            TargetError: If LLVM has no such subarch.
        """
        if name not in _subarchs():
            raise TargetError(
                f"{quote(name)} is no AMDGPU subarch; use {PLAIN}, or one like amdgpu9.0a"
            )
        return _subarchs()[name]

    @property
    def is_major(self) -> bool:
        return self.name == self.major

    @property
    def default_processor(self) -> str | None:
        """What clang compiles for when only the triple is given."""
        return self.processor or (self.valid_processors()[0] if self.major else None)

    def is_compatible(self, other: "Subarch") -> bool:
        """Whether modules of the two may be linked: equal, or one covers the other."""
        return self == other or self._covers(other) or other._covers(self)

    def merge(self, other: "Subarch") -> "Subarch":
        """The subarch of two modules linked together, which is the more specific one.

        Raises:
            TargetError: If they are not compatible.
        """
        if not self.is_compatible(other):
            raise TargetError(f"{self.name} and {other.name} cannot be linked together")
        return other if self._covers(other) else self

    def accepts(self, processor: str) -> bool:
        """Whether clang's front end takes this `-mcpu` with this subarch."""
        found = table().by_name.get(processor)
        if found and found.subarch:
            return self.is_compatible(_subarchs()[found.subarch])
        return self.major is None and is_pseudo_target(processor)

    def valid_processors(self) -> list[str]:
        """The GPUs and generics that it accepts, in table order."""
        return [p.name for p in table().current if self.accepts(p.name)]

    def _covers(self, other: "Subarch") -> bool:
        return self.major is None or self.name == other.major


@cache
def _subarchs() -> dict[str, Subarch]:
    found = {PLAIN: Subarch(PLAIN, None, None)}
    for p in table().current:
        if p.subarch and p.major_subarch:
            found.setdefault(p.major_subarch, Subarch(p.major_subarch, p.major_subarch, None))
            for name in (p.subarch, *p.subarch_aliases):
                found[name] = Subarch(p.subarch, p.major_subarch, p.name)
    return found
