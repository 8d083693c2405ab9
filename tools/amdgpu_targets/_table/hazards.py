"""The rare instructions for which a generic's code is wrong on a GPU that still folds."""

from functools import cache
from typing import NamedTuple

from .data_files import read_data


class Hazard(NamedTuple):
    """What a processor's `fold_hazard` names."""

    what: str
    reason: str
    source: str
    features: list[str]
    """The back-end features that it explains to the audit."""
    kernels: list[str]
    """The audit's kernels that show it."""


@cache
def hazards() -> dict[str, Hazard]:
    return {
        name: Hazard(*(entry[key] for key in Hazard._fields))
        for name, entry in read_data("instructions.toml")["hazards"].items()
    }
