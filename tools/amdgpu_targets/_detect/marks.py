"""Finds the target IDs that a log gives to a device.

A log also names what a program was built for, so a name counts only beside a mark: words that
programs put before or after the target of a device, and of nothing else.
"""

import re
from collections.abc import Iterator

from .gpu import Machine, name_of_version, reported_id
from .paste import TRIPLE
from .sightings import REACH, Sighting, count_gpus, device_near, find_all, product_near

TARGET = re.compile(
    rf"(?<![a-z0-9])(?:{TRIPLE})?"
    r"(gfx(?:[6-9]|[1-5][0-9])[0-9a-f]{2,3}(?:-strict)?(?::(?:sramecc|xnack)[+-]){0,2})(?![a-z0-9]|-[a-z])",
    re.IGNORECASE,
)

# Marks are matched without spaces and quotes, so neither padding nor a wrapped line matters.
_IGNORED = re.compile(r"[\s\"'`*\\]")
_PRODUCT = r"[\w()/+.\[\]-]{0,100}"
_HIP_LOG_PREFIX = r":\d:\w+\.cpp:\d+:\d+us:(?:\[pid:[^\]]*\]|\d+:\[tid:\w+\])?"
_BEFORE = {
    # PyTorch's properties, TensorFlow, ComfyUI, clinfo and hashcat, and rocm-smi.
    "key": r"(?-i:gcnArchName[:=]?|AMDGPUversion:|AMDarch:|DeviceName|Name\.+:"
    r"|Properties\(name=|GFXVersion:)",
    # ollama. Without the other keys of its log, these are settings of a script.
    "checked": r"(?-i:(?:msg=.*|gpu=[\w-]+|\]\))gpu_type=|device=ROCm\d+gfx_target=)"
    r"|amdgpu(?:\[\d+\]|tooold)",
    "used": r"(?-i:library=\w+(?:variant=)?compute=)",
    # llama.cpp and clinfo -l, PyTorch's and vLLM's collect_env.
    "numbered": rf"(?:Device#?\d+|GPU\d+|modelsandconfiguration):(?:{_PRODUCT}[,(])?",
    # The rows of rocm-smi's CSV and of its --showhw.
    "row": r"card\d+[,;].*[,;]|0x[\da-f]{4}\d{1,6}",
    # rocBLAS and hipBLASLt look for the library of the device's own target.
    "library": r"forGPUarch:|(?:Cannotread|Couldnotload)(?:[a-z]:)?[^:]*TensileLibrary_lazy_",
    # HIP under AMD_LOG_LEVEL.
    "runtime": r"forISA:?|objectfordevice:|objectsfoundfor:|HSAdevice",
    "missing": rf"MissingCOfortheseISAs-?(?:{_HIP_LOG_PREFIX})?",
}
_MARK_BEFORE = re.compile(
    "|".join(f"(?P<{kind}>{mark})$" for kind, mark in _BEFORE.items()), re.IGNORECASE
)
_NEXT_MISSING = re.compile(f"(?:{_HIP_LOG_PREFIX})?")
# An older HIP's list of devices. The entries of the bundle that follow it end otherwise.
_MARK_AFTER = re.compile(r"\s+-\s+\[(?:Not\s+)?Found\]")
# Mesa's names are read with the product names, since it has a gfx name for only some chips.
_LIST_OR_MESA = re.compile(r"[\"']?[,; ]+[\"']?gfx|(?:_r\d)?, (?:LLVM|DRM|ACO)", re.IGNORECASE)
_BUILT_FOR = re.compile(r"(?:buil[dt]|compil|generat)\w{0,30}for\w{0,7}:?$", re.IGNORECASE)
# Programs print `key=value`. With spaces, it is a line of source or of a settings file.
_ASSIGNMENT = re.compile(r" = *[\"']?$")
_VERSION = re.compile(r"Gfx\s+Major/Minor/Stepping:\s+(\d{1,2})/(\d{1,2})/(\d{1,2})")


def _sightings(text: str) -> Iterator[Sighting]:
    end, mark = 0, None
    for found in find_all(TARGET, text):
        raw = text[max(end, found.start() - REACH) : found.start()]
        before = _IGNORED.sub("", raw)
        end = found.end()
        if mark == "missing" and _NEXT_MISSING.fullmatch(before):
            pass
        elif _MARK_AFTER.match(text, end):
            mark = "runtime"
        elif _LIST_OR_MESA.match(text, end) or _BUILT_FOR.search(before) or _ASSIGNMENT.search(raw):
            mark = None
        else:
            mark = match.lastgroup if (match := _MARK_BEFORE.search(before)) else None
        if mark and (target := reported_id(found[1])):
            at = found.start()
            yield Sighting(target, product_near(text, at), mark, device_near(text, at))
    for found in find_all(_VERSION, text):
        if target := reported_id(name_of_version(*map(int, found.groups()))):
            yield Sighting(target, None, "runtime", None)


def read_marks(text: str) -> Machine:
    return Machine(count_gpus(_sightings(text)))
