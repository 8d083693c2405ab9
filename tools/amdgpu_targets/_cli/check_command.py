"""Says for each GPU which code object runs on it, or why none does and what to build.

Code objects and bundles that are named count together, as one library. In a program or library,
every bundle has to serve the GPU, and in a folder or an archive, every library. A GPU without
settings has to be served in every mode.

examples:
  amdgpu-targets check torch-2.8.0+rocm6.4-cp312-cp312-linux_x86_64.whl --gpus gfx1151 --rocm 6.4
  amdgpu-targets check bazel-bin/examples/blit/*.hsaco --gpus gfx1151,gfx90a:xnack-
"""

from argparse import ArgumentParser, Namespace

from .._detect.machine import detect
from .._shipped.coverage import Verdict, check, fixing_flags, gpus_to_check
from .._shipped.files import read_files
from .._shipped.libraries import libraries
from .._shipped.scan import Scan
from .._table.rocm import rocm_release
from .answer import Answer, columns
from .progress import progress


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="as `inspect` takes")
    add("--gpus", action="append", metavar="SELECTION", help="default: the GPUs that are detected")
    add("--machine", metavar="FILE|DIR|-", help="detect them here, as `detect` does")
    add("--rocm", metavar="VERSION", help="the oldest ROCm that must load them, such as 6.2")


def _row(verdict: Verdict) -> list[str]:
    if verdict.cause:
        return [verdict.gpu, "no", verdict.cause]
    notes = "".join(f" ({note})" for note in verdict.notes)
    return [verdict.gpu, "yes", ", ".join(verdict.code_objects) + notes]


def _data(verdict: Verdict) -> dict[str, object]:
    return {
        "gpu": verdict.gpu,
        "runs": not verdict.cause,
        "code_objects": verdict.code_objects,
        "cause": verdict.cause,
        "notes": verdict.notes,
        "failures": [
            {"file": f.file, "bundles": f.bundles, "cause": f.cause} for f in verdict.failures
        ],
    }


def run(args: Namespace) -> Answer:
    rocm = None if args.rocm is None else rocm_release(args.rocm)
    gpus = gpus_to_check(args.gpus) if args.gpus else []
    messages = []
    if args.machine or not args.gpus:
        machine = detect(args.machine)
        gpus += machine.gpus
        messages = machine.messages + [f"{g.target_id}: {n}" for g in machine.gpus for n in g.notes]
    if not gpus:
        messages.append("name the GPUs to check with --gpus")

    scan = Scan(on_progress=progress())
    named = read_files(args.files, scan)
    found = libraries(named)
    messages += scan.notes
    messages += [f"{item.path} holds no AMD GPU code" for item in named if not found]
    verdicts = check(found, gpus, rocm, any(item.is_container for item in named))
    flags = fixing_flags(found, verdicts)
    data = {"gpus": list(map(_data, verdicts)), "fix": flags}
    lines = columns(list(map(_row, verdicts))) + ([f"fix: build with {flags}"] if flags else [])
    return Answer(lines, data, bool(gpus) and not any(v.cause for v in verdicts), messages)
