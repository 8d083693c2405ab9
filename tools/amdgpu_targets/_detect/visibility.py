"""Applies the variables that hide GPUs from a process, by the rules of ROCr and of HIP."""

import re
from collections.abc import Mapping

from .gpu import Gpu, Machine

ROCR = "ROCR_VISIBLE_DEVICES"
# HIP reads the first of these that is set.
HIP = ("HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES")


def _indexes(item: str, gpus: list[Gpu]) -> list[int]:
    """The GPUs of a number, or of the start of a UUID. A card's partitions may share theirs."""
    if re.fullmatch(r"[0-9]{1,9}", item):
        return [int(item)] if int(item) < len(gpus) else []
    if not re.fullmatch(r"GPU-\w+", item):
        return []
    return [index for index, gpu in enumerate(gpus) if (gpu.uuid or "").startswith(item)]


def _chosen_by_rocr(value: str, gpus: list[Gpu]) -> list[int]:
    """The list ends at the first item that is not one GPU, or is one for the second time."""
    chosen: list[int] = []
    for item in value.lower().split(","):
        fits = _indexes(item.strip().replace("gpu-", "GPU-"), gpus)
        if len(fits) != 1 or fits[0] in chosen:
            break
        chosen += fits
    return chosen


def _chosen_by_hip(value: str, gpus: list[Gpu]) -> list[int]:
    """HIP takes no spaces and no other letter case, but the first GPU that fits, and a repeat."""
    chosen = []
    for item in value.split(","):
        if not (fits := _indexes(item, gpus)):
            break
        chosen.append(fits[0])
    return list(dict.fromkeys(chosen))


def hide_gpus(machine: Machine, environment: Mapping[str, str]) -> None:
    """Leaves the GPUs that a HIP program would see, in its order. HIP counts what ROCr left."""
    hip = next((name for name in HIP if name in environment), HIP[0])
    for variable, choose in ((ROCR, _chosen_by_rocr), (hip, _chosen_by_hip)):
        if variable in environment:
            chosen = choose(environment[variable], machine.gpus)
            hidden = [gpu.target_id for i, gpu in enumerate(machine.gpus) if i not in chosen]
            machine.gpus = [machine.gpus[index] for index in chosen]
            if hidden:
                start = "" if chosen else "no GPU: "
                machine.messages.append(f"{start}{variable} hides {', '.join(hidden)}")
