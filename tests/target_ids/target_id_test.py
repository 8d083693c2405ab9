import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from amdgpu_targets import TargetError, TargetID, processors
from tests.support import DATA, every_target_id, tool

parse = TargetID.parse
RECORDED = [json.loads(line) for line in (DATA / "target_ids.jsonl").read_text().splitlines()]

# The verdicts, recorded and live, are those of clang 23.
ADDED_LATER = {p.name for p in processors() if p.llvm_since > 23}

# Clang's driver takes these, and LLVM's parser does not.
LOOSER_IN_THE_DRIVER = {"", "gfx90a:", "gfx90a:xnack+:", "generic", "generic-hsa"}


def canonical(text):
    try:
        return str(parse(text))
    except TargetError:
        return None


def canonical_in_clang(text):
    command = [tool("clang-23"), "--target=amdgcn-amd-amdhsa", "-nogpulib", f"-mcpu={text}"]
    done = subprocess.run(
        [*command, "-E", "-P", "-xc", "-"],
        input="__amdgcn_target_id__",
        capture_output=True,
        text=True,
    )
    return None if done.returncode else done.stdout.strip().strip('"')


@pytest.mark.parametrize(("text", "recorded"), RECORDED)
def test_recorded_verdicts(text, recorded):
    if text in LOOSER_IN_THE_DRIVER:
        assert (canonical(text), bool(recorded)) == (None, True)
    elif text in ADDED_LATER:
        assert (canonical(text), recorded) == (text, None)
    elif text.startswith("amdgcn-"):
        assert canonical(text) == "gfx90a"  # -mcpu takes no triple
    else:
        assert canonical(text) == recorded == canonical_in_clang(text)


@pytest.mark.parametrize(
    "p", [p for p in processors() if p.name not in ADDED_LATER], ids=lambda p: p.name
)
def test_settings_agree_with_clang(p):
    for settings in (":xnack-", ":xnack+:sramecc-"):
        assert canonical(p.name + settings) == canonical_in_clang(p.name + settings)


@given(
    st.sampled_from(every_target_id()),
    st.sampled_from(["", "amdgcn-amd-amdhsa--", "amdgcn-amd-amdhsa-unknown-"]),
)
def test_round_trip(text, triple):
    name, *settings = text.split(":")
    parsed = parse(triple + ":".join([name, *reversed(settings)]))
    assert str(parsed) == text
    assert parsed == parse(text) == parse(parsed.full_name)


def test_a_subarch_limits_and_supplies_the_processor():
    assert str(parse("amdgpu9.0a-amd-amdhsa--:xnack+")) == "gfx90a:xnack+"
    assert str(parse("amdgpu9-amd-amdhsa--generic")) == "gfx9-generic"
    assert parse("amdgcn-amd-amdhsa--").processor == ""
    for text in (
        "amdgpu9-amd-amdhsa--gfx90a",
        "amdgpu9.99-amd-amdhsa--gfx900",
        "amdgpu9-amd-amdhsa--generic-hsa",
        "amdgcn-amd-amdhsa-gfx900",
        "amdgcn-amd-amdhsa--:xnack+",
    ):
        assert canonical(text) is None


def test_equivalence_ignores_only_the_spelling_of_the_triple():
    plain, sub = parse("gfx900"), parse("amdgpu9.00-amd-amdhsa--gfx900")
    assert plain != sub
    assert plain.is_equivalent(sub)
    assert not plain.is_equivalent(parse("gfx900:xnack+"))
    assert not plain.is_equivalent(parse("amdgcn-amd-amdpal--gfx900"))


@pytest.mark.parametrize(
    ("provided", "asked", "verdict"),
    [
        ("gfx9-generic", "gfx906:sramecc+", True),
        ("gfx906", "gfx9-generic", False),
        ("gfx9-generic", "gfx90a", False),
        ("gfx11-generic", "gfx1170", False),
        ("gfx90a", "gfx90a:xnack+", True),
        ("gfx90a:xnack+", "gfx90a", False),
        ("gfx90a:xnack+", "gfx90a:xnack-", False),
        ("amdgcn-amd-amdhsa--", "gfx1100", True),
        ("amdgpu9-amd-amdhsa--", "amdgpu9.00-amd-amdhsa--", True),
        ("amdgpu9.02-amd-amdhsa--gfx9-generic", "amdgpu9.00-amd-amdhsa--", False),
    ],
)
def test_provides_for(provided, asked, verdict):
    assert parse(provided).provides_for(parse(asked)) is verdict
