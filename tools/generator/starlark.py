"""The table as Starlark data, in buildifier's format."""

import json
from collections.abc import Mapping

from amdgpu_targets import families, processors
from amdgpu_targets._names import hints as _hints
from amdgpu_targets._names.spelling import NOISE
from amdgpu_targets._table.data_files import read_data
from amdgpu_targets._table.rocm import kernel_files, missed_by_hip, releases
from amdgpu_targets._table.sharing import front_end_groups
from amdgpu_targets._table.table import table


def _literal(value: object, indent: str = "") -> str:
    if isinstance(value, Mapping):
        inner = indent + "    "
        rows = (f"{inner}{_literal(k)}: {_literal(v, inner)},\n" for k, v in value.items())
        return "{\n" + "".join(rows) + indent + "}"
    if isinstance(value, frozenset):
        return _literal(sorted(value))
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_literal, value))}]"
    return json.dumps(value) if isinstance(value, str) else repr(value)


def _file(docstring: str, visibility: str, values: Mapping[str, object]) -> str:
    head = f'"""{docstring}"""\n\nvisibility("{visibility}")\n'
    return head + "".join(f"\n{name} = {_literal(value)}\n" for name, value in values.items())


def target_map() -> str:
    facts = {p.name: {k: v for k, v in p._asdict().items() if k != "name"} for p in processors()}
    return _file(
        "The table, in table order. The keys of a processor are those of `amdgpu-targets info`.",
        "public",
        {
            "AUDITED_LLVM": [int(release) for release in read_data("llvm.toml")["releases"]],
            "FAMILIES": families(),
            "PROCESSORS": facts,
        },
    )


def llvm_releases() -> str:
    return _file(
        "By GPU, the first with its front end. That and `twin_of` hold only for these releases.",
        "//...",
        {
            "FRONT_ENDS": front_end_groups(table().current),
            "TWINS_AUDITED_LLVM": read_data("llvm.toml")["twins_audited"],
        },
    )


def rocm_releases() -> str:
    facts = {
        r.name: {"code_object_version": r.code_object_version, "generics": r.generics}
        for r in releases()
    }
    return _file(
        "What each ROCm release loads, oldest first. rocm.toml gives the sources.",
        "//...",
        {
            "KERNEL_FILES": {name: files._asdict() for name, files in kernel_files().items()},
            "MISSED_BY_HIP": missed_by_hip(),
            "RELEASES": facts,
        },
    )


def instructions() -> str:
    data = read_data("instructions.toml")
    facts = {
        name: json.dumps(entry | {"lengths": data["lengths"][entry["lengths"]]})
        for name, entry in (data["gpus"] | data["hazards"]).items()
    }
    return _file(
        "By GPU or hazard, its entry of instructions.toml as JSON, for the build tool.",
        "//...",
        {"ENCODINGS": facts},
    )


def hints() -> str:
    return _file(
        "What to write instead of a name that is no selector.",
        "//...",
        {"NOISE": NOISE, "NVIDIA": _hints.NVIDIA, "HINTS": _hints.hints()},
    )
