"""Prints the canonical form of a target ID. It is as strict as LLVM's parser.

examples:
  amdgpu-targets target-id gfx90a:xnack+:sramecc-
  amdgpu-targets target-id amdgcn-amd-amdhsa--fiji
"""

from argparse import ArgumentParser, Namespace

from .._ids.parser import TargetID
from .answer import Answer


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="a target ID, alone or after a triple")


def run(args: Namespace) -> Answer:
    parsed = TargetID.parse(args.id)
    data = {"target_id": str(parsed), "full_name": parsed.full_name, **parsed._asdict()}
    return Answer([str(parsed) or parsed.full_name], data)
