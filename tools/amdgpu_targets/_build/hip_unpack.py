"""Copies out the code object that each GPU gets. Only tests and output groups ask for this."""

from __future__ import annotations

import shutil
from typing import Any

from .._errors import TargetError
from .hip_pieces import pieces_of


def run(request: dict[str, Any]) -> int:
    for piece in pieces_of(request):
        if errors := piece.link_errors():
            raise TargetError(f"its device code is not complete; name what links it.\n{errors}")
        for gpu in piece.gpus:
            shutil.copyfile(piece.file, request["outputs"][gpu])
    return 0
