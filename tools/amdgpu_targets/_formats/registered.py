"""What a HIP source's host half needs in each GPU's code object.

Clang's host code registers kernels and variables by name. HIP looks up a kernel when it is first
launched, a variable when host code first passes it to HIP, and a `__managed__` variable at
start-up. It aborts if the code object lacks the name.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import NamedTuple


class HostNames(NamedTuple):
    """The compile of each host half writes one. Names are mangled, as the code object has them."""

    kernels: dict[str, list[int]]
    """With the size of each argument."""
    variables: list[str]
    """Those that host code uses. Clang also registers some that it rightly gives no GPU."""
    shared_kernels: list[str]
    """Templates and inline kernels, of which the host's linker keeps one for all sources."""
    inline_variables: list[str]
    """Those that another source may define too, although each has its own."""
    by_wave: Sequence[str] = ()
    """The host's functions and variables that depend on the wave size."""
    wave: int = 0
    """The size that they were compiled for."""

    @property
    def needed(self) -> list[str]:
        return [*self.kernels, *self.variables]

    def write(self, path: str) -> None:
        with open(path, "w") as file:
            json.dump(self._asdict(), file)

    @classmethod
    def read(cls, path: str) -> HostNames:
        with open(path) as file:
            return cls(**json.load(file))
