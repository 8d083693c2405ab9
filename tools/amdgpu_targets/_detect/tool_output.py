"""Reads what ROCm's and LLVM's tools print, whole or as people paste it."""

import csv
import json
import re
from collections.abc import Iterator
from contextlib import suppress

from .._errors import TargetError
from .._ids.target_id import split_id
from .._table.table import table
from .gpu import OVERRIDE, Gpu, Machine, gpu_id

_COLOUR = re.compile(r"\x1b\[[0-9;]{0,32}[A-Za-z]")
_LONGEST_LINE = 1000
# Anything may come first, such as a log's time stamp. The quote is for lines cut out of JSON.
_FIELD = re.compile(
    r'\b((?:marketing |vendor |market_|gcnarch)?name|target_graphics_version)"?:(.*)', re.IGNORECASE
)
_INNERMOST_OBJECT = re.compile(r"\{[^{}]*\}")
_ISA = re.compile(r"amdgcn-amd-amdhsa-(?:unknown)?-(\S+)")
_SMI_TARGET = "target_graphics_version"

# What tools print when they have no GPU to show, and the cause.
_NO_GPU = {
    "rock module is not loaded": "the amdgpu driver is not loaded",
    "driver not initialized": "the amdgpu driver is not loaded",
    "unable to open /dev/kfd": "/dev/kfd cannot be opened; check the render group",
    "hsa_status_error": "the HSA runtime failed to start",
    "failed to get device count": "HIP found no device",
    "no rocm-capable device": "HIP found no device",
    "hiperrornodevice": "HIP found no device",
    "market_name": "this amd-smi prints no TARGET_GRAPHICS_VERSION; use rocminfo",
    "hsa agents": "rocminfo lists no GPU agent",
    "device type:": "rocminfo lists no GPU agent",
    "-generic": "the text names only generic ISAs",
    "gfx000": "gfx000 is the CPU",
    "sm_": "the text lists only NVIDIA GPUs",
}


def _fields(lines: list[str]) -> Iterator[tuple[str, str]]:
    for line in lines:
        if field := _FIELD.search(line[:_LONGEST_LINE]):
            yield field[1].lower(), field[2].strip().strip('",')


def _rocminfo(lines: list[str]) -> list[Gpu]:
    """An agent's name starts a GPU, and its first ISA completes it."""
    gpus: list[Gpu] = []
    awaits_isa = False
    # A paste that lacks the headings may lack the generic lines too.
    is_whole = any(line.rstrip().endswith("ISA 1") for line in lines)
    for key, value in _fields(lines):
        if key == "marketing name" and awaits_isa:
            gpus[-1].product = value or None
        elif key != "name":
            continue
        elif not (isa := _ISA.match(value)):
            if awaits_isa := bool(name := gpu_id(value)):
                gpus.append(Gpu(str(name)))
        elif name := gpu_id(isa[1]):
            if not awaits_isa:
                gpus.append(Gpu(name))
            gpus[-1].target_id = name
            gpus[-1].generics = [] if is_whole else None
            awaits_isa = False
        elif gpus and (generic := split_id(isa[1])[0]).endswith("-generic"):
            gpus[-1].generics = [*(gpus[-1].generics or []), generic]
    if version := re.search(r"Runtime Version:\s*([0-9]{1,3})\.([0-9]{1,3})", "\n".join(lines)):
        for gpu in gpus:
            gpu.runtime_version = int(version[1]), int(version[2])
    return gpus


def _smi_target(value: str) -> str | None:
    """Some releases print the stepping in decimal: gfx9010."""
    for p in table().processors.values():
        if not p.is_generic and value.lower() == "gfx" + p.isa_version.replace(".", ""):
            return p.name
    return gpu_id(value)


def _json_fields(lines: list[str]) -> list[tuple[str, str]]:
    """Each GPU's `asic` object, however the release wraps it and whatever text is around it."""
    fields = []
    for text in _INNERMOST_OBJECT.findall("\n".join(lines)):
        with suppress(ValueError, RecursionError):
            if _SMI_TARGET in (asic := json.loads(text)):
                fields += [(key, str(asic.get(key) or "")) for key in ("market_name", _SMI_TARGET)]
    return fields


def _csv_fields(lines: list[str]) -> list[tuple[str, str]]:
    lines = [line.lower() for line in lines]
    start = next((i for i, line in enumerate(lines) if _SMI_TARGET in line), len(lines))
    delimiter = max(",;\t", key="".join(lines[start : start + 1]).count)
    try:
        rows = list(csv.DictReader(lines[start:], delimiter=delimiter))
    except csv.Error:
        return []
    return [(_SMI_TARGET, row[_SMI_TARGET].strip()) for row in rows if row.get(_SMI_TARGET)]


def _by_field(fields: list[tuple[str, str]], product_key: str, target_key: str) -> Machine:
    """amd-smi and hipInfo print a product name, and later its target."""
    machine, product = Machine(), None
    for key, value in fields:
        if key == product_key:
            product = value or None
        elif key == target_key:
            if name := _smi_target(value.strip()):
                machine.gpus.append(Gpu(name, product))
            else:
                machine.messages.append("the tool gives no target for one device; use rocminfo")
            product = None
    return machine


def _names(lines: list[str]) -> list[Gpu]:
    """rocm_agent_enumerator and offload-arch print names alone. Lines of prose are passed over."""
    gpus = []
    for line in lines:
        words = re.findall(r"[^\s,;\"'`]+", _ISA.sub(r"\1", line.lower()))
        if all(word.startswith(("gfx", "sm_")) for word in words):
            gpus += [Gpu(name) for name in map(gpu_id, words) if name]
    return gpus


def read_output(text: str) -> Machine:
    """The GPUs in a tool's output. Of several tools' output, the most detailed counts."""
    if "\0" in text:
        raise TargetError(
            "it is not UTF-8 text; if PowerShell saved it, use Out-File -Encoding utf8"
        )
    text = _COLOUR.sub("", text)
    lower = text.lower()
    if f"invalid {OVERRIDE.lower()}" in lower:
        return Machine([], [f"no GPU: {OVERRIDE} is malformed; write it like 11.0.0, or unset it"])

    lines = [line.lstrip("> ") for line in text.splitlines()]
    fields = list(_fields(lines))
    smi_fields = _json_fields(lines) or _csv_fields(lines) or fields
    readings = (
        Machine(_rocminfo(lines)),
        _by_field(fields, "name", "gcnarchname"),
        _by_field(smi_fields, "market_name", _SMI_TARGET),
        Machine(_names(lines)),
    )
    if machine := next((reading for reading in readings if reading.gpus), None):
        if re.search(f"{OVERRIDE}=[\"']?[0-9]", text):
            machine.messages.append(f"the text sets {OVERRIDE}, so these may not be the real GPUs")
        return machine

    cause = next((cause for sign, cause in _NO_GPU.items() if sign in lower), None)
    if text.strip() and not cause:
        raise TargetError(
            "it is not the output of rocminfo, rocm_agent_enumerator, offload-arch, "
            "amd-smi static or hipInfo; save one of those"
        )
    return Machine([], [f"no GPU: {cause or 'the output is empty'}"])
