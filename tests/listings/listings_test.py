"""The output groups `assembly`, `ir` and `resources`, and `amdgpu_resource_test`."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from tests.support import CodeObject, run, tool

HERE = Path("tests/listings")
LEAN = ["lean.gfx1030", "lean.gfx11-generic", "lean.gfx9-generic"]
BUILT = ["by_hand.gfx908", *LEAN, "spilling.gfx908"]


def stems(end):
    return sorted(path.name.removesuffix(end) for path in HERE.glob(f"*{end}"))


def test_each_code_object_has_its_listings():
    assert stems(".s") == stems(".ll") == BUILT
    assert stems(".resources.json") == sorted([*BUILT, "imported.gfx908"])


@pytest.mark.parametrize("stem", BUILT)
def test_the_assembly_gives_the_same_machine_code(stem, tmp_path):
    target = ["--target=amdgcn-amd-amdhsa", f"-mcpu={stem.partition('.')[2]}", "-nogpulib"]
    run(tool("clang-22"), *target, HERE / f"{stem}.s", "-o", tmp_path / "again")
    again, built = CodeObject(tmp_path / "again"), CodeObject(HERE / f"{stem}.hsaco")
    assert again.kernels == built.kernels
    assert len(again.sections[".text"]) == len(built.sections[".text"])
    if stem != "spilling.gfx908":  # whose calls depend on the layout
        assert again.sections[".text"] == built.sections[".text"]


@pytest.mark.parametrize("stem", LEAN)
def test_the_ir_is_that_after_lto(stem):
    text = (HERE / f"{stem}.ll").read_text()
    light = re.search(r"define .*@light\(.*?\n}", text, re.DOTALL)[0]
    assert (str(0x12345) in light, "@helper" in text) == (True, False)
    assert f'"target-cpu"="{stem.partition(".")[2]}"' in text


@pytest.mark.parametrize("stem", [*LEAN, "spilling.gfx908", "imported.gfx908"])
def test_resources_are_those_of_inspect_and_of_llvm(cli, stem):
    listed = json.loads((HERE / f"{stem}.resources.json").read_text())["kernels"]
    inspected = json.loads(cli("inspect", HERE / f"{stem}.hsaco", "--kernels", "--json").out)
    by_name = {kernel["name"]: kernel for kernel in inspected["kernels"]}
    assert len(listed) == len(by_name) >= 2
    assert all(kernel.items() <= by_name[kernel["name"]].items() for kernel in listed)
    if stem in LEAN:
        stated = re.findall(r"; Occupancy: (\d+)", (HERE / f"{stem}.s").read_text())
        assert [kernel["occupancy"] for kernel in listed] == list(map(int, stated))


def test_a_resource_test_names_kernel_gpu_and_figure():
    done = subprocess.run([HERE / "past_limits.sh"], capture_output=True, text=True, check=False)
    assert done.returncode == 1
    for line in [
        "tiled on gfx908: lds_bytes is 32768, and max_lds_bytes is 32767",
        "tiled on gfx908: occupancy is 2, and min_occupancy is 3",
        "spills on gfx908: vgprs is 24, and max_vgprs is 23",
        r"spills on gfx908: spills is \d+, and max_spills is 0",
        r"spills on gfx908: scratch_bytes is \d+, and max_scratch_bytes is 32",
        "recursive on gfx908: scratch_bytes has no bound",
        "//tests/listings:imported: 1 of 4 kernels are within the limits",
    ]:
        assert re.search(f"^{line}", done.stdout, re.MULTILINE), done.stdout
    assert "light" not in done.stdout


def test_a_failure_of_a_generic_names_its_gpus():
    script = HERE / "generic_past_limit.sh"
    done = subprocess.run([script], capture_output=True, text=True, check=False)
    assert (done.returncode, "gfx11-generic is the code for gfx1100, " in done.stdout) == (1, True)


def test_a_hip_target_is_measured_for_each_gpu():
    script = HERE / "hip_past_limit.sh"
    done = subprocess.run([script], capture_output=True, text=True, check=False)
    assert done.returncode == 1
    # gfx1100 has half as many registers again.
    assert "wide (_Z4widev) on gfx1102: occupancy is 10" in done.stdout
    assert "1 of 2 kernels are within the limits" in done.stdout
