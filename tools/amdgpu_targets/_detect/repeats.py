"""Makes one machine of a text in which a tool was run more than once."""

from collections.abc import Iterable

from .gpu import Machine


class AmbiguousError(Exception):
    """The text shows different machines, or one machine in different states."""


def _processors(machine: Machine) -> set[str]:
    return {gpu.target_id.partition(":")[0] for gpu in machine.gpus}


def _detail(machine: Machine) -> tuple[int, int]:
    known = ((gpu.product, gpu.generics, gpu.runtime_version) for gpu in machine.gpus)
    return len(machine.gpus), sum(fact is not None for facts in known for fact in facts)


def one_machine(runs: Iterable[Machine]) -> Machine:
    """The fullest of the runs. The others may show fewer of its GPUs, but no other GPU."""
    found = [run for run in runs if run.gpus]
    fullest = max(found, key=_detail, default=Machine())
    shown = _processors(fullest)
    for run in found:
        if not _processors(run) <= shown:
            one, other = (", ".join(sorted(names)[:8]) for names in (shown, _processors(run)))
            raise AmbiguousError(
                f"the text is ambiguous: one report has {one}, and another has {other}; give one"
            )
    return fullest
