"""One piece of device code in a file."""

from typing import NamedTuple

from .._formats.resources import Resources
from .._planning.match import best_match

SPIRV = "amdgcnspirv"


class Entry(NamedTuple):
    target_id: str
    """From the ELF flags, or from the label where there is no ELF."""
    label: str | None
    """The target ID under which a bundle, an embed or a kpack file lists it."""
    problem: str | None
    """Why no GPU can load it as it is."""
    code_object_version: int | None
    size: int
    is_in_bundle: bool = False
    kernels: tuple[Resources, ...] = ()
    """Read only on request."""
    why_hip_skips: str | None = None
    """Why HIP does not see it in its bundle. HIP may then take another entry."""
    hip_problem: str | None = None
    """Why HIP cannot use it, although another runtime, such as ROCr, can."""
    kernel_names: frozenset[str] = frozenset()
    """Read only from code objects and bundles that are files of their own."""

    def listed_as(self, label: str) -> "Entry":
        """The same bytes under another label."""
        own = label if self.code_object_version is None else self.target_id
        return self._replace(target_id=own, label=label)

    @property
    def shape(self) -> "Entry":
        """What decides which GPUs load it. A library's many entries have few shapes."""
        return self._replace(size=0, kernels=(), kernel_names=frozenset())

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
        return str(self.label) if self.is_alias or self.is_mislabelled else self.target_id


class Group(NamedTuple):
    """Entries of which a GPU loads one."""

    entries: list[Entry]
    embed: str | None = None
    """Its name, if it is an `amdgpu_cc_embed` and no bundle."""
    kernels: tuple[str, ...] = ()
    """If its entries are from several files: the kernels that each of those files has."""
    is_optional: bool = False
    """Whether a GPU may be meant to go without it."""
    gaps: tuple[str, ...] = ()
    """The target IDs whose first kpack file lacks this bundle."""
