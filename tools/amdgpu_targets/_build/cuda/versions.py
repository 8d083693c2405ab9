"""The macros by which a source tests CUDA's architecture and version.

HIP's and clang's headers test them too, so they are renamed, not defined. Each new name holds its
value, so files that were converted with different values can include each other.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from .names import PREFIX
from .tokens import Token

_ARCH = ["__CUDA_ARCH__", "__CUDA_ARCH_LIST__"]
_LIBRARY = re.compile(
    r"(CUB|CUBLAS|CUDNN|CUFFT|CURAND|CUSOLVER|CUSPARSE)_(VERSION|(VER_)?(MAJOR|MINOR)(_VERSION)?)"
)

_SET_ARCH = (
    "Set `cuda_arch` on hipify to the architecture whose code you want, such as 800 for sm_80, "
    "or to 0 if this source already knows HIP"
)
_SET_VERSION = (
    'Set `cuda_version` on hipify to the release whose code you want, such as "12.6", '
    'or to "0" if this source already knows HIP'
)


class Macro(NamedTuple):
    name: str
    value: int
    condition: str
    """Under which nvcc defines it."""

    @property
    def new_name(self) -> str:
        return f"{PREFIX}{self.name}_{self.value}"

    @property
    def definition(self) -> str:
        return f"#if {self.condition}\n#define {self.new_name} {self.value}\n#endif\n"


def _version_macros(major: int, minor: int, build: int) -> list[Macro]:
    release = major * 1000 + minor * 10
    return [
        Macro("CUDA_VERSION", release, "1"),
        Macro("CUDART_VERSION", release, "1"),
        Macro("__CUDART_API_VERSION", release, "1"),
        Macro("__CUDA_API_VER_MAJOR__", major, "1"),
        Macro("__CUDA_API_VER_MINOR__", minor, "1"),
        Macro("__CUDACC_VER_MAJOR__", major, "defined(__HIP__)"),
        Macro("__CUDACC_VER_MINOR__", minor, "defined(__HIP__)"),
        Macro("__CUDACC_VER_BUILD__", build, "defined(__HIP__)"),
        Macro("__NVCC__", 1, "defined(__HIP__)"),
    ]


_VERSION = [macro.name for macro in _version_macros(0, 0, 0)]


def macros(arch: int | None, version: list[int] | None) -> list[Macro]:
    """Those that have a value."""
    found = _version_macros(*version) if version and version[0] else []
    if arch:
        found.append(Macro("__CUDA_ARCH__", arch, "defined(__HIP_DEVICE_COMPILE__)"))
        found.append(Macro("__CUDA_ARCH_LIST__", arch, "defined(__HIP__)"))
    return found


def advice(token: Token, arch: int | None, version: list[int] | None) -> str | None:
    """What to set, if the token is a macro that would silently be undefined."""
    if token.text in _ARCH and arch is None:
        return _SET_ARCH
    if token.text in _VERSION and version is None:
        return _SET_VERSION
    if _LIBRARY.fullmatch(token.text) and (version is None or version[0]):
        return (
            f'Give it one with `names = {{"{token.text}": "NUMBER"}}` on hipify, '
            'or set `cuda_version` to "0" if this source already knows HIP'
        )
    return None
