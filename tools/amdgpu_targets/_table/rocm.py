"""What each ROCm release loads. amdgpu/private/model/rocm.bzl does the same."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from .._errors import TargetError, quote
from .data_files import read_data

# As `6.4`, `rocm-6.4.1` or `6.4.1-83`. No major version is near 30: `62` is a slip for `6.2`.
_VERSION = re.compile(
    r"(?:rocm)?[-_ v]*([012]?[0-9])(?:\.([0-9]{1,9})(?:\.[0-9]{1,9})?)?(?:-[0-9a-z]+)?"
)
# What plans hold when no release is named.
DEFAULT_CODE_OBJECT_VERSION = 6
_AROUND = " \t\r\n\"'"


class Release(NamedTuple):
    """What the runtimes of a ROCm release load."""

    name: str
    """Its major and minor version, such as `6.4`."""
    code_object_version: int
    """The newest version that it loads."""
    generics: tuple[str, ...]
    source: str
    runtime_version: tuple[int, ...] | None
    """What rocminfo prints for it, where that is known."""
    has_spirv: bool

    def is_at_most(self, other: str) -> bool:
        return _numbers(self.name) <= _numbers(other)

    def is_before(self, other: str) -> bool:
        return _numbers(self.name) < _numbers(other)


class KpackLoaders(NamedTuple):
    """Three releases, which rocm.toml explains."""

    no_loader: str
    first_file_only: str
    every_file: str


class KernelFiles(NamedTuple):
    """The files that a library reads for a GPU as it runs. rocm.toml explains the fields."""

    title: str
    paths: Sequence[str]
    tensile: bool = False
    on_demand: bool = False
    compiles: bool = False
    pinned_for: Sequence[str] = ()


def _numbers(name: str) -> tuple[int, ...]:
    return tuple(map(int, name.split(".")))


@cache
def _data() -> dict[str, Any]:
    return read_data("rocm.toml")


@cache
def releases() -> list[Release]:
    """The releases that changed what is loaded, oldest first."""
    result = []
    generics: tuple[str, ...] = ()
    has_spirv = False
    for name, entry in _data()["releases"].items():
        generics += tuple(entry["generics"])
        has_spirv = entry.get("spirv", has_spirv)
        runtime = _numbers(entry["runtime_version"]) if "runtime_version" in entry else None
        version = entry["code_object_version"]
        result.append(Release(name, version, generics, entry["source"], runtime, has_spirv))
    return result


@cache
def missed_by_hip() -> tuple[str, ...]:
    """The GPUs whose generic some HIP release does not find in a bundle."""
    return tuple(_data()["missed_by_hip"])


def hip_refusals(gpu: str, is_under_gpu_name: bool) -> list[str] | None:
    """The HIP releases that miss a GPU's generic in a bundle, or None if none is thought to.

    The generic is listed under its own name, or under the GPU's without all of its settings.
    """
    found: list[str] | None = (
        _data()["need_whole_labels"] if is_under_gpu_name else _data()["missed_by_hip"].get(gpu)
    )
    return found


def kpack_loaders() -> KpackLoaders:
    return KpackLoaders(**_data()["kpack"])


@cache
def library_numbers() -> dict[str, dict[int, str]]:
    """By library, the first release that is known to have each number in its name, oldest first."""
    return {
        library: {number: release for release, number in numbers.items()}
        for library, numbers in _data()["libraries"].items()
    }


def numbers_known_to() -> str:
    release: str = _data()["numbers_known_to"]
    return release


@cache
def kernel_files() -> dict[str, KernelFiles]:
    return {name: KernelFiles(**entry) for name, entry in _data()["kernel_files"].items()}


def rocm_since(generic: str) -> str | None:
    """The oldest release that loads a generic, or None."""
    return next((release.name for release in releases() if generic in release.generics), None)


def rocm_release(text: str) -> Release:
    """What a release loads, given its version as people type it.

    Raises:
        TargetError: For text that is no version, and for a release that is too old to plan for.
    """
    if not (match := _VERSION.fullmatch(text.strip(_AROUND).lower())):
        raise TargetError(f"{quote(text)} is no ROCm version; write one such as 6.2 or 6.4.1")
    name = f"{int(match[1])}.{int(match[2] or 0)}"
    earlier = [release for release in releases() if _numbers(release.name) <= _numbers(name)]
    if not earlier:
        raise TargetError(f"ROCm {name} is too old to plan for; the oldest is {releases()[0].name}")
    return earlier[-1]._replace(name=name)
