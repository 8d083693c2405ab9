"""Writes the resources of a code object's kernels, as `inspect --kernels --json` has them."""

from __future__ import annotations

import json
from typing import Any

from .._formats.code_object import CodeObject, split_flags
from .._formats.region import Region
from .._formats.resources import Resources, resources


def measure(planned: dict[str, Any]) -> tuple[CodeObject, list[Resources]]:
    """Reads what `measured_as_json` describes, with the facts of the processor that it is for."""
    with open(planned["file"], "rb") as file:
        built = CodeObject(Region.of(file.read()))
    mach, _, _ = split_flags(built.header.flags)
    facts = next((each for each in planned["facts"] if each["elf_mach"] == mach), None)
    return built, resources(built, facts, planned["llvm"])


def run(request: dict[str, Any]) -> int:
    planned = request["code_object"]
    _, found = measure(planned)
    kernels = [{"target_id": planned["id"], **kernel._asdict()} for kernel in found]
    with open(request["output"], "w", encoding="utf-8") as output:
        print(json.dumps({"kernels": kernels}, indent=2), file=output)
    return 0
