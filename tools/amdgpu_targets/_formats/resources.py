"""What each kernel of a code object takes of the GPU, and how many of its waves fit at once.

Occupancy is the figure that LLVM prints for the kernel. `facts` is always a processor's entry in
amdgpu/target_map.bzl.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Mapping
from typing import Any, NamedTuple

from .._errors import TargetError, quote
from . import elf
from .code_object import CodeObject, Descriptor, code_object_version

# What a compute unit has. Where two of them form a work-group processor, they share the SIMDs.
_SIMDS = 4
_BARRIERS = 16

# LLVM 20 began to count on the best workgroup size that a kernel allows, instead of the largest.
_BEST_SIZE_SINCE = 20
# LLVM 23 began to round LDS and SGPRs up as they are allocated, with the trap handler's SGPRs.
ROUNDS_UP_SINCE = 23
_TRAP_SGPRS = 16
# Before that, it took one of ten waves away past each of these steps, by the SGPRs of a SIMD.
_SGPR_STEPS = {512: (48, 56, 64, 72, 80), 800: (80, 88, 100)}
_LLVM_IF_UNSTATED = 22


class Resources(NamedTuple):
    name: str
    """The symbol, as the runtime looks it up."""
    vgprs: int
    """With the accumulation registers, where the two kinds share a register file."""
    sgprs: int
    spills: int
    """Spilled VGPRs and SGPRs."""
    scratch_bytes: int
    """For each lane, without a dynamic stack."""
    lds_bytes: int
    """For each workgroup, without what a launch adds."""
    wave_size: int
    max_workgroup_size: int
    occupancy: int | None
    """Waves on one SIMD. None without the processor's facts, or the kernel's descriptor."""


def _round_up(number: int, step: int) -> int:
    return number + -number % step


def waves_by_vgprs(vgprs: int, total: int, granule: int) -> int:
    return max(1, total // _round_up(vgprs, granule))


def _waves_by_sgprs(used: int, claimed: int, facts: Mapping[str, Any], llvm: int) -> int:
    total: int = facts["sgpr_total"]
    if facts["sgpr_granule"] >= facts["sgpr_addressable"]:  # each wave has a full set
        return int(facts["max_waves_per_eu"])
    if llvm < ROUNDS_UP_SINCE and total in _SGPR_STEPS:
        return 10 - bisect_left(_SGPR_STEPS[total], used)
    return total // (_round_up(claimed, facts["sgpr_granule"]) + _TRAP_SGPRS)


def _waves_by_workgroup(
    kernel: Resources, is_size_fixed: bool, is_wgp_mode: bool, facts: Mapping[str, Any], llvm: int
) -> int:
    """What LDS and barriers allow, as a workgroup stays on one unit."""
    units = 2 if is_wgp_mode else 1
    simds = _SIMDS // 2 * units if facts["wgp_mode"] else _SIMDS
    slots = facts["max_waves_per_eu"] * simds
    lds = _round_up(kernel.lds_bytes, facts["lds_granule"] if llvm >= ROUNDS_UP_SINCE else 1)
    by_lds = facts["lds_bytes"] * units // max(lds, 1)

    largest = max(1, _round_up(kernel.max_workgroup_size, kernel.wave_size) // kernel.wave_size)
    # A workgroup of one wave needs no barrier.
    groups = min(by_lds, slots // largest, _BARRIERS * units if largest > 1 else slots)
    waves = groups * largest
    if not is_size_fixed and 0 < (small := min(by_lds, slots)) > waves:
        waves = small * min(slots // small, largest)
    return max(1, _round_up(waves, simds) // simds)


def _occupancy(
    kernel: Resources,
    metadata: Mapping[str, Any],
    descriptor: Descriptor,
    facts: Mapping[str, Any],
    version: int,
    llvm: int,
) -> int:
    # The descriptor may claim more registers than the code uses, which is how LLVM holds a kernel
    # to its `amdgpu_waves_per_eu`. A wave of twice the lanes gets half of each figure.
    total, granule, block = (
        facts[key] * facts["wave_sizes"][0] // kernel.wave_size
        for key in ("vgpr_total", "vgpr_granule", "vgpr_block")
    )
    is_wgp_mode = facts["wgp_mode"] and bool(
        metadata.get(".workgroup_processor_mode", version >= 5 or descriptor.is_wgp_mode)
    )
    is_size_fixed = llvm < _BEST_SIZE_SINCE or ".reqd_workgroup_size" in metadata
    return min(
        int(facts["max_waves_per_eu"]),
        waves_by_vgprs(descriptor.vgpr_blocks * block, total, granule),
        _waves_by_sgprs(kernel.sgprs, descriptor.sgprs, facts, llvm),
        _waves_by_workgroup(kernel, is_size_fixed, is_wgp_mode, facts, llvm),
    )


def _stated_llvm(code_object: CodeObject) -> int:
    section = code_object.find_section(".comment")
    comment = code_object.region(section, "an ELF comment").peek(0, 4096) if section else b""
    found = re.findall(rb"clang version (\d{1,3})", comment) or re.findall(
        rb"LLD (\d{1,3})", comment
    )
    return int(found[0]) if found else _LLVM_IF_UNSTATED


def _figures(name: str, metadata: Mapping[str, Any], descriptor: Descriptor | None) -> Resources:
    def figure(key: str) -> int:
        value = metadata.get(key, 0)
        if not isinstance(value, int) or value < 0:
            raise TargetError(f"the kernel {quote(name)} has no valid {key}; it is damaged")
        return value

    return Resources(
        name,
        vgprs=figure(".vgpr_count"),
        sgprs=figure(".sgpr_count"),
        spills=figure(".vgpr_spill_count") + figure(".sgpr_spill_count"),
        scratch_bytes=figure(".private_segment_fixed_size"),
        lds_bytes=figure(".group_segment_fixed_size"),
        wave_size=descriptor.wave_size if descriptor else figure(".wavefront_size"),
        max_workgroup_size=figure(".max_flat_workgroup_size"),
        occupancy=None,
    )


def resources(
    code_object: CodeObject, facts: Mapping[str, Any] | None, llvm: int | None = None
) -> list[Resources]:
    """Each kernel's figures. `llvm` is the release that built it, by default as the file says."""
    llvm = llvm or _stated_llvm(code_object)
    version = code_object_version(code_object.header)
    symbols = code_object.descriptors(elf.SHT_DYNSYM) or code_object.descriptors()
    result = []
    for name, metadata in code_object.kernels.items():
        descriptor = code_object.descriptor(symbols[name]) if name in symbols else None
        kernel = _figures(name, metadata, descriptor)
        if facts and descriptor:
            waves = _occupancy(kernel, metadata, descriptor, facts, version, llvm)
            kernel = kernel._replace(occupancy=waves)
        result.append(kernel)
    return result
