"""What the planner knows of a compiler."""

from typing import NamedTuple

from .._table.table import table


class Compiler(NamedTuple):
    """An LLVM major version, and the processors that it takes."""

    llvm: int
    processors: frozenset[str]

    @classmethod
    def from_release(cls, llvm: int) -> "Compiler":
        """A release as the table has it. One that is not audited counts as the one before."""
        names = (
            p.name
            for p in table().processors.values()
            if p.llvm_since <= llvm <= (p.llvm_until or llvm)
        )
        return cls(llvm, frozenset(names))

    @classmethod
    def from_clang(cls, path: str) -> "Compiler":
        """Asks a clang executable.

        Raises:
            TargetError: If it cannot be run, or has no AMDGPU back end.
        """
        from .._clang import Clang  # subprocess is slow to import

        clang = Clang(path)
        return cls(clang.llvm, frozenset(clang.processors()))
