"""What amdgpu_load_test prints, and when it fails."""

import json

import pytest

from amdgpu_targets._simulator.load_test import main
from tests.loading.examples import loose
from tests.loading.simulated import DRIVER, facts, tools

BLIT = {target_id: str(module.path) for target_id, module in loose("blit").items()}
GFX11 = BLIT["gfx11-generic"]


def case(gpu, file=GFX11, names_from=GFX11, uncovered=None):
    return {"facts": facts(gpu)._asdict(), "modules": [[file, names_from]], "uncovered": uncovered}


@pytest.fixture
def report(tmp_path, capsys):
    def run(*cases, **other_tools):
        paths = tools("toolchain")._replace(**other_tools)._asdict()
        request = {"library": "//:blit", "tools": paths, "hosts": {}, "linked": None, "gpus": cases}
        (tmp_path / "request.json").write_text(json.dumps(request, default=str))
        status = main([str(tmp_path / "request.json")])
        return status, " ".join("".join(capsys.readouterr()).split())

    return run


def test_a_pass_says_what_was_found_and_that_it_is_not_hardware(report):
    status, text = report(case("gfx1100"), case("gfx1151"))
    assert status == 0
    assert "gfx1151 loaded 6 kernels of blit.gfx11-generic.hsaco, in ROCr and HIP" in text
    assert "nothing executes, and this is not a test on hardware" in text
    assert text.endswith("//:blit loads on 2 of 2 simulated GPUs.")


@pytest.mark.parametrize(
    ("failing", "message"),
    [
        (case("gfx1201"), "gfx1201 FAILED HIP refuses blit.gfx11-generic.hsaco (hipError"),
        (case("gfx600"), "gfx600 NOT TESTED ROCr does not know this GPU (no GPU agent)"),
        (case("gfx1030", uncovered="it was left out"), "gfx1030 FAILED it was left out"),
        (
            case("gfx1101", file=str(loose("settings")["gfx11-generic"].path)),
            "gfx1101 FAILED HIP does not find 6 kernels of settings.gfx11-generic.hsaco: copy_",
        ),
    ],
)
def test_one_gpu_fails_the_test(report, failing, message):
    status, text = report(failing, case("gfx1100"))
    assert status == 1
    assert message in text
    assert text.endswith("loads on 1 of 2 simulated GPUs.")


def test_a_runtime_that_does_not_start_fails_the_test(report):
    status, text = report(case("gfx1100"), rocr=DRIVER)
    assert status == 1
    assert "does not start on the simulated driver" in text
