"""Measures the figures of docs/performance.md: `python3 -m tests.benchmarks.run [PART...]`."""

import argparse
import os
import tempfile
from pathlib import Path

from tests.benchmarks import analysis, build, checks, hip, programs
from tests.integration.workspace import Workspace

PARTS = {
    "hip-edits": hip.edits,
    "hip-heavy": hip.heavy,
    "hip-small": hip.small,
    "hip-unshared": hip.nothing_shared,
    "hip-analysis": hip.analysis,
    "hip-deps": hip.many_deps,
    "blit": build.against_a_serial_script,
    "languages": build.heavier_sources,
    "policy": build.exact_against_generic,
    "checks": checks.cost,
    "checks-scaling": checks.scaling,
    "analysis": analysis.scaling,
    "cquery": analysis.cquery,
    "embed": programs.embed,
    "matcher": programs.matcher,
    "start": programs.start_up,
    "tool": programs.build_tool,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; default: all")
    parser.add_argument("--rounds", type=int, default=9, help="interleaved runs of each measure")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no such part: {unknown.pop()}")
    print(f"{os.cpu_count()} cores; medians of {args.rounds} interleaved rounds")
    with tempfile.TemporaryDirectory() as folder, Workspace(Path(folder), startup=()) as ws:
        for part in args.parts or PARTS:
            print(f"\n## {part}", flush=True)
            PARTS[part](ws.reset(), args.rounds)


if __name__ == "__main__":
    main()
