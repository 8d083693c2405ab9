"""The package's one exception, and the wording that many of its messages share."""

from importlib import import_module
from types import ModuleType

_LONGEST_QUOTE = 60


class TargetError(ValueError):
    """Bad input. The message names the item, the cause and, where there is one, the fix."""


def quote(text: str) -> str:
    """`text` in quotes, cut short, with control characters made visible."""
    if len(text) > _LONGEST_QUOTE:
        text = text[:_LONGEST_QUOTE] + "..."
    return "'" + "".join(c if c.isprintable() else "?" for c in text) + "'"


def require_package(name: str, purpose: str) -> ModuleType:
    """Imports a PyPI package. Run from a user's Bazel module, the command has none."""
    try:
        return import_module(name)
    except ImportError:
        raise TargetError(
            f"{purpose} needs the Python package {name}. `pip install .` in a checkout of "
            "amdgpu_targets gives an `amdgpu-targets` command that has it"
        ) from None
