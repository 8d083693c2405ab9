"""The environment in which a program sees simulated GPUs, and no others."""

from __future__ import annotations

import contextlib
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from .topology import Gpu, write_topology

# These would hide the GPU, rename it, or change how the runtimes load code.
_RUNTIME_SETTINGS = ("HSA_", "HIP_", "ROCR_", "GPU_", "CUDA_VISIBLE_DEVICES")


def _prepend(environment: Mapping[str, str], variable: str, *items: str | Path) -> dict[str, str]:
    return {variable: ":".join(str(item) for item in [*items, environment.get(variable)] if item)}


def searching(folders: Sequence[str | Path], environment: Mapping[str, str]) -> dict[str, str]:
    """The environment in which the loader searches these folders first."""
    return {**environment, **_prepend(environment, "LD_LIBRARY_PATH", *folders)}


@contextlib.contextmanager
def simulate(
    gpus: Gpu | list[Gpu],
    driver: Path,
    libraries: Sequence[Path] = (),
    preloaded: Sequence[Path] = (),
    environment: Mapping[str, str] = os.environ,
) -> Iterator[dict[str, str]]:
    """Yields the environment to start a program in.

    `driver` is libamdgpu_simulator.so, and `libraries` are folders for the loader to search first.
    `preloaded` are other libraries that go before the program's own.
    """
    gpus = [gpus] if isinstance(gpus, Gpu) else gpus
    with tempfile.TemporaryDirectory(prefix="amdgpu_simulator") as scratch:
        write_topology(gpus, Path(scratch, "topology"))
        # They are preloaded by name, because LD_PRELOAD cannot hold a path that has a space.
        for library in [driver, *preloaded]:
            Path(scratch, library.name).symlink_to(library.resolve(strict=True))
        xnack = str(int(any(gpu.has("xnack") for gpu in gpus)))
        kept = {k: v for k, v in environment.items() if not k.startswith(_RUNTIME_SETTINGS)}
        yield searching([scratch, *libraries], kept) | {
            **_prepend(kept, "LD_PRELOAD", driver.name, *(library.name for library in preloaded)),
            # AddressSanitizer would refuse to come after them.
            **_prepend(kept, "ASAN_OPTIONS", "verify_asan_link_order=0"),
            "AMDGPU_SIMULATOR_TOPOLOGY": f"{scratch}/topology",
            "AMDGPU_SIMULATOR_GPUS": str(len(gpus)),
            "AMDGPU_SIMULATOR_XNACK": xnack,
            "HSA_XNACK": xnack,
            # There are no copy engines and no texture units.
            "HSA_ENABLE_SDMA": "0",
            "HSA_DISABLE_IMAGE": "1",
            # comgr's cache can answer for one compressed bundle with the code of another.
            "AMD_COMGR_CACHE": "0",
            "XDG_CACHE_HOME": scratch,
        }
