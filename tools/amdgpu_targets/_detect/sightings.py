"""Counts the GPUs of a log, which may speak of one device any number of times."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from .._errors import TargetError
from .gpu import Gpu
from .paste import PCI_ADDRESS

MAX_SIGHTINGS = 200_000
REACH = 300
"""How far from a name, in characters, the words about it may stand."""

_DEVICE = re.compile(
    rf"\b(?:device|gpu|id|card)[ =#\[:]{{0,3}}(\d{{1,3}}|GPU-\w+)\b|^(\d{{1,3}}) |({PCI_ADDRESS})",
    re.IGNORECASE,
)
_PRODUCT = re.compile(r"(?:AMD )?(?:Radeon(?!si)|Instinct)(?:\(TM\)|[\w /+])*", re.IGNORECASE)


class Sighting(NamedTuple):
    target_id: str
    product: str | None
    mark: str
    """What showed it to be a device. Each kind of line numbers devices in its own way."""
    device: str | None
    """The number or address that its line gives it."""


def find_all(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    found = list(islice(pattern.finditer(text), MAX_SIGHTINGS + 1))
    if len(found) > MAX_SIGHTINGS:
        raise TargetError(f"it names GPUs over {MAX_SIGHTINGS:,} times; give only its start")
    return found


def line_around(text: str, at: int) -> tuple[str, str]:
    """The line up to a position, and from it."""
    before = text[max(0, at - REACH) : at]
    return before.rpartition("\n")[2], text[at : at + REACH].partition("\n")[0]


def _nearest(pattern: re.Pattern[str], text: str, at: int) -> str | None:
    before, after = line_around(text, at)
    found = [*pattern.finditer(before)][-1:] or [*pattern.finditer(after)]
    return found[0][0].strip() if found else None


def device_near(text: str, at: int) -> str | None:
    return _nearest(_DEVICE, text, at)


def product_near(text: str, at: int) -> str | None:
    return _nearest(_PRODUCT, text, at)


def count_gpus(sightings: Iterable[Sighting]) -> list[Gpu]:
    """Each target once, or as often as one kind of line gives it different device numbers."""
    devices: dict[str, dict[str, dict[str | None, str | None]]] = defaultdict(dict)
    for seen in sightings:
        products = devices[seen.target_id].setdefault(seen.mark, {})
        products[seen.device] = products.get(seen.device) or seen.product

    with_settings = {target.partition(":")[0] for target in devices if ":" in target}
    gpus = []
    for target, by_mark in devices.items():
        if target not in with_settings:
            numbered = ([p for device, p in of.items() if device] for of in by_mark.values())
            named = next((p for of in by_mark.values() for p in of.values() if p), None)
            gpus += [Gpu(target, p or named) for p in max(numbered, key=len) or [named]]
    return gpus
