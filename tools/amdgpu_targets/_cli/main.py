"""Picks the subcommand, and turns its answer into output and an exit status."""

import argparse
import os
import sys
from importlib import import_module
from types import ModuleType
from typing import NoReturn

from .._console import exit_status, write_message, write_result
from .._errors import TargetError
from .answer import Answer

COMMANDS = {
    "expand": "print the code objects that serve a selection",
    "list": "print a table of GPUs, families, generics, features or ROCm releases",
    "info": "print all facts of a GPU, generic, product or other offload architecture",
    "target-id": "print the canonical form of a target ID",
    "features": "print a GPU's feature string",
    "detect": "print the GPUs of this machine, or of a tool's saved output",
    "inspect": "print the target IDs or the kernels inside a file or folder",
    "check": "say whether built files run on given GPUs, and what to build if not",
    "compile-commands": "write compile_commands.json for device sources, for editors",
    "audit": "compare the table with a clang",
    "completion": "print a script for a shell's tab completion",
}
_STATUS = "Exit status: 0 yes, 1 no, 2 bad input. Every command takes --json."


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise TargetError(f"{message}; see `{self.prog} --help`")

    def print_help(self, file: object = None) -> None:
        write_result(self.format_help())


def _explain_commands(argv: list[str]) -> NoReturn:
    parser = _Parser("amdgpu-targets", description="Facts and plans for AMD GPUs.", epilog=_STATUS)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    parser.parse_args(argv[:1])
    parser.error("a command comes first")


def _module(name: str) -> ModuleType:
    # Only the chosen command is imported, which keeps `expand` quick enough for a build script.
    return import_module(f"{__package__}.{name.replace('-', '_')}_command")


def add_command_arguments(name: str, parser: argparse.ArgumentParser) -> None:
    _module(name).add_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")


def _command_parser(name: str) -> argparse.ArgumentParser:
    parser = _Parser(
        f"amdgpu-targets {name}",
        description=_module(name).__doc__,
        epilog=_STATUS,
        allow_abbrev=False,
        formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, width=100),
    )
    add_command_arguments(name, parser)
    return parser


def _answer(argv: list[str]) -> Answer:
    if not argv or argv[0] not in COMMANDS:
        _explain_commands(argv)
    args = _command_parser(argv[0]).parse_intermixed_args(_values_attached(argv[1:]))
    answer: Answer = _module(argv[0]).run(args)
    return answer


def _values_attached(argv: list[str]) -> list[str]:
    """Keeps `--with -dpp` and `--offload-arch=gfx942` from being read as options."""
    words: list[str] = []
    for word in argv:
        if words[-1:] == ["--with"]:
            words[-1] += "=" + word
        else:
            words.append(" " + word if word.lower().startswith("--offload-arch") else word)
    return words


def _print(answer: Answer, as_json: bool) -> None:
    lines = answer.lines
    if as_json:
        import json

        lines = [json.dumps(answer.data, indent=2)]
    write_result("".join(f"{line}\n" for line in lines))
    for message in answer.messages:
        write_message(message)


def _run(argv: list[str]) -> int:
    # `bazel run` starts elsewhere, and paths are meant from where it was typed.
    os.chdir(os.environ.get("BUILD_WORKING_DIRECTORY", "."))
    answer = _answer([word for word in argv if word != "--json"])
    _print(answer, "--json" in argv)
    return 0 if answer.yes else 1


def main(argv: list[str] | None = None) -> int:
    return exit_status(lambda: _run(sys.argv[1:] if argv is None else argv))
