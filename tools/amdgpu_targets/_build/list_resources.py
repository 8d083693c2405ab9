"""Writes the resources of a code object's kernels, as `inspect --kernels --json` has them."""

from __future__ import annotations

import json
from typing import Any

from .._formats.code_object import CodeObject
from .._formats.region import Region
from .._formats.resources import resources


def run(request: dict[str, Any]) -> int:
    planned = request["code_object"]
    with open(planned["file"], "rb") as file:
        built = CodeObject(Region.of(file.read()))
    found = resources(built, planned["facts"], planned["llvm"])
    kernels = [{"target_id": planned["id"], **kernel._asdict()} for kernel in found]
    with open(request["output"], "w", encoding="utf-8") as output:
        print(json.dumps({"kernels": kernels}, indent=2), file=output)
    return 0
