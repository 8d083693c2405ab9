"""Runs a program on one GPU that it has code for, and that no other `on_gpu` has meanwhile.

The lock is the kernel's, on the GPU's own device file. So it ends with this process, and it is the
same for all users, workspaces and sandboxes, each of which may have a /tmp of its own.
"""

import fcntl
import os
import shutil
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from .._detect.gpu import Gpu, Machine
from .._detect.kfd import DEVICES, TOPOLOGY, read_topology
from .._detect.native import TOPOLOGY_VARIABLE
from .._detect.visibility import HIP, ROCR, hide_gpus
from .._errors import TargetError
from .._formats.elf import Elf
from .._formats.region import Region
from .._ids.target_id import join_id
from .._planning.match import best_match
from .._shipped.entry import SPIRV
from .._shipped.host import read_elf
from .._shipped.scan import Scan
from .._simulator.loader import is_elf, needs_of
from .._table.table import table
from .child import own_environment, run_child

_POLL_SECONDS = 0.05
_VISIBILITY = (ROCR, *HIP)


def _device_code(program: Path, env: Mapping[str, str]) -> Iterator[frozenset[str]]:
    """The target IDs of each bundle and embed in the program and in its own libraries."""
    for path in [program, *needs_of(program, env).own_libraries] if is_elf(program) else []:
        with path.open("rb") as file:
            try:
                groups = read_elf(Elf(Region(file, 0, path.stat().st_size)), Scan()).groups
            except TargetError as error:
                raise TargetError(f"{path}: {error}") from None
        yield from (frozenset(entry.serves for entry in g.entries) for g in groups if g.entries)


def _full_id(gpu: Gpu, env: Mapping[str, str]) -> str:
    """With the settings that the runtime will give it."""
    known = table().processors.get(gpu.target_id)
    is_on = {"sramecc": gpu.has_sramecc, "xnack": env.get("HSA_XNACK") == "1"}
    settings = known.settings if known else ()
    return join_id(gpu.target_id, {name: "+" if is_on[name] else "-" for name in settings})


def _suitable(
    gpus: Sequence[Gpu], messages: list[str], program: Path, env: Mapping[str, str]
) -> list[Gpu]:
    visible = Machine(list(gpus), messages)
    hide_gpus(visible, env)
    if not visible.gpus:
        raise TargetError("; ".join(visible.messages))
    code = set(_device_code(program, env))
    lacking = [
        [ids for ids in code if SPIRV not in ids and not best_match(_full_id(gpu, env), ids)]
        for gpu in visible.gpus
    ]
    if all(lacking):
        names = ", ".join(dict.fromkeys(_full_id(gpu, env) for gpu in visible.gpus))
        built = ", ".join(min(map(sorted, lacking[0])))
        raise TargetError(
            f"no GPU here ({names}) runs {program.name}, which has code for {built}; "
            "build it with --@amdgpu_targets//:families=native"
        )
    return [gpu for gpu, lacks in zip(visible.gpus, lacking, strict=True) if not lacks]


def _lock_one(files: Sequence[Path]) -> int:
    """Waits for any of them, and returns its index. The lock lasts as long as this process."""
    is_first = True
    while True:
        for index, path in enumerate(files):
            descriptor = os.open(path, os.O_RDONLY)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return index
            except BlockingIOError:
                os.close(descriptor)
        if is_first:
            print("on_gpu: waiting for a GPU that another test has", file=sys.stderr, flush=True)
        is_first = False
        time.sleep(_POLL_SECONDS)


def run(command: list[str]) -> int:
    env = own_environment()
    if not command:
        raise TargetError("no program is named; use --run_under=@amdgpu_targets//amdgpu/run:on_gpu")
    if not (program := shutil.which(command[0])):
        raise TargetError(f"{command[0]} is no program that can be run")
    other = env.get(TOPOLOGY_VARIABLE)
    if not other and not TOPOLOGY.is_dir():
        raise TargetError(f"no GPU: there is no {TOPOLOGY}, so the amdgpu driver is not loaded")

    rest = {name: value for name, value in env.items() if name not in _VISIBILITY}
    machine = read_topology(Path(other or TOPOLOGY), rest, None if other else DEVICES)
    gpus = _suitable(machine.gpus, machine.messages, Path(program), env)
    gpu = gpus[_lock_one([gpu.file for gpu in gpus if gpu.file])]
    number = machine.gpus.index(gpu)
    print(f"on_gpu: GPU {number}, {gpu.target_id}", file=sys.stderr, flush=True)
    return run_child(command, rest | {ROCR: str(number)})
