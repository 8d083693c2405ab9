"""Adds to a HIP target's manifest what work was shared, which is known only after the build."""

from __future__ import annotations

import json

from ..requests import Manifest
from .staged import Staged


def _work(paths: list[str], planned: list[str]) -> dict[str, object]:
    front_ends: dict[tuple[str, int], list[str]] = {}
    reasons: dict[str, str] = {}
    back_ends, precompiled = [], []
    for path in paths:
        for job in Staged(path).jobs:
            front_ends.setdefault((path, job.part), []).extend(job.gpus)
            back_ends.append(job.gpus)
            precompiled += job.gpus if job.is_precompiled else []
            reasons |= dict.fromkeys(job.gpus, job.reason) if job.reason else {}
    staged = {gpu for gpus in back_ends for gpu in gpus}
    alone = [[gpu] for gpu in planned if gpu not in staged]

    def in_order(groups: list[list[str]]) -> list[list[str]]:
        ordered = [sorted(gpus, key=planned.index) for gpus in groups + alone]
        return sorted(ordered, key=lambda gpus: planned.index(gpus[0]))

    return {
        "front_ends": in_order(list(front_ends.values())),
        "back_ends": in_order(back_ends),
        "precompiled": sorted(precompiled, key=planned.index),
        "one_stage": {gpu: reasons[gpu] for gpu in planned if gpu in reasons},
    }


def run(request: Manifest) -> int:
    planned = request.keys["code_objects"]
    work = {source: _work(paths, planned) for source, paths in request.staged.items()}
    with open(request.output, "w") as file:
        print(json.dumps(request.keys | {"work": work}, indent=2, sort_keys=True), file=file)
    return 0
