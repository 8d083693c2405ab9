"""Joins the warnings of one source's compiles, so that each is printed once."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

_SUMMARY = re.compile(rb"^\d+ warnings? generated(?: when compiling for (.*))?\.\n", re.MULTILINE)
_COLOR = re.compile(rb"\x1b\[[\d;]*m")
_HEAD = re.compile(rb"(?:^|: )(warning|note|remark): ")


def _summary(count: int, where: Iterable[str]) -> bytes:
    text = f"{count} warning{'s' * (count != 1)} generated when compiling for {', '.join(where)}.\n"
    return text.encode()


def attributed(printed: bytes, gpus: list[str]) -> bytes:
    """Clang names only the GPU that it ran for, and this names all that the run stands for."""
    return printed and _SUMMARY.sub(b"", printed) + _summary(1, gpus)


def _warnings(printed: bytes) -> Iterator[tuple[bytes, bytes]]:
    """What identifies each warning, and its text with its notes."""
    key: list[bytes] = []
    text: list[bytes] = []
    includes: list[bytes] = []
    for line in printed.splitlines(keepends=True):
        plain = _COLOR.sub(b"", line)
        if plain.startswith(b"In file included from "):
            includes.append(line)
            continue
        head = None if plain.startswith(b" ") else _HEAD.search(plain)
        if head and head[1] == b"warning" and text:
            yield b"".join(key), b"".join(text)
            key, text = [], []
        if head or not key:
            key.append(plain)
        text += [*includes, line]
        includes = []
    if text:
        yield b"".join(key), b"".join(text)


def merged(logs: Iterable[bytes]) -> bytes:
    texts: dict[bytes, bytes] = {}
    places: dict[bytes, dict[str, None]] = {}
    for log in logs:
        parts = _SUMMARY.split(log)
        for printed, where in zip(parts[::2], [*parts[1::2], None]):
            for key, text in _warnings(printed):
                texts.setdefault(key, text)
                names = where.decode().split(", ") if where else []
                places.setdefault(key, {}).update(dict.fromkeys(names))

    by_place: dict[tuple[str, ...], list[bytes]] = {}
    for key, text in texts.items():
        by_place.setdefault(tuple(places[key]), []).append(text)
    return b"".join(
        b"".join(found) + (_summary(len(found), where) if where else b"")
        for where, found in by_place.items()
    )
