import itertools
import re
import subprocess

import pytest

from amdgpu_targets import TargetError, feature_map, feature_string
from tests.support import tool

WAVE_OVERRIDES = [
    [
        sign + name
        for sign, name in zip(signs, ("wavefrontsize32", "wavefrontsize64"), strict=True)
        if sign
    ]
    for signs in itertools.product(("", "+", "-"), repeat=2)
]


def clang(*args):
    command = [tool("clang-23"), "-cc1", *args, "-emit-llvm", "-o", "-", "-"]
    return subprocess.run(command, input="void f(void) {}", capture_output=True, text=True)


@pytest.mark.parametrize("gpu", ["gfx900", "gfx1030", "gfx1250"])
@pytest.mark.parametrize("overrides", WAVE_OVERRIDES, ids=",".join)
def test_wave_errors_are_clangs(gpu, overrides):
    args = [word for item in overrides for word in ("-target-feature", item)]
    done = clang("-triple", "amdgcn-amd-amdhsa", "-target-cpu", gpu, *args)
    if done.returncode:
        blamed = re.search(r"'([+-]wavefrontsize\d+)'", done.stderr)[1]
        with pytest.raises(TargetError, match=re.escape(blamed)):
            feature_map(gpu, ",".join(overrides))
    else:
        assert set(overrides) <= set(
            feature_string(feature_map(gpu, ",".join(overrides))).split(",")
        )


def test_wave32_is_the_default_where_both_exist():
    def waves(*args):
        return {name: on for name, on in feature_map(*args).items() if name.startswith("wave")}

    assert waves("gfx1100") == {"wavefrontsize32": True}
    assert waves("gfx1100", "+wavefrontsize64") == waves("gfx942") == {"wavefrontsize64": True}


def test_spirv_has_clangs_union():
    printed = re.search(
        r'"target-features"="([^"]*)"', clang("-triple", "spirv64-amd-amdhsa").stdout
    )
    assert feature_string(feature_map("amdgcnspirv")) == printed[1]


def test_overrides():
    features = feature_map("gfx90a", "+dpp, -DPP;+xnack")
    assert (features["dpp"], features["xnack"], features["mai-insts"]) == (False, True, True)
    assert feature_string({"c": True, "a": False, "b": True}) == "+b,+c,-a"
    assert feature_map("cayman") == {}


@pytest.mark.parametrize(("text", "message"), [("dpp", r"\+dpp or -dpp"), ("+mai", "mai-insts")])
def test_bad_overrides(text, message):
    with pytest.raises(TargetError, match=message):
        feature_map("gfx90a", text)
