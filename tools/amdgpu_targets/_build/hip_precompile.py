"""Precompiles HIP's wrapper header. See amdgpu/private/hip/precompiled.bzl."""

from __future__ import annotations

import os
import sys
from typing import Any

from .hip_units import members_of
from .units import WORKING_FOLDER, run_clang, units_of


def run(request: dict[str, Any]) -> int:
    # The header records absolute paths, and the next action has another sandbox.
    os.environ["PWD"] = WORKING_FOLDER
    options = ["-S", "-Xclang", "-emit-pch", "-Xclang", "-fno-pch-timestamp"]
    options += ["-o", request["output"]]
    if request["members"]:
        (leader,) = members_of(request).values()
        command = leader.command(*options, as_generic=bool(leader.generic), source="-")
    else:
        (unit,) = units_of(request, [request["unit"]])
        command = unit.command(None, *options, source="-")

    done = run_clang(command)
    if done.returncode:
        # Clang refuses an empty one, and the compile without it then reports any real error.
        open(request["output"], "wb").close()
    else:
        sys.stderr.buffer.write(done.stderr)
    return 0
