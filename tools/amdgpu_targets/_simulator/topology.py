"""Describes a machine with one CPU and some GPUs, as the kernel driver does in /sys."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

# As amdgpu/simulator/driver/ioctl.c has it. There too, a GPU's ID is its node's number.
_MEMORY_BYTES = 8 << 30

MAX_GPUS = 64
_COMPUTE_UNITS = 4
_WIDE_DOORBELLS = 2 << 12
_SRAMECC = 1 << 26


class Gpu(NamedTuple):
    """A GPU in one mode. The fields after the first are the table's facts of those names."""

    target_id: str
    """A setting that it leaves out is off."""
    isa_version: str
    wave_size: int
    wgp_mode: bool
    lds_bytes: int
    max_waves_per_eu: int

    def has(self, setting: str) -> bool:
        return f"{setting}+" in self.target_id.split(":")


def _gpu_properties(gpu: Gpu, node: int) -> dict[str, int]:
    major, minor, stepping = map(int, gpu.isa_version.split("."))
    simds = 2 if gpu.wgp_mode else 4
    return {
        "gfx_target_version": major * 10000 + minor * 100 + stepping,
        "capability": _WIDE_DOORBELLS | _SRAMECC * gpu.has("sramecc"),
        "wave_front_size": gpu.wave_size,
        "lds_size_in_kb": gpu.lds_bytes // 1024,
        "max_waves_per_simd": gpu.max_waves_per_eu,
        "simd_per_cu": simds,
        "simd_count": simds * _COMPUTE_UNITS,
        # The rest only has to be plausible.
        "cu_per_simd_array": _COMPUTE_UNITS,
        "array_count": 1,
        "simd_arrays_per_engine": 1,
        "num_xcc": 1,
        "simd_id_base": 4096,
        "caches_count": 1,
        "max_slots_scratch_cu": 32,
        "num_cp_queues": 24,
        "max_engine_clk_fcompute": 1000,
        "fw_version": 999,
        "vendor_id": 0x1002,
        "device_id": 0xFFFF,  # No product's, or the runtime would take the processor from it.
        "location_id": node << 8,
        "drm_render_minor": 127 + node,
    }


def write_topology(gpus: Sequence[Gpu], folder: Path) -> None:
    files: dict[str, int | dict[str, int]] = {
        "generation_id": 1,
        "system_properties": {"platform_oem": 0},
    }
    nodes = [{"cpu_cores_count": 1, "simd_count": 0}]
    nodes += [_gpu_properties(gpu, node) for node, gpu in enumerate(gpus, 1)]
    for node, own in enumerate(nodes):
        peers = range(1) if node else range(1, len(nodes))
        files[f"nodes/{node}/gpu_id"] = node
        files[f"nodes/{node}/properties"] = own | {
            "mem_banks_count": 1,
            "io_links_count": len(peers),
        }
        files[f"nodes/{node}/mem_banks/0/properties"] = {
            "heap_type": min(node, 1),  # system memory, or GPU memory that the CPU can reach
            "size_in_bytes": _MEMORY_BYTES,
            "flags": 0,
            "width": 64,
            "mem_clk_max": 1000,
        }
        for link, peer in enumerate(peers):
            files[f"nodes/{node}/io_links/{link}/properties"] = {
                "type": 2,  # PCIe
                "node_from": node,
                "node_to": peer,
                "weight": 20,
                "flags": 1,
            }
        if node:
            files[f"nodes/{node}/caches/0/properties"] = {
                "processor_id_low": 4096,
                "level": 1,
                "size": 16,
                "cache_line_size": 64,
                "type": 9,  # data, of a compute unit
                "sibling_map": 1,
            }
    for name, content in files.items():
        lines = [content] if isinstance(content, int) else [f"{k} {v}" for k, v in content.items()]
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("".join(f"{line}\n" for line in lines))
