"""Reads what tools and applications print, whole or as people paste it."""

import re

from .._errors import TargetError
from .._ids.target_id import split_id
from .bare_names import read_bare_names
from .gpu import OVERRIDE, Machine
from .marks import TARGET, read_marks
from .paste import clean_lines
from .product_marks import read_products
from .repeats import AmbiguousError
from .reports import read_reports

# What programs print when the runtime has no GPU, and the cause.
_FAILURES = {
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
}
_NO_DEVICE = (
    "the text names GPUs, but none as a device, so they may be a list of build targets; "
    "give the output of rocminfo"
)
_OTHER_NAMES = {
    "-generic": "the text names only generic ISAs",
    "gfx000": "gfx000 is the CPU",
    "sm_": "the text lists only NVIDIA GPUs",
    "vga compatible controller": "lspci lists no AMD GPU",
}
_SETS_OVERRIDE = re.compile(rf"{OVERRIDE}(?:_[0-9]+)?[\"']?[=:] ?[\"']?[0-9]+\.")


def _cause(text: str, signs: dict[str, str]) -> str | None:
    return next((cause for sign, cause in signs.items() if sign in text), None)


def _processors(machine: Machine) -> dict[str, None]:
    return dict.fromkeys(split_id(gpu.target_id)[0] for gpu in machine.gpus)


def _best(readings: list[Machine]) -> Machine:
    """The first reading, which says what only the others have found."""
    best, *others = readings
    shown = _processors(best)
    if more := {name: None for other in others for name in _processors(other) if name not in shown}:
        best.messages.append(
            f"the text also points to {', '.join(more)}; only its most exact report is shown"
        )
    return best


def read_output(text: str) -> Machine:
    """The GPUs in a program's output. Of several programs' output, the most detailed counts."""
    if "\0" in text:
        raise TargetError(
            "it is not UTF-8 text; if PowerShell saved it, use Out-File -Encoding utf8"
        )
    lines = clean_lines(text)
    text = "\n".join(lines)
    lower = text.lower()
    if f"invalid {OVERRIDE.lower()}" in lower:
        return Machine([], [f"no GPU: {OVERRIDE} is malformed; write it like 11.0.0, or unset it"])

    by_product = read_products(text)
    try:
        readings = [*read_reports(lines), read_marks(text), read_bare_names(lines), by_product]
    except AmbiguousError as error:
        return Machine([], [f"no GPU: {error}"])
    if found := [reading for reading in readings if reading.gpus]:
        machine = _best(found)
        if _SETS_OVERRIDE.search(text):
            machine.messages.append(f"the text sets {OVERRIDE}, so these may not be the real GPUs")
        return machine

    cause = _cause(lower, _FAILURES)
    if by_product.messages and not cause:
        return Machine([], [f"no GPU: {message}" for message in by_product.messages])
    cause = cause or (_NO_DEVICE if TARGET.search(text) else _cause(lower, _OTHER_NAMES))
    if text and not cause:
        raise TargetError(
            "it is not the output of a program that names an AMD GPU, such as rocminfo, "
            "rocm-smi --showproductname, clinfo or lspci; save one of those"
        )
    return Machine([], [f"no GPU: {cause or 'the output is empty'}"])
