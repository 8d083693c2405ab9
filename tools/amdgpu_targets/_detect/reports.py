"""Reads the tools that report each device once: rocminfo, hipInfo, amd-smi and rocm-smi."""

import csv
import json
import re
from collections.abc import Iterator
from contextlib import suppress

from .._ids.target_id import split_id
from .gpu import Gpu, Machine, gpu_id, reported_id
from .paste import LONGEST_LINE, TRIPLE
from .repeats import one_machine

Fields = list[tuple[str, str]]

# The keys of amd-smi and of rocm-smi.
_SMI_PRODUCT = ("market_name", "card series")
_SMI_TARGET = ("target_graphics_version", "gfx version")
# In lower case, `name` alone is a key of a CI job or a build preset.
_NAME = "(?:marketing |vendor |gcnarch)name|(?<!target )(?<!package )(?-i:Name)"
_KEYS = "|".join((_NAME, *_SMI_PRODUCT, *_SMI_TARGET))
# Anything may come first, such as a log's prefix, but for the dash of a CI matrix's `- name:`.
# The quote is for lines cut out of JSON.
_FIELD = re.compile(rf'(?<!^- )\b({_KEYS})"?:(.*)', re.IGNORECASE)
_INNERMOST_OBJECT = re.compile(r"\{[^{}]{1,20000}\}")
_ISA = re.compile(rf"{TRIPLE}(\S+)")
_RUNTIME = re.compile(r"Runtime Version:\s*([0-9]{1,3})\.([0-9]{1,3})")
_HAS_SMI_TARGET = re.compile("|".join(_SMI_TARGET), re.IGNORECASE)
_LONGEST_ROW = 20_000
# Many files have a key `Name`. rocminfo and clinfo pad its value, and print these near it.
_OF_AN_AGENT = re.compile(
    rf"Name:\s\s|Name:\t|(?:Marketing|Board) [Nn]ame:|Uuid:|Device Type:|Agent \d|{TRIPLE}|rocminfo"
)
_TOOL = re.compile(r"rocminfo|hipinfo|amd-smi|rocm-smi", re.IGNORECASE)
# One report has each of these once at most. The last is the heading of a CSV file.
_ONCE = re.compile(
    r'HSA System Attributes|\bAgent \d+$|device# +\d+|\bGPU: \d+$|"gpu": ?\d+|"card\d+"'
    r"|GPU\[\d+\]\s*: GFX Version|[,;](?:target_graphics_version|GFX Version)\b"
)


def _runs(lines: list[str]) -> Iterator[list[str]]:
    """Splits a text at each command of a tool, and wherever a report starts again."""
    start, seen = 0, set[str]()
    for index, line in enumerate(line[:LONGEST_LINE] for line in lines):
        once = _ONCE.search(line)
        if once[0] in seen if once else _TOOL.search(line) and not _FIELD.search(line):
            yield lines[start:index]
            start, seen = index, set()
        if once:
            seen.add(once[0])
        if "*** Done ***" in line:
            yield lines[start:index]
            start, seen = index, set()
    yield lines[start:]


def _fields(lines: list[str]) -> Iterator[tuple[str, str]]:
    for line in lines:
        if field := _FIELD.search(line[:LONGEST_LINE]):
            yield field[1].lower(), field[2].strip().strip('",')


def _rocminfo(lines: list[str], fields: Fields) -> Machine:
    """An agent's name starts a GPU, and its first ISA completes it."""
    if not any(map(_OF_AN_AGENT.search, lines)):
        return Machine()
    gpus: list[Gpu] = []
    awaits_isa = False
    # A paste that lacks the headings may lack the generic lines too.
    is_whole = any(line.endswith("ISA 1") for line in lines)
    for key, value in fields:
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
    if version := _RUNTIME.search("\n".join(lines)):
        for gpu in gpus:
            gpu.runtime_version = int(version[1]), int(version[2])
    return Machine(gpus)


def _smi_fields(record: dict[str, object]) -> Fields:
    """The product and then the target of one device, if it has a target."""
    values = {str(key).strip().lower(): str(value or "") for key, value in record.items()}
    if not any(key in values for key in _SMI_TARGET):
        return []
    return [(key, values[key].strip()) for key in _SMI_PRODUCT + _SMI_TARGET if key in values]


def _json_fields(lines: list[str]) -> Fields:
    """Each GPU's own object, however the release wraps it and whatever text is around it."""
    fields = []
    for found in _INNERMOST_OBJECT.finditer("\n".join(lines)):
        if _HAS_SMI_TARGET.search(found[0]):
            with suppress(ValueError, RecursionError):
                fields += _smi_fields(json.loads(found[0]))
    return fields


def _csv_fields(lines: list[str]) -> Fields:
    for start, line in enumerate(lines):
        if len(line) < _LONGEST_ROW and _HAS_SMI_TARGET.search(line):
            short = (row for row in lines[start:] if len(row) < _LONGEST_ROW)
            rows = csv.DictReader(short, delimiter=max(",;\t", key=line.count))
            with suppress(csv.Error):
                return [field for row in rows if None not in row for field in _smi_fields(row)]
            break
    return []


def _by_field(fields: Fields, product_keys: tuple[str, ...], targets: tuple[str, ...]) -> Machine:
    """These tools print a product name, and later its target."""
    machine, product = Machine(), None
    for key, value in fields:
        if key in product_keys:
            product = value or None
        elif key in targets:
            if name := reported_id(value):
                machine.gpus.append(Gpu(name, product))
            elif value:
                machine.messages.append("the tool gives no target for one device; use rocminfo")
            product = None
    return machine


def _as_each_tool(lines: list[str]) -> list[Machine]:
    fields = list(_fields(lines))
    return [
        _rocminfo(lines, fields),
        _by_field(fields, ("name",), ("gcnarchname",)),
        *(
            _by_field(smi, _SMI_PRODUCT, _SMI_TARGET)
            for smi in (_json_fields(lines), _csv_fields(lines), fields)
        ),
    ]


def read_reports(lines: list[str]) -> list[Machine]:
    """The text as each tool's report, the most detailed tool first."""
    runs = (run for run in _runs(lines) if any("gfx" in line.lower() for line in run))
    readings = (machines for machines in map(_as_each_tool, runs) if any(m.gpus for m in machines))
    return list(map(one_machine, zip(*readings, strict=True)))
