"""Updates our entries in a compilation database, and keeps everyone else's."""

import json
import os
from pathlib import Path
from typing import Any

from .._errors import TargetError

# Clang refuses a key of our own, so ours are told by this value of an optional one.
_OUTPUT = "amdgpu_targets.o"

Entry = dict[str, Any]


def entry(directory: Path, file: str, arguments: list[str]) -> Entry:
    path = os.path.normpath(directory / file)
    return {"directory": str(directory), "file": path, "arguments": arguments, "output": _OUTPUT}


def read(path: Path) -> list[Entry]:
    text = path.read_bytes() if path.exists() else b""
    fix = "repair or delete it, since its entries would be lost"
    try:
        entries = json.loads(text) if text.strip() else []
    except (ValueError, RecursionError) as error:
        raise TargetError(f"{path} is no valid JSON ({error}); {fix}") from None
    if not isinstance(entries, list) or not all(isinstance(each, dict) for each in entries):
        raise TargetError(f"{path} is not a list of commands; {fix}")
    return entries


def merged(old: list[Entry], new: list[Entry]) -> list[Entry]:
    """Ours come first, because clangd takes the first entry for a file."""
    renewed = {each["file"] for each in new}
    earlier = [each for each in old if each.get("output") == _OUTPUT]
    current = [e for e in earlier if e["file"] not in renewed and os.path.exists(e["file"])]
    return new + current + [each for each in old if each.get("output") != _OUTPUT]


def write(path: Path, entries: list[Entry]) -> None:
    path = path.resolve()  # it is often a link into a build folder
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        partial.write_text(json.dumps(entries, indent=2) + "\n")
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise TargetError(f"cannot write {path}: {error.strerror}") from None
