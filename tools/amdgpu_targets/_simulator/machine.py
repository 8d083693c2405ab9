"""The environment in which a program sees one simulated GPU, and no other."""

import contextlib
import os
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from .topology import Gpu, write_topology

# These would hide the GPU, rename it, or change how the runtimes load code.
_RUNTIME_SETTINGS = ("HSA_", "HIP_", "ROCR_", "GPU_", "CUDA_VISIBLE_DEVICES")


def _prepend(first: str, rest: str | None) -> str:
    return f"{first}:{rest}" if rest else first


@contextlib.contextmanager
def simulate(
    gpu: Gpu, driver: Path, base: Mapping[str, str] = os.environ
) -> Iterator[dict[str, str]]:
    """Yields the environment to start a program in. `driver` is libamdgpu_simulator.so."""
    with tempfile.TemporaryDirectory(prefix="amdgpu_simulator") as scratch:
        write_topology(gpu, Path(scratch, "topology"))
        # It is preloaded by name, because LD_PRELOAD cannot hold a path that has a space.
        Path(scratch, driver.name).symlink_to(driver.resolve(strict=True))
        kept = {key: value for key, value in base.items() if not key.startswith(_RUNTIME_SETTINGS)}
        yield kept | {
            "LD_PRELOAD": _prepend(driver.name, base.get("LD_PRELOAD")),
            "LD_LIBRARY_PATH": _prepend(scratch, base.get("LD_LIBRARY_PATH")),
            "AMDGPU_SIMULATOR_TOPOLOGY": f"{scratch}/topology",
            "AMDGPU_SIMULATOR_XNACK": str(int(gpu.has("xnack"))),
            # There are no copy engines and no texture units.
            "HSA_ENABLE_SDMA": "0",
            "HSA_DISABLE_IMAGE": "1",
            # comgr's cache can answer for one compressed bundle with the code of another.
            "AMD_COMGR_CACHE": "0",
            "XDG_CACHE_HOME": scratch,
        }
