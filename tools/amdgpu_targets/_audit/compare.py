"""Compares what the probes find with the table."""

from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from os import cpu_count
from typing import Any, NamedTuple

from .._clang import TRIPLE, Clang
from .._table.data_files import read_data
from .._table.offload import foreign_archs
from .._table.processor import Processor
from .._table.sharing import front_end_groups
from .._table.table import Table
from .backend import backend_features
from .device_libs import DeviceLibs
from .entries import new_entry
from .front_ends import FrontEnds
from .kinship import Kinship
from .probes import FeatureNames, Probe, all_features, chosen_processor, without_waves
from .release import FEATURE_KEYS, Release


class Disagreement(NamedTuple):
    name: str
    column: str
    table: object
    """For a list of names, those that only the table has."""
    compiler: object

    def __str__(self) -> str:
        return f"{self.name}: {self.column}: table {self.table}, compiler {self.compiler}"


class Report(NamedTuple):
    checked: list[str]
    disagreements: list[Disagreement]
    new_entries: dict[str, str]


def _differences(name: str, table: dict[str, Any], found: dict[str, Any]) -> Iterator[Disagreement]:
    for column, value in found.items():
        if (expected := table.get(column, value)) != value:
            if isinstance(value, frozenset):
                yield Disagreement(name, column, sorted(expected - value), sorted(value - expected))
            else:
                yield Disagreement(name, column, expected, value)


def _triple_facts(
    clang: Clang, name: str, found: dict[str, Any], known: Processor | None
) -> dict[str, Any]:
    """From LLVM 23 on, each subarch has a default processor and lists those that go with it."""

    def valid_for(arch: str) -> list[str]:
        return clang.processors(f"{arch}-amd-amdhsa")

    def selects_it(arch: str) -> bool:
        return chosen_processor(clang, f"--target={arch}-amd-amdhsa") == name

    # Clang lists no subarchs, so these are tried in turn.
    major, minor, stepping = map(int, found["isa_version"].split("."))
    guesses = [f"amdgpu{major}.{minor}{stepping:x}", f"amdgpu{major}.{minor}", f"amdgpu{major}"]
    subarch = next(filter(selects_it, [known.subarch or "", *guesses] if known else guesses), None)
    facts: dict[str, Any] = {"subarch": subarch}
    if subarch and not found["generic_version"]:
        others = (other for other in valid_for(subarch) if other not in (name, *found["aliases"]))
        facts["generic"] = next(others, None)
    if known and known.major_subarch:
        facts["major_subarch"] = (
            known.major_subarch if name in valid_for(known.major_subarch) else None
        )
        facts["subarch_aliases"] = tuple(filter(selects_it, known.subarch_aliases))
    return facts


def _feature_names(table: Table, clang: Clang, release: Release) -> FeatureNames:
    read_only = read_data("llvm.toml")["read_only_features"]
    front_end = all_features(clang).union(*(p.features for p in table.current))
    return FeatureNames(
        front_end=without_waves(front_end) - read_only.keys(),
        by_builtin={f: b for f, b in read_only.items() if f not in release.silent_features},
        back_end={name for p in table.current for name in p.backend_features},
    )


def _other_names(clang: Clang) -> Iterator[Disagreement]:
    r600 = frozenset(name for name, arch in foreign_archs().items() if arch.kind == "r600")
    yield from _differences("r600", {"names": r600}, {"names": frozenset(clang.processors("r600"))})
    nvidia = [name for name in clang.processors("nvptx64") if name.startswith("sm_")]
    if unknown := [name for name in nvidia if name not in foreign_archs()]:
        yield Disagreement("nvidia", "names", [], unknown)


def _fold_faults(
    member: Processor, generic: Processor, kin: Kinship, front_ends: FrontEnds
) -> Iterator[Disagreement]:
    for column, found in (
        ("fold's features", list(kin.unexplained_features(member, generic))),
        ("fold's code", list(kin.extra_care(member, generic))),
        ("fold's macros", list(front_ends.fold_differences(member.name, generic.name))),
    ):
        if found:
            yield Disagreement(member.name, column, "has no no_fold_reason", "; ".join(found))


