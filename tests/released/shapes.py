"""Compares JSON with what the release wrote, by keys and types alone."""

import json
from pathlib import Path


def recorded(name):
    return json.loads(Path("tests/released/recorded", name).read_text())


def losses(old, new, where="$"):
    """Each key of `old` that `new` lacks, or gives another type. What was null may gain a value."""
    if old is None:
        return []
    if type(old) is not type(new):
        return [f"{where} was {type(old).__name__}, and is {type(new).__name__}"]
    found = []
    if isinstance(old, dict):
        for key, value in old.items():
            inner = f"{where}.{key}"
            found += losses(value, new[key], inner) if key in new else [f"{inner} is gone"]
    elif isinstance(old, list):
        # Items may come and go, so each old one is held against the new one that is most like it.
        for item in old:
            candidates = [losses(item, other, f"{where}[]") for other in new]
            found += min(candidates, key=len, default=[f"{where} is empty"])
    return found
