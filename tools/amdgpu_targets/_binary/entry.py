"""One piece of device code in a file."""

from typing import NamedTuple

from .._formats.code_object import code_object_version
from .._formats.elf import Header
from .._planning.match import best_match
from .identity import target_id, why_not_loadable


class Entry(NamedTuple):
    target_id: str
    """From the ELF flags, or from the label where there is no ELF."""
    label: str | None
    """The target ID in a bundle's label."""
    problem: str | None
    """Why no GPU can load it as it is."""
    code_object_version: int | None
    size: int

    @classmethod
    def from_elf(cls, header: Header, size: int, label: str | None, name: str | None) -> "Entry":
        header.check_size(size)
        problem, version = why_not_loadable(header), code_object_version(header)
        return cls(target_id(header, name), label, problem, version, size)

    @property
    def is_alias(self) -> bool:
        """Whether its label names a part of what the code runs on, such as a generic's member."""
        if self.label is None or set(self.label.split(":")) == set(self.target_id.split(":")):
            return False
        return bool(best_match(self.label, [self.target_id]))

    @property
    def is_mislabelled(self) -> bool:
        if self.label is None or self.is_alias:
            return False
        labelled, actual = set(self.label.split(":")), set(self.target_id.split(":"))
        # Before version 4, the flags state every setting, and labels state none.
        return not labelled <= actual if self.code_object_version in (2, 3) else labelled != actual

    @property
    def serves(self) -> str:
        """The target ID that a GPU has to match. HIP picks by the label."""
        return str(self.label) if self.is_alias else self.target_id
