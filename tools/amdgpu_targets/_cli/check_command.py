"""Says for each GPU which code object runs on it, or why none does and what to build.

Every bundle of a program or library has to serve the GPU, and so has every file in a folder or an
archive. Code objects with the same kernels are alternatives. A GPU without settings has to be
served in every mode.

examples:
  amdgpu-targets check torch-2.8.0+rocm6.4-cp312-cp312-linux_x86_64.whl --gpus gfx1151 --rocm 6.4
  amdgpu-targets check bazel-bin/examples/blit/*.hsaco --gpus gfx1151,gfx90a:xnack-
"""

import os
from argparse import ArgumentParser, Namespace
from typing import NamedTuple

from .._detect.machine import detect
from .._shipped.coverage import Verdict, check, fixing_flags, gpus_to_check, with_run_paths
from .._shipped.files import read_files
from .._shipped.libraries import libraries
from .._shipped.needs import HIP, Need
from .._shipped.scan import Scan
from .._shipped.tensile import tensile_libraries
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
            {"file": f.file, "bundles": f.bundles, "kernels": list(f.kernels), "cause": f.cause}
            for f in verdict.failures
        ],
    }


class _Needed(NamedTuple):
    """One of ROCm's libraries."""

    need: Need
    is_shipped: bool
    files: list[str]

    @property
    def line(self) -> str:
        source = "among these files" if self.is_shipped else self.need.releases
        return f"needs: {self.need.name}" + (f" ({source})" if source else "")

    @property
    def data(self) -> dict[str, object]:
        return {"name": self.need.name, "is_shipped": self.is_shipped, "files": self.files}


def _needed(scan: Scan) -> dict[str, _Needed]:
    """By name, with HIP's own first."""
    shipped = {os.path.basename(path).lower() for path in scan.rocm_files}
    found: dict[str, _Needed] = {}
    for path, needs in scan.needs.items():
        for need in needs:
            new = _Needed(need, need.name.lower() in shipped, [])
            found.setdefault(need.name, new).files.append(path)
    return dict(sorted(found.items(), key=lambda item: item[1].need.soname.library != HIP))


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
    needed = _needed(scan)
    from_machine = {
        path: [need for need in needs if not needed[need.name].is_shipped]
        for path, needs in scan.needs.items()
    }
    names_files = any(item.is_container for item in named)
    verdicts = check(found, gpus, rocm, names_files, from_machine, list(tensile_libraries(scan)))
    verdicts = [with_run_paths(verdict, list(scan.run_paths)) for verdict in verdicts]
    flags = fixing_flags(found, verdicts)
    hip_libraries = [library.data for library in needed.values()]
    data = {"gpus": list(map(_data, verdicts)), "hip_libraries": hip_libraries, "fix": flags}
    lines = columns(list(map(_row, verdicts))) + [library.line for library in needed.values()]
    lines += [f"fix: build with {flags}"] if flags else []
    return Answer(lines, data, bool(gpus) and not any(v.cause for v in verdicts), messages)
