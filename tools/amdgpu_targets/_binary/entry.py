"""One piece of device code in a file."""

from typing import NamedTuple

from .._formats.code_object import code_object_version
from .._formats.elf import Header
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
    def is_mislabelled(self) -> bool:
        if self.label is None:
            return False
        labelled, actual = set(self.label.split(":")), set(self.target_id.split(":"))
        # Before version 4, the flags state every setting, and labels state none.
        return not labelled <= actual if self.code_object_version in (2, 3) else labelled != actual
