"""Asks a clang for every fact that it can reveal, and prints each disagreement with the table.

For a processor that the table lacks, it prints an entry to paste into processors.toml.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from .._audit.compare import audit
from .._audit.device_libs import DeviceLibs
from .._clang import Clang
from .._table.table import table
from .answer import Answer


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--clang", required=True, metavar="PATH", help="clang 19 or later")
    parser.add_argument(
        "--device-libs",
        type=Path,
        metavar="PATH",
        help="the folder of ROCm's ockl.bc, to check that its libraries treat twins alike",
    )


def run(args: Namespace) -> Answer:
    clang = Clang(args.clang)
    libs = DeviceLibs(clang, args.device_libs) if args.device_libs else None
    report = audit(table(), clang, libs=libs)
    lines = [str(found) for found in report.disagreements]
    lines += [f"\n{entry}" for entry in report.new_entries.values()]
    data = {
        "llvm": clang.llvm,
        "checked": report.checked,
        "disagreements": [found._asdict() for found in report.disagreements],
        "new_entries": report.new_entries,
    }
    summary = f"clang {clang.llvm}: {len(report.checked)} processors"
    summary += f", {len(report.disagreements) or 'no'} disagreements"
    return Answer(lines, data, not report.disagreements, [summary])
