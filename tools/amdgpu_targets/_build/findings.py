"""What the checks find, and how it is worded."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable
from typing import NamedTuple

from .mangling import readable

_MOST_NAMES = 5


class Finding(NamedTuple):
    where: str
    """The code object."""
    text: str
    is_error: bool = True


def some(symbols: Iterable[str]) -> str:
    """The first few names, for a message."""
    names = sorted(symbols)
    more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
    return ", ".join(map(readable, names[:_MOST_NAMES])) + more


def exact_line(gpus: list[str]) -> str:
    return f"Add `exact = {json.dumps(gpus)}` to the library"


def report(label: str, findings: Iterable[Finding], is_strict: bool) -> int:
    """Prints each finding once, however many code objects have it, and returns the exit status."""
    places: dict[tuple[bool, str], dict[str, None]] = {}
    for finding in findings:
        places.setdefault((finding.is_error, finding.text), {})[finding.where] = None
    for (is_error, text), where in places.items():
        kind = "error" if is_error or is_strict else "warning"
        why = " (--@amdgpu_targets//:checks=strict)" if is_strict and not is_error else ""
        print(f"{kind}: {label} ({', '.join(where)}): {text}{why}", file=sys.stderr)
    return int(any(is_error or is_strict for is_error, _ in places))
