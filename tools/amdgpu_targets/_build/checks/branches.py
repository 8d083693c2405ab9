"""Reports the branches of a `select()` that a fold loses. Bazel's analysis has found them."""

from __future__ import annotations

from collections.abc import Iterator

from ..findings import Finding, exact_line, some
from ..requests import Branches


def check(found: Branches) -> Iterator[Finding]:
    for library, gpus in found.own.items():
        yield Finding(
            found.generic,
            f"a select() of {library} has a branch for {', '.join(gpus)}, and the generic "
            f"takes another. {exact_line(gpus)}",
        )
    if found.foreign:
        yield Finding(
            found.generic,
            f"{some(found.foreign)} would differ under the name of {' or '.join(found.gpus)}, "
            f"through a select() whose branch the generic does not take. {exact_line(found.gpus)}, "
            "or only the GPUs that the select() names",
        )
