"""Picks the program by the first argument."""

import sys
from importlib import import_module

from .._errors import TargetError


def main(argv: list[str]) -> int:
    name, *arguments = argv
    try:
        status: int = import_module(f".{name}", __package__).run(arguments)
    except (TargetError, OSError) as error:
        print(f"{name}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return status
