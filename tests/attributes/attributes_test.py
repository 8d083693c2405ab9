"""Each attribute reaches the sources that it is for, and no others."""

import pytest

from tests.support import code_objects

INHERITED = {"dep_defines", "dep_includes"}
EVERY_LANGUAGE = {"copts", "defines", "local_defines", "includes", *INHERITED}


@pytest.mark.parametrize(
    ("source", "attributes"),
    [
        ("c", {"conlyopts", *EVERY_LANGUAGE}),
        ("cxx", {"cxxopts", *EVERY_LANGUAGE}),
        ("hip", {"cxxopts", *EVERY_LANGUAGE}),
        ("opencl", EVERY_LANGUAGE),
        ("dep_c", {"conlyopts", *INHERITED}),
        ("dep_cxx", {"cxxopts", *INHERITED}),
    ],
)
def test_what_a_source_saw(source, attributes):
    kernels = code_objects("tests/attributes", "options")["gfx90a"].kernels
    reports = [kernel.split("_saw_") for kernel in kernels]
    assert {what for who, what in reports if who == source} == attributes
