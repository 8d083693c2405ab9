"""Runs the user's program as if nothing stood in between."""

import ctypes
import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

_PR_SET_PDEATHSIG = 1


def own_environment() -> dict[str, str]:
    """As this process got it. Python adds LC_CTYPE to `os.environ`."""
    items = os.fsdecode(Path("/proc/self/environ").read_bytes()).split("\0")
    return {name: value for name, _, value in (item.partition("=") for item in items) if name}


def run_child(command: Sequence[str], env: Mapping[str, str]) -> int:
    """Returns its status as a shell would. It does not outlive this process."""
    prctl = ctypes.CDLL(None).prctl
    child = subprocess.Popen(
        command,
        env=env,
        close_fds=False,
        preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL)),
    )
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM):
        signal.signal(number, lambda number, _: child.send_signal(number))
    status = child.wait()
    return status if status >= 0 else 128 - status
