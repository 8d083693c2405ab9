"""Reads the topology that the kernel's KFD driver publishes."""

import re
from collections.abc import Mapping
from pathlib import Path

from .._errors import TargetError, quote
from .._table.table import table
from .gpu import OVERRIDE, Gpu, Machine, name_of_kfd_number, name_of_version
from .visibility import hide_gpus

TOPOLOGY = Path("/sys/class/kfd/kfd/topology")
DEVICES = Path("/dev/dri")
_MAX_PROPERTIES = 1 << 16
_REVISION, _SRAMECC = 0xF << 22, 1 << 26  # of `capability`


def _properties(node: Path) -> dict[str, int]:
    with (node / "properties").open(encoding="utf-8-sig", errors="replace") as file:
        pairs = re.findall(
            r"^[ \t]*(\w+)[ \t]+([0-9]{1,20})[ \t]*$", file.read(_MAX_PROPERTIES), re.M
        )
    return {key: int(value) for key, value in pairs}


def _name(properties: Mapping[str, int], environment: Mapping[str, str]) -> str:
    """ROCr gives the first silicon of a GPU its strict name only when told to."""
    name = name_of_kfd_number(properties["gfx_target_version"])
    is_first = not properties.get("capability", _REVISION) & _REVISION
    is_wanted = environment.get("HSA_DISABLE_GFX12_STRICT") == "0"
    strict = f"{name}-strict"
    return strict if is_first and is_wanted and strict in table().processors else name


def _as_the_runtime_sees(name: str, node: int, environment: Mapping[str, str]) -> Gpu:
    variable = f"{OVERRIDE}_{node}" if f"{OVERRIDE}_{node}" in environment else OVERRIDE
    if not (value := environment.get(variable)):
        return Gpu(name)
    if not (version := re.fullmatch(r"\s*([0-9]{1,3})\.([0-9]{1,3})\.([0-9]{1,3})\s*", value)):
        raise TargetError(f"{variable} is {quote(value)}; write it like 11.0.0, or unset it")
    seen = name_of_version(*map(int, version.groups()))
    return Gpu(seen, notes=[] if seen == name else [f"{variable}={value.strip()} hides a {name}"])


def read_topology(
    folder: Path, environment: Mapping[str, str], devices: Path | None = None
) -> Machine:
    """The GPUs under `folder`/nodes, as a process with this environment sees them.

    The runtime passes over a GPU whose render node is not in `devices`, if that is given.
    """
    if not (folder / "nodes").is_dir():
        raise TargetError(f"{folder} holds no nodes/; give a copy of {TOPOLOGY}")
    machine = Machine()
    nodes = (node for node in (folder / "nodes").iterdir() if node.name.isdecimal())
    usable = 0  # The runtime numbers the nodes that it can use, the CPU's among them.
    for node in sorted(nodes, key=lambda node: int(node.name)):
        try:
            properties = _properties(node)
        except OSError as error:
            # A container is refused the nodes of GPUs that it was not given.
            machine.messages.append(f"node {node.name} cannot be read: {error.strerror}")
            continue
        minor = properties.get("drm_render_minor")
        if devices and minor and not (render := devices / f"renderD{minor}").exists():
            machine.messages.append(f"node {node.name} cannot be used: there is no {render}")
            continue
        if properties.get("gfx_target_version"):
            gpu = _as_the_runtime_sees(_name(properties, environment), usable, environment)
            if unique_id := properties.get("unique_id"):
                gpu.uuid = f"GPU-{unique_id:016x}"
            gpu.has_sramecc = bool(properties.get("capability", 0) & _SRAMECC)
            gpu.file = render if devices and minor else node
            machine.gpus.append(gpu)
        elif properties.get("simd_count"):
            machine.messages.append(f"node {node.name} has no gfx_target_version; use rocminfo")
            machine.unnamed_nodes.append(node.name)
        elif not properties:
            machine.messages.append(f"node {node.name} has empty properties; copy the files again")
            machine.unnamed_nodes.append(node.name)
        usable += 1
    if not machine.gpus:
        machine.messages.append(f"no GPU: no node of {folder} names one")
    hide_gpus(machine, environment)
    return machine
