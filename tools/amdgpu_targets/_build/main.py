"""Runs one step: `build_tool.py STEP REQUEST`, where the file REQUEST holds one JSON object."""

from __future__ import annotations

import json
import sys
from importlib import import_module

from .._errors import TargetError
from .clang import ClangError
from .requests import STEPS, decode


def main(argv: list[str]) -> int:
    step, path = argv
    with open(path, encoding="utf-8", errors="surrogateescape") as file:
        request = decode(STEPS[step], json.load(file))
    try:
        # Only this step is imported, because a build starts the tool many times.
        status: int = import_module(f"{__package__}.{step}").run(request)
    except ClangError as error:
        sys.stderr.buffer.write(error.printed)
        return 1
    except (TargetError, OSError) as error:
        print(f"error: {request.label}: {error}", file=sys.stderr)
        return 1
    return status
