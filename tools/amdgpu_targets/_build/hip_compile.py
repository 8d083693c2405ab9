"""Compiles a HIP source for the group that one GPU leads, if it leads one.

Bazel fixes its actions before the groups are known. So each GPU has an action, which lets them run
in parallel, and most find nothing to do. The output folder gets the code objects, their depfiles,
and `index.json`, a dict from each file's stem to its `code_object` and the `gpus` that it serves.
"""

from __future__ import annotations

import json
import os
import sys
from typing import Any

from .hip_units import members_of
from .units import run_clang

# Without the first, clang takes a header that was precompiled before the machine's were upgraded.
_WITH_HEADER = ["-Xclang", "-fmodules-validate-system-headers", "-Xclang", "-include-pch", "-Xclang"]


def run(request: dict[str, Any]) -> int:
    members, folder = members_of(request), request["output"]
    os.makedirs(folder, exist_ok=True)
    with open(request["groups"]) as file:
        group: list[str] = next((ids for ids in json.load(file) if ids[0] == request["leader"]), [])

    index = {}
    if len(group) > 1:
        command = members[group[0]].compile_command(f"{folder}/shared", as_generic=True)
        header = request["precompiled"]
        done = header and run_clang([*command, *_WITH_HEADER, header])
        if not done or done.returncode:
            done = run_clang(command)
        # A failure here only means that the generic lacks something, such as a builtin or LDS.
        if not done.returncode:
            sys.stderr.buffer.write(done.stderr)
            index["shared"] = {"code_object": members[group[0]].generic, "gpus": group}
    for number, gpu in enumerate([] if index else group):
        done = run_clang(members[gpu].compile_command(f"{folder}/{number}", as_generic=False))
        sys.stderr.buffer.write(done.stderr)
        if done.returncode:
            return 1
        index[str(number)] = {"code_object": gpu, "gpus": [gpu]}
    with open(f"{folder}/index.json", "w") as file:
        json.dump(index, file)
    return 0
