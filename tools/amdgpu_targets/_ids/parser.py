"""Target IDs, as strict as LLVM's own parser."""

import re
from typing import NamedTuple

from .._errors import TargetError, quote
from .._names.lists import MAX_ITEM
from .._table.offload import is_pseudo_target
from .._table.table import table
from .subarch import PLAIN, Subarch
from .target_id import Settings, join_id, parse_settings

_SIGNS = {True: "+", False: "-"}
_WITH_TRIPLE = re.compile(r"(amdg[^-]*)-(\w*)-(\w*)-(\w*)-(.*)", re.ASCII | re.DOTALL)


class TargetID(NamedTuple):
    """A processor with its settings. Two are equal if all of it and their triples are."""

    processor: str
    """The primary name. Empty only for a triple that leaves the processor open."""
    sramecc: bool | None = None
    """On, off, or None for any."""
    xnack: bool | None = None
    triple: str = f"{PLAIN}-amd-amdhsa-unknown"
    """In its four-part form."""

    @classmethod
    def parse(cls, text: str) -> "TargetID":
        """Reads `gfx90a:xnack+`, alone or after a triple such as `amdgcn-amd-amdhsa--`.

        Raises:
            TargetError: For anything that LLVM's parser refuses.
        """
        if len(text) > MAX_ITEM:
            raise TargetError(f"{quote(text)} is too long for a target ID")
        match = _WITH_TRIPLE.fullmatch(text)
        arch, *system, rest = match.groups() if match else (PLAIN, "amd", "amdhsa", "", text)
        subarch = Subarch.parse(arch)
        name = rest.partition(":")[0]
        if match and name in ("", "generic"):
            name = subarch.processor or ""
        elif not subarch.accepts(name) or (is_pseudo_target(name) and not match):
            raise TargetError(_why_not(text, rest, subarch))
        found = table().by_name.get(name)
        settings = parse_settings(rest, found.settings if found else ())
        return cls(
            processor=found.name if found else name,
            sramecc=settings["sramecc"] == "+" if "sramecc" in settings else None,
            xnack=settings["xnack"] == "+" if "xnack" in settings else None,
            triple="-".join([subarch.name, *(part or "unknown" for part in system)]),
        )

    def __str__(self) -> str:
        """The canonical form, without the triple."""
        return join_id(self.processor, self._settings)

    @property
    def full_name(self) -> str:
        """The canonical form after the triple, as LLVM 23 writes it into a code object."""
        return f"{self.triple}-{self}"

    @property
    def subarch(self) -> Subarch:
        return Subarch.parse(self.triple.partition("-")[0])

    def is_equivalent(self, other: "TargetID") -> bool:
        """Whether they differ only in how compatible triples are spelled."""
        return str(self) == str(other) and self._triple_fits(other)

    def provides_for(self, other: "TargetID") -> bool:
        """Whether code built for this ID may be used where `other` is asked for."""
        if self.processor and other.processor and self.processor != other.processor:
            asked = table().processors.get(other.processor)
            if not asked or asked.generic != self.processor:
                return False
        return self._settings.items() <= other._settings.items() and self._triple_fits(other)

    @property
    def _settings(self) -> Settings:
        values = {"sramecc": self.sramecc, "xnack": self.xnack}
        return {name: _SIGNS[value] for name, value in values.items() if value is not None}

    def _triple_fits(self, other: "TargetID") -> bool:
        same_system = self.triple.partition("-")[2] == other.triple.partition("-")[2]
        return same_system and self.subarch.is_compatible(other.subarch)


def _why_not(text: str, rest: str, subarch: Subarch) -> str:
    from .._names.diagnose import diagnose

    name = rest.partition(":")[0]
    found = table().by_name.get(name.strip().lower())
    if not name:
        return f"{quote(text)} names no processor; a target ID looks like gfx942:xnack+"
    if name.lower() in map(str.lower, table().families):
        return f"{quote(text)} is a family, not a target ID; `amdgpu-targets expand` takes it"
    if not found or found.replaced_by:
        return diagnose([rest])
    if not subarch.accepts(found.name):
        return (
            f"{quote(text)} has {found.name} under {subarch.name}; its subarch is {found.subarch}"
        )
    return f"{quote(text)} must be in lower case, without spaces: {rest.strip().lower()}"
