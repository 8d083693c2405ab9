"""Holds Python equal to what Starlark made of the generated cases."""

import json
from pathlib import Path

import amdgpu_targets as amd
from amdgpu_targets._planning.match import full_forms
from amdgpu_targets._shipped.coverage import check, gpus_to_check
from amdgpu_targets._shipped.entry import Entry, Group
from amdgpu_targets._shipped.libraries import Library

CASES = json.loads(Path("tests/starlark/cases.json").read_text())
PLANS = CASES["plans"]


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
    monkeypatch.setattr("amdgpu_targets._names.diagnose.gpus_named", lambda name: [])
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
        entries = [Entry(text, None, None, 6, 0) for text in ids]
        (verdict,) = check([Library("", [Group(entries)])], gpus_to_check([case["gpu"]]))
        assert (not verdict.cause) == case["covered"], case


def test_the_first_entry_of_a_bundle_that_fits_is_the_best_match():
    for case in (case for case in CASES["matches"] if not case["conflict"]):
        # No other GPU can match, and asking them all is slow.
        names = {text.partition(":")[0] for text in case["code_objects"]}
        near = [p.name for p in amd.processors() if {p.name, p.generic} & names]
        for agent in (form for gpu in near for form in full_forms(gpu)):
            first = next(
                (text for text in case["best_first"] if amd.best_match(agent, [text])), None
            )
            assert first == amd.best_match(agent, case["code_objects"])
