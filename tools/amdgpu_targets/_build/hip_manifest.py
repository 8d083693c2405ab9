"""Writes a HIP target's manifest: its plan, and which GPUs shared each source."""

from __future__ import annotations

import json
from typing import Any


def run(request: dict[str, Any]) -> int:
    sources = {}
    for source, record in request["records"].items():
        with open(record) as file:
            sources[source] = json.load(file)
    with open(request["output"], "w") as file:
        print(json.dumps(request["plan"] | {"sources": sources}, indent=2), file=file)
    return 0
