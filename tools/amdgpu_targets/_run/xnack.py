"""The xnack mode that a program will get, asked as ROCr asks: `BindXnackMode` of its KFD driver."""

import fcntl
import os
import struct
from collections.abc import Mapping
from contextlib import suppress

_DRIVER = "/dev/kfd"
_SET_XNACK_MODE = 0xC0044B21
_ONLY_ASK = -1


def xnack_modes(env: Mapping[str, str]) -> list[str]:
    """`+` or `-`. Both, if nothing requests one and there is no driver to ask."""
    wish = {"0": 0, "1": 1}.get(env.get("HSA_XNACK", ""), _ONLY_ASK)
    try:
        driver = os.open(_DRIVER, os.O_RDWR)
    except OSError:
        return ["-", "+"] if wish == _ONLY_ASK else ["+" if wish else "-"]
    try:
        # The mode belongs to the process that sets it, and the kernel may refuse one.
        for request in (wish, _ONLY_ASK):
            with suppress(OSError):
                answer = fcntl.ioctl(driver, _SET_XNACK_MODE, struct.pack("i", request))
                return ["+" if any(answer) else "-"]
        return ["-"]
    finally:
        os.close(driver)
