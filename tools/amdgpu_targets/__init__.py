"""Facts of AMD GPUs, and the rules that turn a selection of them into code objects.

Only the names below are public. docs/python.md shows them in use.
"""

# ruff: noqa: F403, F405
from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "Compiler",
    "OffloadArch",
    "Plan",
    "Processor",
    "Subarch",
    "TargetError",
    "TargetID",
    "best_match",
    "bundle_conflict",
    "families",
    "feature_map",
    "feature_string",
    "is_pseudo_target",
    "offload_arch",
    "parse_selection",
    "plan",
    "processor",
    "processors",
]

if TYPE_CHECKING:
    from ._api import *
else:
    # Build actions import only _build and _formats, and must not pay for the table.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("._api", __name__), name)

    def __dir__():
        return [*globals(), *__all__]
