"""Tells on standard error how far a long read has come."""

from collections.abc import Callable
from time import monotonic

from .._console import write_message
from .._shipped.scan import Scan

_SECONDS_BETWEEN = 2


def progress() -> Callable[[Scan], None]:
    """Whole lines, so that a CI log reads as well as a terminal. Quick work prints none."""
    last = monotonic()

    def report(scan: Scan) -> None:
        nonlocal last
        if monotonic() - last >= _SECONDS_BETWEEN:
            last = monotonic()
            path = "".join(filter(str.isprintable, scan.path))
            so_far = f"{scan.bytes_spooled >> 20} MiB unpacked, {scan.code_objects} code objects"
            write_message(f"reading {path} (file {scan.files}; {so_far} so far)")

    return report
