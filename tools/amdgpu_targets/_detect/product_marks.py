"""Finds the devices that a text names only by product or chip, as lspci and Mesa do."""

import re
from collections.abc import Iterator

from .._errors import quote
from .._names.products import gpus_mentioned, product_advice
from .gpu import Machine, gpu_id
from .paste import PCI_ADDRESS
from .sightings import REACH, Sighting, count_gpus, device_near, find_all, product_near


def _any_of(*phrases: str) -> str:
    """A pattern for the phrases, with a space wherever a wrapped line may have left one."""
    return "|".join(" ?".join(map(re.escape, phrase.replace(" ", ""))) for phrase in phrases)


# Of a card's functions only these are the GPU: its audio and its bridges bear its name too.
_CLASS = _any_of(
    "VGA compatible controller", "Display controller", "3D controller", "Processing accelerators"
)
_VENDOR = _any_of("Advanced Micro Devices, Inc.", "[AMD/ATI]", "[AMD]", "[1002]")
# Each pattern's one group is the device's name.
_MARKS = {
    "lspci": rf"(?:{_CLASS})(?: \[\w{{4}}\])?[\":\s]+(?:(?:{_VENDOR})[\" ]*)+(.{{1,200}})",
    "lspci -n": rf"{PCI_ADDRESS} (?:0300|0380|1200): (1002:\w{{4}})",
    "dmesg": r"kfd: (?:amdgpu: )?added device (1002:\w{4})",
    # Drivers other than Mesa name no chip.
    "vulkan": r"ggml_vulkan: \d+ = ([^|\n]{1,100}) \(AMD [\w-]+ driver\)",
    "vulkaninfo": r"vendorID\s*=\s*0x1002\s+deviceID\s*=\s*(0x[\da-f]{4})\b",
    "mesa": r"\((?:radeonsi,\s+|RADV\s+|(?=\w+,\s+(?:LLVM|DRM|ACO)\b))(\w+)",
    "label": r"(?:\b(?:Device #?\d+|GPU \d+|Device Name|Board Name(?: \(AMD\))?|cuda:\d+|ROCm\d+)"
    r"|models and configuration|Properties\(name|get_device_name\(.{0,20}\n)[ \t:='\"(]*"
    r"((?:AMD|Radeon|Instinct|[\w /-]{1,30} \[(?:AMD|Radeon|Instinct))[^,'\"\n]{0,100})",
    "rocm-smi": r"(?:Card Series\"?:|^card\d+(?=[,;](?:AMD|Radeon|[^,;\n]*\[))[,;])[ \t\"]*"
    r"([^,;\"\n]{1,100})",
    "rocm-smi ID": r'(?:GPU\[\d+\][ \t:]+(?:Device|GPU) ID|"Device ID"):[ \t"]*(0x[\da-f]{4})\b',
    "rocm-smi table": r"^\d+ +\d+ +(0x[\da-f]{4}),? +\d",
    "amd-smi table": rf"\| {PCI_ADDRESS} +([^|\n]{{1,40}})\|",
}
_PATTERNS = {mark: re.compile(text, re.I | re.M) for mark, text in _MARKS.items()}
# OpenCL lists a processor as a device, under a name that may mention its graphics.
_CPU = re.compile(r"ryzen|athlon|epyc|processor", re.IGNORECASE)
_AFTER_NAME = re.compile(r"NoGCNArchName|\(rev |\((?!TM\))| :|  ")
# What `print([torch.cuda.get_device_name(i) for i in ...])` shows. Its line has nothing else.
_DEVICE_NAME = r"'((?:AMD|Radeon|Instinct)\s[^',]{1,60})'"
_PYTHON_LIST = re.compile(
    rf"^(?:(?:devices|GPUs): *)?\[(?:{_DEVICE_NAME}\n?,\s){{0,63}}{_DEVICE_NAME}\n?\]$", re.M
)
_ABOUT_TORCH = re.compile(r"\btorch(?:\.cuda\.get_device_name|\W+\d+\.\d+\S*\+rocm).*\n\Z", re.I)


def _listed_by_torch(text: str) -> Iterator[tuple[str, int]]:
    """Such a list counts only below PyTorch's version, or the call that printed it."""
    for found in find_all(_PYTHON_LIST, text):
        if _ABOUT_TORCH.search(text[max(0, found.start() - REACH) : found.start()]):
            for name in re.finditer(_DEVICE_NAME, found[0]):
                yield " ".join(name[1].split()), found.start() + name.start()
            return


def _devices(text: str) -> Iterator[tuple[str, str, list[str], int]]:
    """The mark, name, possible GPUs and position of each device."""
    for mark, pattern in _PATTERNS.items():
        for found in find_all(pattern, text):
            at, name = found.start(1), _AFTER_NAME.split(found[1])[0].strip(' )"')
            if mark == "mesa":
                product = product_near(text, at)
                target = gpu_id(name.partition("_")[0])
                gpus = [target] if target else gpus_mentioned(name) or gpus_mentioned(product or "")
                if gpus or product:
                    yield mark, product or name, gpus, at
            elif name not in ("", "N/A") and not _CPU.search(name):
                yield mark, name, gpus_mentioned(name), at
    for name, at in _listed_by_torch(text):
        yield "torch", name, gpus_mentioned(name), at


def read_products(text: str) -> Machine:
    devices = sorted(_devices(text), key=lambda device: device[-1])
    gpus = count_gpus(
        Sighting(gpus[0], name, mark, str(at) if mark == "torch" else device_near(text, at))
        for mark, name, gpus, at in devices
        if len(gpus) == 1
    )
    for gpu in gpus:
        gpu.notes.append("known by its name")
    # Another line may have told which GPU a vague name stands for.
    solved = {name for _, name, gpus, _ in devices if len(gpus) == 1}
    doubts = {name: gpus for _, name, gpus, _ in devices if name not in solved}
    messages = [
        f"the device {quote(name)} "
        + (product_advice(gpus).partition(";")[0] if gpus else "has no name that tells its GPU")
        + "; use rocminfo"
        for name, gpus in doubts.items()
    ]
    return Machine(gpus, messages)
