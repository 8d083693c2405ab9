import pytest
from hypothesis import given
from hypothesis import strategies as st

import amdgpu_targets as amd
from tests.support import every_target_id

LLVM = {release: amd.Compiler.from_release(release) for release in (19, 22, 23)}
FEATURES = ["fp8-conversion-insts", "dot1-insts", "mai-insts", "dpp", "salu-float", "sad-insts"]


@pytest.mark.parametrize(
    ("selection", "options", "code_objects"),
    [
        ("gfx110X-all,gfx90a,gfx942:xnack+", {}, "gfx90a gfx9-4-generic:xnack+ gfx11-generic"),
        ("gfx101X-dgpu", {"policy": "exact"}, "gfx1010 gfx1011 gfx1012"),
        ("gfx11-generic", {"policy": "exact"}, "gfx11-generic"),
        ("gfx906:sramecc+,gfx900:xnack-", {}, "gfx9-generic:xnack- gfx906:sramecc+"),
        ("gfx900,gfx906,gfx942,gfx950", {}, "gfx9-generic gfx906 gfx9-4-generic gfx950"),
        ("gfx906-dgpu,gfx950-all,gfx950:xnack+", {}, "gfx906 gfx950 gfx950:xnack+"),
        ("gfx9-generic,gfx9-4-generic", {}, "gfx9-generic gfx9-4-generic"),
        ("gfx9-4-generic,gfx950", {}, "gfx9-4-generic gfx950"),
        ("gfx9-generic", {"requires": "dot1-insts"}, "gfx906"),
        ("gfx12-5-generic", {"compiler": LLVM[22]}, "gfx1250 gfx1251"),
        ("gfx12-5-generic:sramecc+", {}, "gfx1250:sramecc+ gfx1251:sramecc+"),
        ("gfx94X-all", {"compiler": LLVM[19]}, "gfx942"),
        ("gfx1154", {"compiler": LLVM[19]}, "gfx11-generic"),
        ("gfx1154,gfx11-generic", {"compiler": LLVM[22], "policy": "exact"}, "gfx11-generic"),
        ("gfx90a,gfx1100,gfx1250", {"requires": "wavefrontsize64"}, "gfx90a gfx11-generic"),
        ("gfx900", {"requires": "mai-insts"}, ""),
        (
            "gfx94X-dcgpu,gfx950,gfx110X-all,gfx120X-all",
            {"requires": ["fp8-conversion-insts"]},
            "gfx942 gfx950 gfx12-generic",
        ),
    ],
)
def test_code_objects(selection, options, code_objects):
    assert amd.plan(selection, **options).code_objects == code_objects.split()


@pytest.mark.parametrize(
    ("selection", "options", "message"),
    [
        ("gfx950", {"compiler": LLVM[19]}, "gfx950: needs LLVM 22"),
        ("gfx117X-all,all", {"compiler": LLVM[22]}, "gfx117X-all. .*needs LLVM 23"),
        ("gfx1250,gfx1250:sramecc+", {"compiler": LLVM[22]}, "needs LLVM 23 to set sramecc"),
        ("all", {"requires": "fp8-conversion"}, "did you mean fp8-conversion-insts"),
        ("all", {"requires": "wavefrontsize32,wavefrontsize64"}, "one wave size"),
        ("all", {"policy": "fast"}, "use generic or exact"),
    ],
)
def test_errors(selection, options, message):
    with pytest.raises(amd.TargetError, match=message):
        amd.plan(selection, **options)


def test_only_all_leaves_gpus_out_silently():
    everything = amd.plan("all", compiler=LLVM[22])
    left_out = [gpu for gpu in everything.skipped if gpu in LLVM[23].processors]
    assert left_out == ["gfx1170", "gfx1171", "gfx1172", "gfx1310"]
    assert everything.warning is None
    assert "gfx1310: needs LLVM 23" in amd.plan("dgpu-all", compiler=LLVM[22]).warning


@pytest.mark.parametrize("gpu", [p.name for p in amd.processors() if p.no_fold_reason])
def test_a_gpu_that_does_not_fold_loads_its_own_code_object(gpu):
    for selector in [gpu, *(name for name, gpus in amd.families().items() if gpu in gpus)]:
        assert amd.best_match(gpu, amd.plan(selector).code_objects) == gpu
    generic = amd.processor(gpu).generic
    named = amd.plan(generic)
    assert (named.code_objects, gpu in named.gpus) == ([generic], True)


def gpus_of(selector):
    name, colon, settings = selector.partition(":")
    members = [p.name for p in amd.processors() if p.generic == name]
    return [(gpu, colon + settings) for gpu in amd.families().get(name) or members or [name]]


