"""Adds to a HIP target's manifest what work was shared, which is known only after the build."""

from __future__ import annotations

import json

from ..requests import Manifest
from .staged import Staged


def _work(paths: list[str], planned: list[str], known: dict[str, str]) -> dict[str, object]:
    heads = [Staged(path).head for path in paths]
    jobs = [job for head in heads for job in head.jobs]
    back_ends = [job.gpus for job in jobs]
    reasons = known | {gpu: job.reason for job in jobs if job.reason for gpu in job.gpus}
    staged = {gpu for gpus in back_ends for gpu in gpus}
    alone = [[gpu] for gpu in planned if gpu not in staged]

    def in_order(groups: list[list[str]]) -> list[list[str]]:
        ordered = [sorted(gpus, key=planned.index) for gpus in groups + alone]
        return sorted(ordered, key=lambda gpus: planned.index(gpus[0]))

    return {
        "front_ends": in_order([gpus for head in heads for gpus in head.front_ends]),
        "back_ends": in_order(back_ends),
        "precompiled": [],  # a key of format 1
        "one_stage": {gpu: reasons[gpu] for gpu in planned if gpu in reasons},
    }


def run(request: Manifest) -> int:
    planned = request.keys["code_objects"]
    work = {
        source: _work(paths, planned, request.one_stage[source])
        for source, paths in request.staged.items()
    }
    with open(request.output, "w") as file:
        print(json.dumps(request.keys | {"work": work}, indent=2, sort_keys=True), file=file)
    return 0
