"""What bazelw needs of the machine, checked before anything is downloaded."""

from __future__ import annotations

import importlib.util
import platform
import sys

import pins

NO_DEBIAN = """\
bazelw: apt has no Debian source here. So:
  - Bazel modules come from Bazel's registry, which must be reachable.
  - There is no HIP or ROCm runtime. C, C++ and OpenCL build, as //examples/blit does.
"""
NO_ROCM_FOR_TESTS = """\
bazelw: without Debian, the tests that build HIP or load code fail: they lack ROCm.
  Run them in a Debian 12 container, or see "Off Debian" in docs/bazelw.md.
"""


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


def missing() -> str | None:
    """Says what this machine lacks, and how to get it."""
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        return "the pinned tools are for x86-64 Linux; use Bazelisk and your own LLVM"
    library, version = platform.libc_ver()
    if library != "glibc" or _numbers(version) < _numbers(pins.GLIBC):
        return f"the pinned tools need glibc {pins.GLIBC} or later; use Bazelisk and your own LLVM"
    if sys.version_info < (3, 10):  # noqa: UP036, this runs on the machine's Python
        return f"python3 is {platform.python_version()}; put Python 3.10 or later first on PATH"
    if not importlib.util.find_spec("ensurepip"):
        return "python3 cannot make a virtual environment; install it: apt install python3-venv"
    return None