def _twin_faults(
    twin: Processor, first: Processor, kin: Kinship, libs: DeviceLibs | None
) -> Iterator[Disagreement]:
    found = list(kin.twin_differences(twin, first))
    if libs and (functions := libs.telling_apart(twin.isa_version, first.isa_version)):
        found.append(f"other device library code ({', '.join(functions)})")
    if found:
        yield Disagreement(twin.name, "twin_of", first.name, "; ".join(found))


def _front_end_faults(gpu: str, first: str, front_ends: FrontEnds) -> Iterator[Disagreement]:
    if found := list(front_ends.group_differences(gpu, first)):
        yield Disagreement(gpu, "front end", f"that of {first}", "; ".join(found))


def audit(
    table: Table, clang: Clang, only: Collection[str] | None = None, libs: DeviceLibs | None = None
) -> Report:
    """Audits every processor that the compiler has, or `only` some."""
    release = Release.of(clang.llvm)
    feature_names = _feature_names(table, clang, release)
    has_subarchs = bool(clang.processors("amdgpu9-amd-amdhsa"))

    def primary_name(name: str) -> str:
        return chosen_processor(clang, f"--target={TRIPLE}", f"-mcpu={name}") or name

    @cache
    def probed(name: str) -> dict[str, Any]:
        return Probe(clang, name).facts(feature_names, backend[name])

    def examine(name: str) -> dict[str, Any]:
        facts = dict(probed(name))
        facts["aliases"] = frozenset(alias for alias in primary if primary[alias] == name != alias)
        if has_subarchs:
            facts |= _triple_facts(clang, name, facts, table.processors.get(name))
        if not release.is_audited:
            facts |= {key: facts[key].difference(release.silent_features) for key in FEATURE_KEYS}
        return facts

    def sharing_faults(p: Processor) -> list[Disagreement]:
        faults: list[Disagreement] = []
        if p.generic in backend and not p.no_fold_reason:
            faults += _fold_faults(p, table.processors[p.generic], kin, front_ends)
        if p.name in groups and groups[p.name] != p.name:
            faults += _front_end_faults(p.name, groups[p.name], front_ends)
        if p.twin_of in backend and release.has_twins:
            faults += _twin_faults(p, table.processors[p.twin_of], kin, libs)
        return faults

    with ThreadPoolExecutor(cpu_count()) as pool:
        names = clang.processors()
        primary = dict(zip(names, pool.map(primary_name, names), strict=True))
        checked = [name for name in names if primary[name] == name and (not only or name in only)]
        backend = backend_features(clang, [name for name in names if primary[name] == name])
        kin = Kinship(clang, backend)
        front_ends = FrontEnds(clang, probed)
        groups = front_end_groups(p for p in table.current if p.name in backend)
        found = dict(zip(checked, pool.map(examine, checked), strict=True))
        sharing = list(pool.map(sharing_faults, (p for p in table.current if p.name in found)))

    report = Report(checked, list(_other_names(clang)), {})
    for p in table.processors.values():
        expected = p.llvm_since <= clang.llvm <= (p.llvm_until or clang.llvm)
        # Between audited releases, the table does not know when a name came or went.
        if expected != (p.name in names) and (
            release.is_audited or (expected and not p.llvm_until)
        ):
            report.disagreements.append(
                Disagreement(p.name, "in this LLVM", expected, not expected)
            )
    for name, facts in found.items():
        if known := table.processors.get(name):
            report.disagreements.extend(_differences(name, release.expected(known), facts))
        else:
            report.disagreements.append(Disagreement(name, "in this LLVM", "no entry", True))
            candidates = {p.name: release.expected(p) for p in table.current}
            report.new_entries[name] = new_entry(name, facts, clang.llvm, candidates)
    report.disagreements.extend(fault for faults in sharing for fault in faults)
    return report
