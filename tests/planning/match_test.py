import itertools
import subprocess

import pytest

from amdgpu_targets import best_match, bundle_conflict
from tests.support import every_target_id, tool

GFX90A = [text for text in every_target_id() if text.startswith("gfx90a")]
LIBRARY = ["gfx9-4-generic:sramecc+:xnack-", "gfx9-4-generic", "gfx942", "gfx942:xnack+"]


@pytest.mark.parametrize(
    ("agent", "match"),
    [
        ("amdgcn-amd-amdhsa--gfx942:sramecc+:xnack+", "gfx942:xnack+"),
        ("gfx942:sramecc+:xnack-", "gfx942"),
        ("gfx942", "gfx942"),
        ("gfx950:xnack-:sramecc+", "gfx9-4-generic:sramecc+:xnack-"),
        ("gfx950:sramecc-:xnack-", "gfx9-4-generic"),
        ("gfx940", None),
        ("gfx90a", None),
        ("gfx942:xnack", None),
        ("gfx942:xnack+:xnack+", None),
        ("gfx9420", None),
    ],
)
def test_best_match(agent, match):
    assert best_match(agent, LIBRARY) == match


def test_a_gpu_newer_than_the_table_matches_only_itself():
    assert best_match("gfx1250-strict", ["gfx1250", "gfx12-5-generic"]) is None
    assert best_match("gfx1250-strict", ["gfx1250", "gfx1250-strict"]) == "gfx1250-strict"


@pytest.mark.parametrize(
    "pair",
    [
        *itertools.combinations(GFX90A, 2),
        ("gfx1100", "gfx11-generic"),
        ("carrizo", "gfx801:xnack+"),
    ],
    ids=" ".join,
)
def test_pairs_conflict_as_in_clang(pair):
    archs = [f"--offload-arch={text}" for text in pair]
    command = [
        tool("clang-23"),
        "-###",
        "-nogpulib",
        "-nogpuinc",
        "-c",
        "-xhip",
        *archs,
        "/dev/null",
    ]
    errors = subprocess.run(command, capture_output=True, text=True).stderr
    assert bool(bundle_conflict(pair)) == ("invalid offload arch combinations" in errors)


def test_what_may_share_a_bundle_has_one_best_match():
    agents = [text for text in GFX90A if text.count(":") == 2]
    for ids in itertools.combinations(GFX90A, 3):
        if not bundle_conflict(ids):
            assert all(best_match(agent, ids) == best_match(agent, ids[::-1]) for agent in agents)
