"""The simulated GPUs of the tests, and which of them each runtime must know."""

import pytest

from amdgpu_targets._simulator.probe import Status
from tests.loading.releases import RELEASES
from tests.support import FULL, every_target_id

# Only these are loaded. A GPU that a runtime does not know would test nothing, and fails.
_KNOWN = """gfx801 gfx802 gfx803 gfx805 gfx810
    gfx900 gfx902 gfx904 gfx906 gfx908 gfx90a gfx90c gfx942
    gfx1010 gfx1011 gfx1012 gfx1013 gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036
    gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 gfx1200 gfx1201"""
KNOWN = {r: {*_KNOWN.split(), *([] if r.startswith("6.") else ["gfx950"])} for r in RELEASES}

# One for each generic and each kind of setting, and those that HIP's own table of generics misses.
_SAMPLE = [
    "gfx900:xnack-",
    "gfx906:sramecc+:xnack-",
    "gfx90a:sramecc+:xnack+",
    "gfx90a:sramecc-:xnack-",
    "gfx942:sramecc+:xnack-",
    "gfx1010:xnack-",
    "gfx1030",
    "gfx1100",
    "gfx1152",
    "gfx1153",
    "gfx1201",
]
GPUS = every_target_id(("+", "-"), generics=False) if FULL else _SAMPLE


def is_known(gpu, release):
    return gpu.partition(":")[0] in KNOWN[release]


def _on_each(cases):
    return pytest.mark.parametrize(("gpu", "release"), cases)


on_known_gpus = _on_each([(g, r) for r in RELEASES for g in GPUS if is_known(g, r)])


def assert_agrees(outcomes, runs):
    """Each runtime loaded a file and found its names if the file `runs`, and else refused it."""
    assert outcomes
    expected = Status.LOADED if runs else Status.REFUSED
    assert {outcome.status for outcome in outcomes.values()} == {expected}, outcomes
