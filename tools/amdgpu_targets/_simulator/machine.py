"""The environment in which a program sees one simulated GPU, and no other."""

from __future__ import annotations

import contextlib
import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from .topology import Gpu, write_topology

# These would hide the GPU, rename it, or change how the runtimes load code.
_RUNTIME_SETTINGS = ("HSA_", "HIP_", "ROCR_", "GPU_", "CUDA_VISIBLE_DEVICES")


def _prepend(variable: str, *items: str | Path) -> dict[str, str]:
    return {variable: ":".join(str(item) for item in [*items, os.environ.get(variable)] if item)}


def searching(folders: Sequence[str | Path]) -> dict[str, str]:
    """The variable by which the loader searches these folders first."""
    return _prepend("LD_LIBRARY_PATH", *folders)


@contextlib.contextmanager
def simulate(
    gpu: Gpu, driver: Path, libraries: Sequence[Path] = (), preloaded: Sequence[Path] = ()
) -> Iterator[dict[str, str]]:
    """Yields the environment to start a program in.

    `driver` is libamdgpu_simulator.so, and `libraries` are folders for the loader to search first.
    `preloaded` are other libraries that go before the program's own.
    """
    with tempfile.TemporaryDirectory(prefix="amdgpu_simulator") as scratch:
        write_topology(gpu, Path(scratch, "topology"))
        # They are preloaded by name, because LD_PRELOAD cannot hold a path that has a space.
        for library in [driver, *preloaded]:
            Path(scratch, library.name).symlink_to(library.resolve(strict=True))
        kept = {k: v for k, v in os.environ.items() if not k.startswith(_RUNTIME_SETTINGS)}
        yield kept | {
            **_prepend("LD_PRELOAD", driver.name, *(library.name for library in preloaded)),
            # AddressSanitizer would refuse to come after them.
            **_prepend("ASAN_OPTIONS", "verify_asan_link_order=0"),
            **searching([scratch, *libraries]),
            "AMDGPU_SIMULATOR_TOPOLOGY": f"{scratch}/topology",
            "AMDGPU_SIMULATOR_XNACK": str(int(gpu.has("xnack"))),
            # There are no copy engines and no texture units.
            "HSA_ENABLE_SDMA": "0",
            "HSA_DISABLE_IMAGE": "1",
            # comgr's cache can answer for one compressed bundle with the code of another.
            "AMD_COMGR_CACHE": "0",
            "XDG_CACHE_HOME": scratch,
        }