@given(
    st.lists(
        st.sampled_from(list(amd.families())) | st.sampled_from(every_target_id()),
        min_size=1,
        max_size=5,
    ),
    st.sampled_from(["generic", "exact"]),
    st.lists(st.sampled_from([*FEATURES, "wavefrontsize32"]), max_size=2),
    st.sampled_from([None, *LLVM.values()]),
)
def test_each_gpu_is_served_or_skipped_and_no_code_object_is_needless(
    selectors, policy, requires, compiler
):
    def make(selection):
        try:
            return amd.plan(selection, policy=policy, requires=requires, compiler=compiler)
        except amd.TargetError as error:
            return str(error)

    def can_build(name):
        known = compiler is None or name in compiler.processors
        return known and set(requires) <= amd.processor(name).capabilities

    plan = make(selectors)
    if isinstance(plan, str):
        assert any(p.llvm_since > compiler.llvm for p in amd.processors())
        assert "needs LLVM" in plan
        return
    assert make(selectors[::-1])[1:5] == plan[1:5]
    assert all(can_build(name.partition(":")[0]) for name in plan.code_objects)

    wanted = [pair for selector in selectors for pair in gpus_of(selector)]
    assert sorted([*plan.gpus, *plan.skipped]) == sorted({gpu for gpu, _ in wanted})
    for gpu, settings in wanted:
        if gpu in plan.skipped:
            assert not can_build(gpu)
        elif can_build(gpu):
            assert amd.best_match(gpu + settings, plan.code_objects)

    for code_object in plan.code_objects:
        name, colon, rest = code_object.partition(":")
        p = amd.processor(name)
        assert set(gpus_of(code_object)) & set(wanted)
        if p.is_generic:
            assert policy == "generic" or code_object in selectors
        elif policy == "generic" and p.generic and not p.no_fold_reason:
            assert not can_build(p.generic) or p.generic + colon + rest not in every_target_id()


@pytest.mark.parametrize(
    ("selection", "exact", "expected"),
    [
        ("gfx110X-all", "GFX1100", ["gfx11-generic", "gfx1100"]),
        ("gfx12-generic", "gfx1201", ["gfx12-generic", "gfx1201"]),
        ("gfx1200,gfx1201,gfx1100", "gfx12-generic", ["gfx11-generic", "gfx1200", "gfx1201"]),
        ("gfx942:xnack+,gfx1100", "dcgpu-all", ["gfx942:xnack+", "gfx11-generic"]),
        ("gfx942", "gfx942:xnack+", ["gfx942"]),
        ("gfx1100", "gfx942", ["gfx11-generic"]),
        ("gfx1100", "none", ["gfx11-generic"]),
        ("gfx1100", " ", ["gfx11-generic"]),
    ],
)
def test_exact_gpus_never_fold(selection, exact, expected):
    assert amd.plan(selection, exact=exact).code_objects == expected


@pytest.mark.parametrize(
    ("rocm", "expected", "version"),
    [
        ("5.7", ["gfx1200", "gfx1201", "gfx1250"], 5),
        ("6", ["gfx1200", "gfx1201", "gfx1250"], 5),
        ("6.2.4", ["gfx1200", "gfx1201", "gfx1250"], 5),
        ("ROCm 6.3\r\n", ["gfx1200", "gfx1201", "gfx1250"], 6),
        ("rocm-6.4.1", ["gfx12-generic", "gfx1250"], 6),
        ("6.4.43482-0f2d60242", ["gfx12-generic", "gfx1250"], 6),
        ("6.10", ["gfx12-generic", "gfx1250"], 6),
        ("7", ["gfx12-generic", "gfx1250"], 6),
        ("", ["gfx12-generic", "gfx1250"], 6),
    ],
)
def test_a_plan_holds_only_what_its_rocm_loads(rocm, expected, version):
    plan = amd.plan("gfx1200,gfx1201,gfx1250", rocm=rocm)
    assert (plan.code_objects, plan.code_object_version) == (expected, version)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"rocm": "5.1"}, "ROCm 5.1 is too old"),
        *(({"rocm": text}, "no ROCm version") for text in ("62", "60200", "6,2", "6.x", "latest")),
        ({"exact": "gfx110"}, "exact: 'gfx110'"),
    ],
)
def test_a_bad_option_is_named(options, words):
    with pytest.raises(amd.TargetError, match=words):
        amd.plan("gfx1100", **options)


def test_none_is_an_empty_plan_and_stands_alone():
    empty = {"selectors": ["none"], "gpus": [], "code_objects": [], "skipped": {}}
    assert amd.plan(" NONE\n").as_json() == empty
    with pytest.raises(amd.TargetError, match="stands alone"):
        amd.plan("gfx942,none")
