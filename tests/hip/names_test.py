"""The build fails if a GPU's code lacks a name that the host half registers."""

import re
from pathlib import Path

import pytest

from amdgpu_targets._build.optional_names import is_optional


def missing(path):
    *errors, status = Path("tests/hip/findings", path).read_text().splitlines()
    assert status == "status 1"
    assert all("__HIP_DEVICE_COMPILE__" in line and "optional_kernels" in line for line in errors)
    found = [re.match(r"error: \S+ \((\w+)\): host code uses the (.*), which", e) for e in errors]
    return {m[1]: set(re.findall(r"([\w:]+) \(_Z|\b(scale)\b", m[2])) for m in found}


def names(*kernels, variable=False):
    return {(name, "") for name in kernels} | ({("", "scale")} if variable else set())


def test_each_gpu_is_told_what_it_lacks():
    assert missing("_objs/mismatched/tests/hip/mismatched.hip.checked") == {
        "gfx1100": names("store", "reduce", variable=True),
        "gfx1101": names("store", "reduce", "blas::gemm"),
    }


def test_a_device_link_is_checked_too_and_optional_kernels_are_not():
    assert missing("partly_optional.checked") == {
        "gfx1100": names("reduce", variable=True),
        "gfx1101": names("reduce"),
    }


@pytest.mark.parametrize(
    ("pattern", "matches"),
    [
        *((text, True) for text in ("gemm", "blas::gemm", " ::blas::gemm ", "ge*", "_ZN4blas*")),
        *((text, False) for text in ("emm", "blas", "las::gemm", "GEMM", "")),
    ],
)
def test_patterns(pattern, matches):
    assert is_optional("_ZN4blas4gemmILi32EEEvPi", [pattern]) == matches
