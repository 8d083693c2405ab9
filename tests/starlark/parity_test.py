"""Holds Python and CMake equal to what Starlark made of the generated cases."""

import json
import subprocess
from pathlib import Path

import pytest

import amdgpu_targets as amd
from amdgpu_targets._advice.coverage import check, gpus_to_check
from amdgpu_targets._binary.contents import Contents
from amdgpu_targets._binary.entry import Entry
from amdgpu_targets._planning.match import bundle_labels, full_forms
from tests.support import every_target_id, tool, typed_selections

CASES = json.loads(Path("tests/starlark/cases.json").read_text())
PLANS = CASES["plans"]
MODULE = Path("amdgpu/cmake/AmdgpuTargets.cmake").absolute()


def in_python(selection, **options):
    try:
        return amd.plan(selection, **options), None
    except amd.TargetError as error:
        return None, str(error)


def test_the_cases_are_of_every_kind():
    errors = [case["error"] for case in PLANS if case["error"]]
    plans = [case["plan"] for case in PLANS if case["plan"]]
    assert min(len(errors), len(plans)) > len(PLANS) / 4
    for text in ("did you mean", "needs LLVM", "separator", "no feature", "cannot be chosen"):
        assert any(text in error for error in errors)
    for text in ("exact: ", "no ROCm version", "too old", "stands alone"):
        assert any(text in error for error in errors)
    assert {plan["code_object_version"] for plan in plans} == {5, 6}
    assert any(plan["selectors"] == ["none"] for plan in plans)
    assert any(plan["warning"] for plan in plans)
    assert not all(plan["code_objects"] for plan in plans)


def test_python_gives_the_same_plans_and_messages(monkeypatch):
    # Only Python has the long list of products.
    monkeypatch.setattr("amdgpu_targets._advice.diagnose.gpus_named", lambda name: [])
    for case in PLANS:
        compiler = case["llvm"] and amd.Compiler.from_release(case["llvm"])
        options = {key: case[key] for key in ("policy", "requires", "exact", "rocm")}
        plan, error = in_python(case["selection"], compiler=compiler, **options)
        assert error == case["error"], case
        if plan:
            assert {key: getattr(plan, key) for key in case["plan"]} == case["plan"], case


def test_a_transition_sees_every_code_object_of_the_plan():
    for case in (case for case in PLANS if case["plan"]):
        extra = set(case["folded"]) ^ set(case["plan"]["code_objects"])
        # Only whether sramecc can be set depends on the compiler's version.
        assert all("sramecc" in text and text in case["folded"] for text in extra), case
        assert case["version"] == case["plan"]["code_object_version"], case


def test_is_none_agrees_with_the_plan():
    for case in (case for case in PLANS if case["plan"]):
        assert case["is_none"] == (case["plan"]["selectors"] == ["none"]), case


def test_python_matches_the_same():
    for case in CASES["matches"]:
        ids = case["code_objects"]
        assert list(amd.bundle_conflict(ids) or []) == (case["conflict"] or []), case
        assert full_forms(case["gpu"]) == case["full_forms"], case
        assert [list(item) for item in bundle_labels(ids).items()] == case["labels"], case
        entries = [Entry(text, None, None, 6, 0) for text in ids]
        (verdict,) = check([Contents("", "bundle", [entries])], gpus_to_check([case["gpu"]]))
        assert (not verdict.cause) == case["covered"], case


def test_the_first_entry_of_a_bundle_that_fits_is_the_best_match():
    for case in (case for case in CASES["matches"] if not case["conflict"]):
        for agent in every_target_id(signs=("+", "-"), generics=False):
            first = next(
                (text for text in case["best_first"] if amd.best_match(agent, [text])), None
            )
            assert first == amd.best_match(agent, case["code_objects"])


@pytest.fixture(params=["cmake", "cmake-3"])
def cmake(request, tmp_path):
    def run(*calls):
        call = 'amdgpu_expand_targets(out TARGETS [==[{}]==] POLICY {})\nmessage(STATUS "${{out}}")'
        lines = [f'include("{MODULE}")', *(call.format(*arguments) for arguments in calls)]
        (tmp_path / "script").write_bytes("\n".join(lines).encode())
        command = [tool(request.param), "-P", tmp_path / "script"]
        return subprocess.run(command, capture_output=True, text=True)

    return run


def test_cmake_gives_the_same_code_objects(cmake):
    calls = {(case["selection"], case["policy"]) for case in PLANS}
    plans = {call: plan for call in calls if (plan := in_python(call[0], policy=call[1])[0])}
    printed = [f"-- {';'.join(plan.code_objects)}" for plan in plans.values()]
    assert cmake(*plans).stdout.splitlines() == printed


def test_cmake_warns_of_what_clang_would_refuse(cmake):
    for case in CASES["matches"][:40]:
        if len(case["code_objects"]) == 2:
            errors = cmake((";".join(case["code_objects"]), "exact")).stderr
            assert bool(errors) == bool(case["conflict"]), case
    assert "clang refuses" in cmake(("gfx942;gfx950:xnack+", "generic")).stderr


def test_cmake_refuses_the_same(cmake):
    for text in {case["selection"] for case in PLANS if in_python(case["selection"])[1]}:
        done = cmake((text, "generic"))
        assert done.returncode == 1, text
        assert "amdgpu_expand_targets: " in " ".join(done.stderr.split()), text


@pytest.mark.parametrize(("text", "mentions"), typed_selections("INVALID").items())
def test_cmake_errors_teach(cmake, text, mentions):
    message = " ".join(cmake((text, "generic")).stderr.lower().split())
    assert all(word.lower() in message for word in mentions)
