"""Runs a program on the simulated driver.

Before `--` are the rule's arguments: NAME=VALUE for the fields of probe.Tools, and has_rocm_rpath.
The user's follow: the machine's GPUs, with commas between them, and the command.
"""

import shutil
import sys
from pathlib import Path

from .._detect.native import TOPOLOGY_VARIABLE
from .._errors import TargetError, quote
from .._ids.target_id import join_id, split_id
from .._names.lists import split_list
from .._planning.selection import parse_selection
from .._simulator.machine import simulate
from .._simulator.probe import ProbeError, Tools, why_unknown
from .._simulator.topology import MAX_GPUS, Gpu
from .._table.table import table
from .child import own_environment, run_child

_USAGE = '--run_under="@amdgpu_targets//amdgpu/run:simulated gfx942"'


def _gpu(text: str) -> Gpu:
    name, given = split_id(parse_selection(text)[0])
    p = table().processors.get(name)
    if not p or p.is_generic:
        raise TargetError(f"{quote(text)} is not one GPU; name one, as in {_USAGE}")
    full = join_id(name, {setting: given.get(setting, "-") for setting in p.settings})
    return Gpu(full, p.isa_version, p.wave_sizes[0], p.wgp_mode, p.lds_bytes, p.max_waves_per_eu)


def _warn_of_unknown(tools: Tools, gpus: list[Gpu]) -> None:
    """It is no error, since the program may bring another ROCm."""
    for gpu in dict.fromkeys(gpus):
        try:
            why = why_unknown(tools, gpu, "rocr") or why_unknown(tools, gpu, "hip")
        except ProbeError as error:
            why = str(error)
        if why:
            message = f"the toolchain's ROCm does not know {gpu.target_id} ({why})"
            print(f"simulated: warning: {message}", file=sys.stderr)


def run(arguments: list[str]) -> int:
    end = arguments.index("--")
    given = dict(argument.split("=", 1) for argument in arguments[:end])
    words = arguments[end + 1 :]
    if len(words) < 2 or "/" in words[0] or not split_list(words[0]):
        raise TargetError(f"give a GPU and then a program, as in {_USAGE}")
    gpus, command = [_gpu(item) for item in split_list(words[0])], words[1:]
    if len(gpus) > MAX_GPUS:
        raise TargetError(f"{len(gpus)} GPUs are named; the limit is {MAX_GPUS}")
    if not shutil.which(command[0]):
        raise TargetError(
            f"{command[0]} is no program that can be run; put commas, and no spaces, between GPUs"
        )

    names = ", ".join(gpu.target_id for gpu in gpus)
    print(f"The driver is simulated, as {names}: no kernel executes.", file=sys.stderr)
    folders = []
    if given.keys() >= {*Tools._fields}:
        tools = Tools(*(Path(given[name]) for name in Tools._fields))
        _warn_of_unknown(tools, gpus)
        folders = [] if given["has_rocm_rpath"] == "True" else tools.folders
    with simulate(gpus, Path(given["driver"]), folders, environment=own_environment()) as env:
        return run_child(command, env | {TOPOLOGY_VARIABLE: env["AMDGPU_SIMULATOR_TOPOLOGY"]})
