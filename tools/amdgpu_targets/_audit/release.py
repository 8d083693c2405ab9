"""What the audit expects of one LLVM release."""

from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from .._table.data_files import read_data
from .._table.processor import Processor
from .probes import without_waves

FEATURE_KEYS = ("features", "backend_features")


class Release(NamedTuple):
    """How a release differs from the table. One that is not audited counts as the one before."""

    llvm: int
    is_audited: bool
    has_twins: bool
    """Whether twins are expected to hold: from the first release that was audited for them."""
    silent_features: list[str]
    unreliable_waves: list[str]
    changes: list[dict[str, Any]]

    @classmethod
    def of(cls, llvm: int) -> "Release":
        data = read_data("llvm.toml")
        listed = data["releases"] | data.get("development", {})
        known = {int(number): facts for number, facts in listed.items()}
        earlier = [number for number in known if number <= llvm]
        facts = known[max(earlier)]
        return cls(
            llvm,
            is_audited=llvm in known,
            has_twins=llvm >= min(data["twins_audited"]),
            silent_features=facts["silent_features"],
            unreliable_waves=facts["unreliable_waves"],
            changes=facts.get("changes", []),
        )

    def expected(self, p: Processor) -> dict[str, Any]:
        facts = p._asdict()
        for key in FEATURE_KEYS:
            facts[key] = without_waves(facts[key]).difference(self.silent_features)
        if p.sramecc_since > self.llvm:
            facts["sramecc"] = "marked"
        if p.name in self.unreliable_waves:
            del facts["max_waves_per_eu"]
        for change in self.changes:
            if any(fnmatchcase(p.name, pattern) for pattern in change["processors"]):
                facts |= {
                    key: _changed(facts[key], value) for key, value in change["facts"].items()
                }
        return facts | {"aliases": frozenset(p.aliases)}


def _changed(old: object, new: Any) -> object:
    if isinstance(old, frozenset):
        added = {edit.removeprefix("+") for edit in new if not edit.startswith("-")}
        return frozenset(name for name in old | added if f"-{name}" not in new)
    return tuple(new) if isinstance(new, list) else new
