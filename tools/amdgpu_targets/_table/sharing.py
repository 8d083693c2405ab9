"""Which GPUs clang's front end can tell apart only by their names. The audit checks that."""

from collections.abc import Iterable

from .processor import Processor


def front_end_groups(processors: Iterable[Processor]) -> dict[str, str]:
    """For each GPU, the first that has the same generic and the same features."""
    firsts: dict[tuple[str, frozenset[str]], str] = {}
    return {
        p.name: firsts.setdefault((p.generic or p.name, p.features), p.name)
        for p in processors
        if not p.is_generic
    }
