"""Prints a script that makes a shell complete commands, options, and names of GPUs and features.

examples, for the shell's start-up file:
  eval "$(amdgpu-targets completion bash)"
  eval "$(amdgpu-targets completion zsh)"     # after compinit
  amdgpu-targets completion fish | source
"""

import re
from argparse import SUPPRESS, Action, ArgumentParser, Namespace
from collections.abc import Iterable

from .._table.table import table
from .answer import Answer
from .main import COMMANDS, command_parser

# Each script hands the line back to this command, so it stays right when the package changes.
# Where that prints nothing, the shell completes file names.
_SCRIPTS = {
    "bash": """\
_amdgpu_targets() {
    local IFS=$'\\n'
    COMPREPLY=($(amdgpu-targets completion bash --line="${COMP_LINE:0:COMP_POINT}" 2>/dev/null))
}
complete -o default -F _amdgpu_targets amdgpu-targets""",
    "zsh": """\
_amdgpu_targets() {
    local -a found
    local line="$words[1,CURRENT-1] $PREFIX"
    found=(${(f)"$(amdgpu-targets completion zsh --line="$line" 2>/dev/null)"})
    compadd -a found || _files
}
compdef _amdgpu_targets amdgpu-targets""",
    "fish": """\
function __amdgpu_targets
    set -l line (commandline --current-process --cut-at-cursor | string collect)
    amdgpu-targets completion fish --line="$line" 2>/dev/null | string match '*'
    or __fish_complete_path (commandline --current-token)
end
complete --command amdgpu-targets --no-files --arguments '(__amdgpu_targets)'""",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("shell", type=str.lower, choices=_SCRIPTS)
    parser.add_argument("--line", help=SUPPRESS)


def _values(action: Action) -> Iterable[str]:
    processors = [p.name for p in table().current]
    if action.dest in ("selection", "gpus", "exact"):
        return [*table().families, *processors]
    if action.dest in ("name", "gpu", "id"):
        return processors
    if action.dest == "requires":
        return table().feature_names
    if action.dest == "overrides":
        return [sign + name for sign in "+-" for name in table().feature_names]
    return action.choices or ()


def _candidates(words: list[str], current: str) -> Iterable[str]:
    """All that may stand in place of `current`, after the command and its earlier `words`."""
    if not words:
        return [*COMMANDS, "--help"]
    if words[0] not in COMMANDS:
        return ()
    # argparse has no public way to list a parser's arguments.
    actions = [a for a in command_parser(words[0])._actions if a.help != SUPPRESS]
    options = {flag: action for action in actions for flag in action.option_strings}
    flag, equals, _ = current.partition("=")
    if equals and flag in options:
        wanted = [options[flag]]
    elif words[-1] in options and options[words[-1]].nargs != 0:
        wanted = [options[words[-1]]]
    elif current.startswith("-"):
        return options
    else:
        wanted = [action for action in actions if not action.option_strings]
    done = re.sub(r"[^=,]*$", "", current)  # the option's name, and a list's earlier items
    return [done + value for action in wanted for value in _values(action)]


def _complete(shell: str, line: str) -> list[str]:
    *words, current = re.split(r"\s+", line.lstrip())
    found = [word for word in _candidates(words[1:], current) if word.startswith(current)]
    # Bash replaces only what follows an equals sign.
    return [word.rpartition("=")[2] for word in found] if shell == "bash" else found


def run(args: Namespace) -> Answer:
    if args.line is None:
        return Answer([_SCRIPTS[args.shell]], {"script": _SCRIPTS[args.shell]})
    words = _complete(args.shell, args.line)
    return Answer(words, words)
