"""Writes the resources of code objects' kernels, as `inspect --kernels --json` has them."""

from __future__ import annotations

import json

from ..._formats.code_object import CodeObject, split_flags
from ..._formats.region import Region
from ..._formats.resources import Resources, resources
from ..requests import ListResources, Measured


def measure(planned: Measured) -> tuple[CodeObject, list[Resources]]:
    with open(planned.file, "rb") as file:
        built = CodeObject(Region.of(file.read()))
    is_as_planned = split_flags(built.header.flags)[0] == planned.facts["elf_mach"]
    return built, resources(built, planned.facts if is_as_planned else None, planned.llvm)


def run(request: ListResources) -> int:
    for path, planned in request.outputs.items():
        kernels = [{"target_id": planned.id, **kernel._asdict()} for kernel in measure(planned)[1]]
        with open(path, "w", encoding="utf-8") as output:
            print(json.dumps({"kernels": kernels}, indent=2), file=output)
    return 0
