"""Describes a machine with one CPU and one GPU, as the kernel driver does in /sys."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

# As amdgpu/simulator/driver/ioctl.c has them.
_GPU_ID = 1
_MEMORY_BYTES = 8 << 30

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


def _gpu_properties(gpu: Gpu) -> dict[str, int]:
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
        "location_id": 256,
        "drm_render_minor": 128,
    }


def write_topology(gpu: Gpu, folder: Path) -> None:
    files: dict[str, int | dict[str, int]] = {
        "generation_id": 1,
        "system_properties": {"platform_oem": 0},
        "nodes/0/gpu_id": 0,
        "nodes/1/gpu_id": _GPU_ID,
        "nodes/1/caches/0/properties": {
            "processor_id_low": 4096,
            "level": 1,
            "size": 16,
            "cache_line_size": 64,
            "type": 9,  # data, of a compute unit
            "sibling_map": 1,
        },
    }
    for node, own in enumerate([{"cpu_cores_count": 1, "simd_count": 0}, _gpu_properties(gpu)]):
        files[f"nodes/{node}/properties"] = own | {"mem_banks_count": 1, "io_links_count": 1}
        files[f"nodes/{node}/mem_banks/0/properties"] = {
            "heap_type": node,  # system memory, then GPU memory that the CPU can reach
            "size_in_bytes": _MEMORY_BYTES,
            "flags": 0,
            "width": 64,
            "mem_clk_max": 1000,
        }
        files[f"nodes/{node}/io_links/0/properties"] = {
            "type": 2,  # PCIe
            "node_from": node,
            "node_to": 1 - node,
            "weight": 20,
            "flags": 1,
        }
    for name, content in files.items():
        lines = [content] if isinstance(content, int) else [f"{k} {v}" for k, v in content.items()]
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("".join(f"{line}\n" for line in lines))
