"""Prints one line for each GPU, starting with its target ID.

Without an argument it reads this machine's KFD topology. It also reads a copy of one (the folder
that holds nodes/), saved output of tools such as rocminfo, rocm-smi, clinfo and lspci, and logs of
programs such as PyTorch, llama.cpp and ollama. A list of build targets is not taken for a machine.

example:
  ssh gpu-box rocminfo | amdgpu-targets detect -
"""

from argparse import ArgumentParser, Namespace

from .._detect.machine import detect
from .answer import Answer, columns


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", nargs="?", metavar="FILE|DIR|-", help="default: this machine")


def run(args: Namespace) -> Answer:
    machine = detect(args.source)
    rows = [
        [gpu.target_id, "  ".join([*filter(None, [gpu.product]), *(f"({n})" for n in gpu.notes)])]
        for gpu in machine.gpus
    ]
    gpus = [
        {"target_id": g.target_id, "product": g.product, "notes": g.notes} for g in machine.gpus
    ]
    data = {"gpus": gpus, "messages": machine.messages}
    return Answer(columns(rows), data, bool(gpus), machine.messages)
