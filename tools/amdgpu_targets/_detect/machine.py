"""Picks the reader for a source, and adds what the table can say of each GPU."""

import os
import sys
from contextlib import nullcontext
from pathlib import Path

from .._errors import TargetError
from .._ids.target_id import split_id
from .._names.products import gpus_mentioned
from .._table.table import table
from .gpu import OVERRIDE, Gpu, Machine
from .kfd import DEVICES, TOPOLOGY, read_topology
from .tool_output import read_output
from .visibility import HIP, ROCR

MAX_BYTES = 16 << 20
_LONGEST_PRODUCT = 200
NO_TOPOLOGY = (
    f"no GPU: there is no {TOPOLOGY}, so the amdgpu driver is not loaded; "
    "where ROCm works without it, as on WSL, use `rocminfo | amdgpu-targets detect -`"
)


def _read_text(source: str) -> Machine:
    if source == "-" and sys.stdin is None:
        raise TargetError("standard input is closed; pipe a tool's output in, or name a file")
    with nullcontext(sys.stdin.buffer) if source == "-" else open(source, "rb") as file:
        data = file.read(MAX_BYTES + 1)
    try:
        if len(data) > MAX_BYTES:
            raise TargetError(f"it is over {MAX_BYTES >> 20} MiB; give only the tool's output")
        machine = read_output(data.decode("utf-8-sig", errors="replace"))
    except TargetError as error:
        raise TargetError(f"{'standard input' if source == '-' else source}: {error}") from None
    for variable in filter(os.environ.get, (OVERRIDE, ROCR, HIP[0])):
        machine.messages.append(f"{variable} is set here; the text is reported as the tool saw it")
    return machine


def _annotate(gpu: Gpu) -> None:
    name = split_id(gpu.target_id)[0]
    if not (known := table().processors.get(name)):
        gpu.notes.append("not in the table")
    if gpu.product:
        gpu.product = "".join(filter(str.isprintable, " ".join(gpu.product.split())))
        real = gpus_mentioned(gpu.product[:_LONGEST_PRODUCT])
        if real and not {name.partition("-")[0], known and known.replaced_by} & {*real}:
            gpu.notes.append(f"that product is a {' or '.join(real)}; {OVERRIDE} was probably set")
    if gpu.loads_no_generics:
        gpu.notes.append("this ROCm lists no generic ISA, so generic code objects may not load")


def detect(source: str | None) -> Machine:
    """The GPUs of this machine, of a copied topology, or of a tool's output (`-` is stdin)."""
    if source is None and not TOPOLOGY.is_dir():
        return Machine([], [NO_TOPOLOGY])
    if source is None or (source != "-" and os.path.isdir(source)):
        machine = read_topology(Path(source or TOPOLOGY), os.environ, None if source else DEVICES)
    else:
        machine = _read_text(source)
    for gpu in machine.gpus:
        _annotate(gpu)
    return machine
