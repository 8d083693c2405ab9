"""Writes compile_commands.json for the device and HIP sources of a Bazel workspace.

An editor then shows each source as it is compiled for one GPU. Entries that other tools wrote stay.

example:
  bazel run @amdgpu_targets//tools:amdgpu-targets -- compile-commands gfx1100 //kernels/...
"""

import os
import shlex
from argparse import ArgumentParser, Namespace

from .._editor import database
from .._editor.bazel import Bazel
from .._errors import TargetError, quote
from .._planning.plan import plan
from .answer import Answer


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("gpu", metavar="GPU", help="one GPU, such as gfx1100")
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="patterns; default: //...")
    parser.add_argument(
        "--bazel",
        default=os.environ.get("BAZEL") or "bazel",
        metavar="COMMAND",
        help="with any startup options; default: $BAZEL, or bazel",
    )
    parser.add_argument(
        "--option",
        action="append",
        default=[],
        help="one more for Bazel, as in --option=--config=rocm; repeatable",
    )
    parser.add_argument(
        "--module", default="amdgpu_targets", metavar="NAME", help="its `repo_name`, if it has one"
    )


def _command(text: str) -> list[str]:
    try:
        return [text] if os.path.isfile(text) else shlex.split(text) or ["bazel"]
    except ValueError as error:
        raise TargetError(f"--bazel {quote(text)}: {error}") from None


def run(args: Namespace) -> Answer:
    planned = plan(args.gpu, policy="exact")
    if len(planned.code_objects) != 1 or len(planned.gpus) != 1:
        raise TargetError(f"{quote(args.gpu)} is not one GPU; name one, such as gfx1100")
    bazel = Bazel(_command(args.bazel), args.option, args.module)
    folders = bazel.folders()
    path = folders.workspace / "compile_commands.json"
    old = database.read(path)

    # A library with its own `families` may lack the GPU, and is then shown for one that it has.
    commands = bazel.commands(
        planned.code_objects[0], args.targets or ["//..."], folders.execution_root
    )
    by_file: dict[str, database.Entry] = {}
    for command in sorted(commands, key=lambda each: planned.gpus[0] not in each["serves"]):
        file, *arguments = map(folders.resolve, [command["file"], *command["arguments"]])
        by_file.setdefault(file, database.entry(folders.workspace, file, arguments))
    if not by_file:
        return Answer([], {"sources": []}, False, ["these targets have no device or HIP source"])

    database.write(path, database.merged(old, [by_file[file] for file in sorted(by_file)]))
    line = f"wrote {path}: {len(by_file)} sources, for {planned.gpus[0]}"
    return Answer([line], {"sources": sorted(by_file)})
