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
from .._detect.machine import NO_TOPOLOGY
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
from .xnack import xnack_modes

_POLL_SECONDS = 0.05
_VISIBILITY = (ROCR, *HIP)


def _read(folder: Path, env: Mapping[str, str]) -> Machine:
    return read_topology(folder, env, DEVICES if folder == TOPOLOGY else None)


def _device_code(program: Path, env: Mapping[str, str]) -> Iterator[frozenset[str]]:
    """The target IDs of each bundle and embed in the program and in its own libraries."""
    for path in [program, *needs_of(program, env).own_libraries] if is_elf(program) else []:
        with path.open("rb") as file:
            try:
                groups = read_elf(Elf(Region(file, 0, path.stat().st_size)), Scan()).groups
            except TargetError as error:
                raise TargetError(f"{path}: {error}") from None
        yield from (frozenset(entry.serves for entry in g.entries) for g in groups if g.entries)


def _full_ids(gpu: Gpu, env: Mapping[str, str]) -> list[str]:
    """With the settings that the runtime will give it. Two, if its xnack mode is not known."""
    known = table().processors.get(gpu.target_id)
    settings = known.settings if known else ()
    fixed = {"sramecc": "+" if gpu.has_sramecc else "-"} if "sramecc" in settings else {}
    if "xnack" not in settings:
        return [join_id(gpu.target_id, fixed)]
    return [join_id(gpu.target_id, fixed | {"xnack": mode}) for mode in xnack_modes(env)]


def _lacks(full_id: str, code: set[frozenset[str]]) -> list[frozenset[str]]:
    return [ids for ids in code if SPIRV not in ids and not best_match(full_id, ids)]


def _advice(gpus: Sequence[Gpu]) -> str:
    """`native` is the GPUs themselves, so it is no help if the runtime takes them for others."""
    flag = "--@amdgpu_targets//:families"
    if not (overrides := dict.fromkeys(note for gpu in gpus for note in gpu.notes)):
        return f"build it with {flag}=native"
    seen = ",".join(dict.fromkeys(gpu.target_id for gpu in gpus))
    return f"{', '.join(overrides)}, so build it with {flag}={seen}, or unset that variable"


def _suitable(
    gpus: Sequence[Gpu], messages: list[str], program: Path, env: Mapping[str, str]
) -> list[Gpu]:
    visible = Machine(list(gpus), messages)
    hide_gpus(visible, env)
    if not visible.gpus:
        raise TargetError("; ".join(visible.messages))
    code = set(_device_code(program, env))
    modes = [(gpu, full_id) for gpu in visible.gpus for full_id in _full_ids(gpu, env)]
    if served := [gpu for gpu, full_id in modes if not _lacks(full_id, code)]:
        return [gpu for gpu in visible.gpus if gpu in served]
    names = list(dict.fromkeys(full_id for _, full_id in modes))
    built = ", ".join(min(map(sorted, _lacks(names[0], code))))
    raise TargetError(
        f"no GPU here ({', '.join(names)}) runs {program.name}, which has code for {built}; "
        + _advice(visible.gpus)
    )


def _discrete_first(gpus: Sequence[Gpu], folder: Path) -> list[Gpu]:
    """Reads the topology again, because an override gives all GPUs one name."""
    integrated = {p.name for p in table().current if p.kind == "igpu"}
    later = {gpu.file for gpu in _read(folder, {}).gpus if gpu.target_id in integrated}
    return sorted(gpus, key=lambda gpu: gpu.file in later)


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
    folder = Path(env.get(TOPOLOGY_VARIABLE) or TOPOLOGY)
    if folder == TOPOLOGY and not folder.is_dir():
        raise TargetError(f"{NO_TOPOLOGY}, build for those GPUs, and leave out on_gpu")

    rest = {name: value for name, value in env.items() if name not in _VISIBILITY}
    machine = _read(folder, rest)
    gpus = _discrete_first(_suitable(machine.gpus, machine.messages, Path(program), env), folder)
    gpu = gpus[_lock_one([gpu.file for gpu in gpus if gpu.file])]
    number = machine.gpus.index(gpu)
    print(f"on_gpu: GPU {number}, {gpu.target_id}", file=sys.stderr, flush=True)
    return run_child(command, rest | {ROCR: str(number)})
