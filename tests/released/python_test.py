"""The Python names, signatures and fields."""

import inspect
from operator import attrgetter

import pytest

import amdgpu_targets as amd
from tests.released.shapes import NAMES, PROCESSOR


def plan(selection, *, policy="generic", requires=(), compiler=None, exact=(), rocm=None): ...


# Each function has the documented parameters.
SIGNATURES = {
    "best_match": lambda agent_isa, code_objects: ...,
    "bundle_conflict": lambda target_ids: ...,
    "families": lambda: ...,
    "feature_map": lambda target, overrides="": ...,
    "feature_string": lambda features: ...,
    "is_pseudo_target": lambda name: ...,
    "offload_arch": lambda name: ...,
    "parse_selection": lambda selection: ...,
    "plan": plan,
    "processor": lambda name: ...,
    "processors": lambda: ...,
    "Compiler": lambda llvm, processors: ...,
    "Compiler.from_clang": lambda path: ...,
    "Compiler.from_release": lambda llvm: ...,
    "Plan.as_json": lambda self: ...,
    "Subarch.accepts": lambda self, processor: ...,
    "Subarch.is_compatible": lambda self, other: ...,
    "Subarch.merge": lambda self, other: ...,
    "Subarch.parse": lambda name: ...,
    "Subarch.valid_processors": lambda self: ...,
    "TargetID": lambda processor, sramecc=None, xnack=None, triple="amdgcn-amd-amdhsa-unknown": ...,
    "TargetID.is_equivalent": lambda self, other: ...,
    "TargetID.parse": lambda text: ...,
    "TargetID.provides_for": lambda self, other: ...,
}

# For each class: an instance, and its fields and properties by type. `object` stands for any type.
RESULTS = {
    "Compiler": (lambda: amd.Compiler.from_release(22), {int: "llvm", frozenset: "processors"}),
    "OffloadArch": (
        lambda: amd.offload_arch("sm_90a"),
        {str: "name kind virtual_arch description"},
    ),
    "Plan": (
        lambda: amd.plan("dcgpu-all", compiler=amd.Compiler.from_release(19)),
        {
            list: "selectors gpus code_objects",
            dict: "skipped serves causes",
            str: "warning",
            int: "code_object_version",
        },
    ),
    "Processor": (
        lambda: amd.processor("gfx942"),
        {
            object: " ".join(PROCESSOR),
            str: "name",
            tuple: "aliases products subarch_aliases wave_sizes settings",
            bool: "is_generic packed_fp16",
            frozenset: "features backend_features capabilities",
        },
    ),
    "Subarch": (
        lambda: amd.Subarch.parse("amdgpu9.42"),
        {str: "name major processor default_processor", bool: "is_major"},
    ),
    "TargetID": (
        lambda: amd.TargetID.parse("amdgpu9.42-amd-amdhsa--gfx942:sramecc+:xnack-"),
        {str: "processor triple full_name", bool: "sramecc xnack", amd.Subarch: "subarch"},
    ),
}


def test_every_name_is_exported():
    released = {name.partition(".")[0] for name in SIGNATURES} | {*RESULTS, "TargetError"}
    assert released - set(amd.__all__) == set()


@pytest.mark.parametrize("name", SIGNATURES)
def test_every_released_call_means_the_same(name):
    old = inspect.signature(SIGNATURES[name]).parameters
    new = inspect.signature(attrgetter(name)(amd))
    by_position = [key for key, p in old.items() if p.kind is p.POSITIONAL_OR_KEYWORD]
    required = {key: key for key, p in old.items() if p.default is p.empty}
    defaults = {key: p.default for key, p in old.items() if key not in required}

    assert list(new.bind(*by_position).arguments) == by_position
    assert set(new.bind(**dict.fromkeys(old)).arguments) == set(old)
    shortest = new.bind(**required)
    shortest.apply_defaults()
    assert {key: shortest.arguments[key] for key in defaults} == defaults


@pytest.mark.parametrize("name", RESULTS)
def test_fields(name):
    make, fields = RESULTS[name]
    result = make()
    assert isinstance(result, getattr(amd, name))
    for kind, names in fields.items():
        assert [n for n in names.split() if not isinstance(getattr(result, n), kind)] == []


def test_bad_input_raises_a_value_error():
    with pytest.raises(amd.TargetError) as caught:
        amd.processor("gfx0")
    assert isinstance(caught.value, ValueError)


def test_the_tables_names():
    assert set(NAMES["PROCESSORS"]) <= {p.name for p in amd.processors()}
    assert set(NAMES["FAMILIES"]) <= set(amd.families())
