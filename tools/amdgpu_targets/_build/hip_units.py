"""One HIP source as several GPUs see it, for the steps that share a compile between them."""

from __future__ import annotations

import os
from typing import Any

from .units import Unit, name_macro


class Member:
    """One selected GPU."""

    def __init__(self, request: dict[str, Any], fields: dict[str, Any]) -> None:
        self.id: str = fields["id"]
        self.generic: str = fields["generic"]
        self.unit = Unit(request["clang"], fields["unit"], request["contexts"])
        self.bin_dir = os.fsencode(fields["bin_dir"])
        self._libraries: dict[bool, list[str]] = {
            False: fields["libraries"],
            True: fields["generic_libraries"],
        }

    def command(self, *more: str, as_generic: bool, source: str | None = None) -> list[str]:
        """With `as_generic`, the instruction set is the generic's, and the name still the GPU's."""
        if not as_generic:
            return self.unit.command(self.id, *more, source=source)
        renaming = f"-U{name_macro(self.generic)}", f"-D{name_macro(self.id)}=1"
        return self.unit.command(self.generic, *renaming, *more, source=source)

    def libraries(self, *, as_generic: bool) -> list[str]:
        """The options that link ROCm's device libraries."""
        return self._libraries[as_generic]

    def compile_command(self, stem: str, *, as_generic: bool) -> list[str]:
        """The command that writes `<stem>.hsaco` and `<stem>.d`."""
        depfile = ["-dependency-file", stem + ".d", "-MT", "output", "-sys-header-deps"]
        options = self.libraries(as_generic=as_generic)
        options = options + [each for word in depfile for each in ("-Xclang", word)]
        return self.command(*options, "-c", "-o", stem + ".hsaco", as_generic=as_generic)


def members_of(request: dict[str, Any]) -> dict[str, Member]:
    return {fields["id"]: Member(request, fields) for fields in request["members"]}
