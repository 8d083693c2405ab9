"""Says for each GPU which code object runs on it, or why none does and what to build.

Code objects and bundles count together, as one library. In a host program or library, every bundle
has to serve the GPU. A GPU without settings has to be served in every mode.

example:
  amdgpu-targets check bazel-bin/examples/blit/*.hsaco --gpus gfx1151,gfx90a:xnack-
"""

from argparse import ArgumentParser, Namespace

from .._advice.coverage import check, fixing_flags, gpus_to_check
from .._binary.contents import read_contents
from .._detect.machine import detect
from .answer import Answer, columns


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="as `inspect` takes")
    add("--gpus", action="append", metavar="SELECTION", help="default: the GPUs that are detected")
    add("--machine", metavar="FILE|DIR|-", help="detect them here, as `detect` does")


def run(args: Namespace) -> Answer:
    contents = [read_contents(path) for path in args.files]
    gpus = gpus_to_check(args.gpus) if args.gpus else []
    messages = []
    if args.machine or not args.gpus:
        machine = detect(args.machine)
        gpus += machine.gpus
        messages = machine.messages + [f"{g.target_id}: {n}" for g in machine.gpus for n in g.notes]
    if not gpus:
        messages.append("name the GPUs to check with --gpus")

    verdicts = check(contents, gpus)
    rows = [
        [v.gpu, "yes", ", ".join(v.code_objects)] if not v.cause else [v.gpu, "no", v.cause]
        for v in verdicts
    ]
    flags = fixing_flags(contents, verdicts)
    data = {
        "gpus": [
            {"gpu": v.gpu, "runs": not v.cause, "code_objects": v.code_objects, "cause": v.cause}
            for v in verdicts
        ],
        "fix": flags,
    }
    lines = columns(rows) + ([f"fix: build with {flags}"] if flags else [])
    return Answer(lines, data, bool(gpus) and not any(v.cause for v in verdicts), messages)
