"""Holds CMake equal to Python on the generated cases. parity_test.py does so for Starlark."""

import json
import subprocess
from pathlib import Path

import pytest

import amdgpu_targets as amd
from tests.support import tool

CASES = json.loads(Path("tests/starlark/cases.json").read_text())
MODULE = Path("amdgpu/cmake/AmdgpuTargets.cmake").absolute()

# An error ends CMake, and a process for each case is slow. So `message` only keeps what a call
# says first, and the call goes on.
RECORDER = """
function(message level)
  string(CONCAT text ${ARGN})
  set_property(GLOBAL APPEND PROPERTY said "${level} ${text}\\n")
endfunction()
function(report)
  get_property(said GLOBAL PROPERTY said)
  string(REGEX REPLACE "\\n.*" "" said "${said}")
  _message(STATUS "${out}|${version}|${said}")
  set_property(GLOBAL PROPERTY said "")
endfunction()
"""


@pytest.fixture(params=["cmake", "cmake-3"])
def cmake(request, tmp_path):
    def run(*lines):
        (tmp_path / "script").write_bytes("\n".join([f'include("{MODULE}")', *lines]).encode())
        command = [tool(request.param), "-P", tmp_path / "script"]
        return subprocess.run(command, capture_output=True, text=True)

    return run


def expand_all(cmake, calls):
    """For the arguments of each call: its result, code object version and first message."""
    done = cmake(RECORDER, *(f"amdgpu_expand_targets(out {call})\nreport()" for call in calls))
    assert (done.returncode, done.stderr) == (0, "")
    return [line.removeprefix("-- ").split("|", 2) for line in done.stdout.splitlines()]


def test_it_plans_and_refuses_the_same(cmake):
    cases = [case | {"exact": ",".join(case["exact"])} for case in CASES["plans"]]
    call = "TARGETS [==[{selection}]==] POLICY {policy} EXACT [==[{exact} ]==] ROCM [==[{rocm}]==]"
    calls = [call.format(**case) + " CODE_OBJECT_VERSION version" for case in cases]
    for case, (result, version, said) in zip(cases, expand_all(cmake, calls), strict=True):
        try:
            options = {key: case[key] for key in ("policy", "exact", "rocm")}
            plan = amd.plan(case["selection"], **options)
        except amd.TargetError:
            assert said.startswith("FATAL_ERROR amdgpu_expand_targets: "), case
        else:
            assert "FATAL_ERROR" not in said, case
            assert result == ";".join(plan.code_objects), case
            assert int(version) == plan.code_object_version, case


def test_brackets_need_no_quotes(cmake):
    calls = ["TARGETS [gfx1030 gfx1100] POLICY exact", "TARGETS ['gfx908', 'gfx90a'] ROCM 7"]
    assert [done[0] for done in expand_all(cmake, calls)] == ["gfx1030;gfx1100", "gfx908;gfx90a"]


def test_it_folds_only_when_asked_to(cmake):
    expected = {
        "TARGETS gfx1200 gfx1201": "gfx1200;gfx1201",
        'TARGETS gfx1200 gfx1201 POLICY ""': "gfx1200;gfx1201",
        "TARGETS gfx1200 gfx1201 POLICY ${unset} EXACT gfx1201": "gfx1200;gfx1201",
        "TARGETS gfx9-4-generic": "gfx9-4-generic",
        "TARGETS gfx942 gfx950 POLICY generic": "gfx9-4-generic;gfx950",
    }
    assert [result for result, _, _ in expand_all(cmake, expected)] == list(expected.values())


def test_a_policy_in_capitals_is_not_the_keyword(cmake):
    both, one = "gfx1200;gfx1201", "gfx12-generic;gfx1201"
    expected = {
        "TARGETS gfx1200 gfx1201 POLICY EXACT": both,
        "POLICY EXACT TARGETS gfx1200 gfx1201": both,
        "TARGETS gfx1200 gfx1201 POLICY EXACT EXACT gfx1201": both,
        "TARGETS gfx1200 gfx1201 POLICY GENERIC EXACT gfx1201": one,
        "TARGETS gfx1200 gfx1201 POLICY generic EXACT ${unset}": "gfx12-generic",
    }
    assert [result for result, _, _ in expand_all(cmake, expected)] == list(expected.values())


def test_it_warns_if_an_older_version_is_needed_and_not_asked_for(cmake):
    old, new = expand_all(cmake, ["TARGETS gfx1100 ROCM 6.2", "TARGETS gfx1100 ROCM 6.3"])
    assert old[2].startswith(
        "WARNING amdgpu_expand_targets: ROCm 6.2 needs -mcode-object-version=5"
    )
    assert new == ["gfx1100", "", ""]


def test_it_warns_of_what_clang_would_refuse(cmake):
    cases = [case for case in CASES["matches"] if len(case["code_objects"]) == 2]
    calls = [f"TARGETS {' '.join(case['code_objects'])} POLICY exact" for case in cases]
    for case, (_, _, said) in zip(cases, expand_all(cmake, calls), strict=True):
        assert said.startswith("WARNING") == bool(case["conflict"]), case
    done = cmake("amdgpu_expand_targets(out TARGETS gfx900 gfx902:xnack+ POLICY generic)")
    assert (done.returncode, "clang refuses" in " ".join(done.stderr.split())) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("TARGETS gfx90a gfx110X-al", ["'gfx110x-al' is no GPU or family", "amdgpu-targets list"]),
        ('TARGETS ""', ["no target is selected"]),
        ("TARGETS none gfx90a", ["'none'", "stands alone"]),
        ("TARGETS gfx900:xnack", ["'gfx900:xnack'", "xnack+"]),
        ("TARGETS gfx1030:xnack-", ["cannot be chosen on gfx1030"]),
        ("TARGETS gfx90a:xnack+:xnack-", ["twice"]),
        ("TARGETS gfx94X-all:xnack+", ["family", "gfx942"]),
        ("TARGETS all POLICY fast", ["'fast' is no policy"]),
        ("TARGETS all ROCM 62", ["'62' is no ROCm version"]),
        ("TARGETS all ROCM 4.5", ["'4.5' is too old"]),
        ("TARGETS all EXACT gfx11", ["'gfx11' is no GPU"]),
        ("all", ["usage"]),
    ],
)
def test_an_error_stops_it_and_names_the_cause(cmake, arguments, words):
    done = cmake(f"amdgpu_expand_targets(out {arguments})", "message(STATUS reached)")
    assert (done.returncode, done.stdout) == (1, "")
    assert all(word in " ".join(done.stderr.split()) for word in words), done.stderr
