"""`--//:verify`: compares a code object with the one that plain clang writes."""

from __future__ import annotations

import filecmp
import os
import shlex
import tempfile

from ..._errors import TargetError
from ..clang import run_clang
from ..requests import Verify


def run(request: Verify) -> int:
    with tempfile.TemporaryDirectory() as folder:
        plain = f"{folder}/plain"
        done = run_clang([*request.command, "-o", plain])
        if done.returncode:
            fault = f"builds, and plain clang refuses it:\n{os.fsdecode(done.stderr)}"
        elif not filecmp.cmp(plain, request.code_object, shallow=False):
            fault = f"is not what plain clang writes: {request.code_object} differs.\n"
        else:
            with open(request.output, "wb"):
                return 0
    raise TargetError(
        f"{request.source} for {request.gpu} {fault}Build with --@amdgpu_targets//:policy=exact, "
        f"and please report this. Plain clang's command is: {shlex.join(request.command)}"
    )
