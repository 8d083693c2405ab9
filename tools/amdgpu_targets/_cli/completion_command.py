"""Prints a script that makes a shell complete commands, options, and names of GPUs and features.

examples, for the shell's start-up file:
  eval "$(amdgpu-targets completion bash)"
  eval "$(amdgpu-targets completion zsh)"     # after compinit
  amdgpu-targets completion fish | source
"""

from argparse import Action, ArgumentParser, Namespace
from typing import Any

from .._errors import require_package
from .._table.table import table
from .answer import Answer
from .main import COMMANDS, add_command_arguments

_SHELLS = ("bash", "zsh", "fish")
# Keeps the earlier items of a list. It reads the word itself, since shtab hides one such as `-dp`.
_BASH_NAMES = """\
{function}() {{
    local word=${{COMP_WORDS[COMP_CWORD]}}
    local last=${{word##*,}}
    compgen -P "${{word%"$last"}}" -W '{names}' -- "$last"
}}"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("shell", type=str.lower, choices=_SHELLS)


def _names(dest: str) -> list[str]:
    processors = [p.name for p in table().current]
    if dest in ("selection", "gpus", "exact"):
        return [*table().families, *processors]
    if dest in ("name", "gpu", "id"):
        return processors
    if dest == "requires":
        return table().feature_names
    if dest == "overrides":
        return [sign + name for sign in "+-" for name in table().feature_names]
    return []


def _offer(dest: str, names: list[str]) -> dict[str, object]:
    """The value of shtab's `complete` for some names, which the table keeps plain."""
    function, words = f"_amdgpu_targets_{dest}", " ".join(names)
    bash = _BASH_NAMES.format(function=function, names=words)
    return {"bash": function, "zsh": f"({words})", "fish": words, "preamble": {"bash": bash}}


def _script(shell: str) -> str:
    shtab = require_package("shtab", "tab completion")

    class Parser(ArgumentParser):
        """Tells shtab what each argument takes."""

        def add_argument(self, *args: Any, **kwargs: Any) -> Action:
            action = super().add_argument(*args, **kwargs)
            if names := _names(action.dest):
                vars(action)["complete"] = _offer(action.dest, names)
            elif str(action.metavar).startswith(("FILE", "PATH")):
                vars(action)["complete"] = shtab.FILE
            return action

    parser = Parser("amdgpu-targets")
    commands = parser.add_subparsers()
    for name, summary in COMMANDS.items():
        add_command_arguments(name, commands.add_parser(name, help=summary))
    return str(shtab.complete(parser, shell))


def run(args: Namespace) -> Answer:
    script = _script(args.shell)
    return Answer([script], {"script": script})
