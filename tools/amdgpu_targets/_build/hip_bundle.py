"""Bundles the code objects of a HIP source, or of a device link, into an object file for the host.

Each entry is labelled with a GPU that it was made for, never with a generic. So a GPU that nobody
selected loads nothing, and HIP's own table of generics is never asked.
"""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
from typing import Any

from .._formats import elf
from .._formats.region import Region
from .hip_pieces import Piece, pieces_of
from .units import run_clang

_BUNDLE_SYMBOL, _HANDLE_SYMBOL = "__hip_fatbin", "__hip_gpubin_handle"


def _write_bundle(request: dict[str, Any], pieces: list[Piece]) -> int:
    files = [os.devnull, *(piece.file for piece in pieces)]
    entries = {request["host_label"]: 0}
    for index, piece in enumerate(pieces, start=1):
        for gpu in piece.gpus:
            # HIP 6.4 takes a generic's bytes only under a label that has all of the GPU's settings.
            ids = [gpu] if piece.code_object == gpu else request["full_forms"][gpu]
            entries |= {request["device_label"] + each: index for each in ids}
    if request["bundler"]:
        command = [*request["bundler"], f"--targets={','.join(entries)}"]
        command += [f"--input={files[index]}" for index in entries.values()]
        return subprocess.call([*command, f"--output={request['bundle']}"], env=request["env"])
    labels = [f"{label}={index}" for label, index in entries.items()]
    return subprocess.call([request["script"], request["bundle"], *files, "--", *labels])


def _wanted_symbols(path: str) -> list[str]:
    """A host half that registers kernels or variables leaves these to be defined."""
    with open(path, "rb") as file:
        symbols = elf.Elf(Region(file, 0, os.path.getsize(path))).symbols()
    undefined = [symbol.name for symbol in symbols if symbol.section == elf.SHN_UNDEF]
    return [name for name in undefined if name.startswith((_BUNDLE_SYMBOL, _HANDLE_SYMBOL))]


def _quoted(text: str) -> str:
    return '"{}"'.format(re.sub(r'(["\\])', r"\\\1", text))


def _message_as_symbol(text: str) -> str:
    """The host's linker prints a symbol that is missing or defined twice."""
    return '"{}"'.format(re.sub(r'[\s"\\@]+', " ", text))


def _assembly(request: dict[str, Any], link_errors: str | None) -> list[str]:
    wanted = {source: _wanted_symbols(path) for source, path in request["host_objects"].items()}

    def define(start: str) -> list[str]:
        names = [name for names in wanted.values() for name in names if name.startswith(start)]
        return [f".globl {name}; .hidden {name}; {name}:" for name in names]

    lines = ['.section .note.GNU-stack, "", %progbits']
    if not any(wanted.values()):
        return lines
    lines += [".bss", ".balign 8", *define(_HANDLE_SYMBOL), ".zero 8"]
    if request["is_device_link"]:
        for source in filter(wanted.get, wanted):
            text = f"{source} is in two device links: depend on both with one rdc = True target"
            name = _message_as_symbol(text)
            lines.append(f".globl {name}; .hidden {name}; {name}:")
    if link_errors:
        first = re.search(r"undefined[\w ]*symbol: (.*)", link_errors)
        text = f"device code of {request['label']} needs {first[1] if first else 'a symbol'}"
        name = _message_as_symbol(f"{text}: link what defines it, with rdc = True on both")
        return [*lines, ".data", *define(_BUNDLE_SYMBOL), f".hidden {name}", f".dc.a {name}"]
    lines += ['.section .hip_fatbin, "a", %progbits', ".balign 4096", *define(_BUNDLE_SYMBOL)]
    return [*lines, f".incbin {_quoted(request['bundle'])}"]


def run(request: dict[str, Any]) -> int:
    pieces = pieces_of(request)
    link_errors = next(filter(None, map(Piece.link_errors, pieces)), None)
    if _write_bundle(request, [] if link_errors else pieces):
        return 1
    with open(request["record"], "w") as file:
        json.dump([{"code_object": p.code_object, "gpus": p.gpus} for p in pieces], file)
    text = os.fsencode("\n".join([*_assembly(request, link_errors), ""]))
    done = run_clang([*request["assembler"], "-c", "-xassembler", "-", "-o", request["stub"]], text)
    sys.stderr.buffer.write(done.stderr)
    return done.returncode
