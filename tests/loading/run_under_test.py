"""//amdgpu/run: `simulated`, and `on_gpu` on a simulated machine with several GPUs."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path
from subprocess import PIPE

import pytest
import zstandard

from amdgpu_targets import TargetError
from amdgpu_targets._detect.kfd import read_topology
from amdgpu_targets._run import libzstd, xnack
from amdgpu_targets._run import on_gpu as on_gpu_program
from amdgpu_targets._simulator.machine import simulate
from tests.loading.simulated import DRIVER, facts

ON_GPU, SIMULATED = "amdgpu/run/on_gpu", "amdgpu/run/simulated"
WHICH = "tests/loading/which"
# `which` has code for the second and the third, and for the last if xnack is on.
GPUS = ["gfx1030", "gfx1100", "gfx1100", "gfx90a:sramecc+"]


def finish(*command, env=None):
    done = subprocess.run(command, env=env, input="", capture_output=True, text=True, timeout=100)
    return done.returncode, done.stdout, done.stderr


@pytest.fixture
def machine():
    with simulate([facts(gpu) for gpu in GPUS], DRIVER) as env:
        yield env | {"AMDGPU_KFD_TOPOLOGY": env["AMDGPU_SIMULATOR_TOPOLOGY"]}


@pytest.fixture
def start(machine):
    with contextlib.ExitStack() as stack:

        def start_on_gpu(*command, **env):
            pipes = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE, "text": True}
            process = subprocess.Popen([ON_GPU, *command], env=machine | env, **pipes)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield start_on_gpu


@pytest.mark.parametrize("ending", ["exit", signal.SIGTERM, signal.SIGKILL])
def test_each_has_a_gpu_to_itself_until_it_ends(start, ending):
    first = start(WHICH)
    assert first.stdout.readline() == "gfx1100 on bus 2: hipSuccess\n"
    assert start(WHICH).stdout.readline() == "gfx1100 on bus 3: hipSuccess\n"
    third = start(WHICH)
    assert third.stderr.readline() == "on_gpu: waiting for a GPU that another test has\n"

    first.stdin.close() if ending == "exit" else first.send_signal(ending)
    assert first.stdout.read() == ""  # so the program itself has ended
    assert first.wait() == {"exit": 0, signal.SIGTERM: 143, signal.SIGKILL: -9}[ending]
    assert third.stdout.readline() == "gfx1100 on bus 2: hipSuccess\n"


def test_a_process_that_a_test_leaves_behind_keeps_no_gpu(start):
    leaver = start("sh", "-c", "exec 9<&0; cat <&9 & exit 7")
    assert leaver.wait() == 7
    assert start("true").stderr.readline() == "on_gpu: GPU 0, gfx1030\n"


@pytest.mark.parametrize(
    ("visible", "bus"),
    [
        ({"ROCR_VISIBLE_DEVICES": "0,2"}, 3),
        ({"HIP_VISIBLE_DEVICES": "2,1"}, 3),
        ({"CUDA_VISIBLE_DEVICES": "2"}, 3),
        ({"ROCR_VISIBLE_DEVICES": "2,1", "HIP_VISIBLE_DEVICES": "1"}, 2),
    ],
)
def test_it_keeps_to_the_visible_devices(machine, visible, bus):
    status, out, _ = finish(ON_GPU, WHICH, env=machine | visible)
    assert (status, out) == (0, f"gfx1100 on bus {bus}: hipSuccess\n")


@pytest.mark.parametrize(
    ("env", "line"),
    [
        ({"HIP_VISIBLE_DEVICES": "-1"}, "no GPU: HIP_VISIBLE_DEVICES hides gfx1030, "),
        (
            {"HIP_VISIBLE_DEVICES": "0,3"},
            "no GPU here (gfx1030, gfx90a:sramecc+:xnack-) runs which, which has code for "
            "gfx1100, gfx90a:sramecc+:xnack+; ",
        ),
        ({"AMDGPU_KFD_TOPOLOGY": "nowhere"}, "nowhere holds no nodes/"),
    ],
)
def test_with_no_such_gpu_it_fails_with_one_line(machine, env, line):
    status, out, err = finish(ON_GPU, WHICH, env=machine | env)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert err.startswith(f"on_gpu: {line}")


def machine_of(*gpus):
    return simulate([facts(gpu) for gpu in gpus], DRIVER)


def on_gpu(env, *command, **more):
    return finish(
        ON_GPU, *command, env=env | {"AMDGPU_KFD_TOPOLOGY": env["AMDGPU_SIMULATOR_TOPOLOGY"]} | more
    )


@pytest.mark.parametrize("override", [{}, {"HSA_OVERRIDE_GFX_VERSION": "11.0.0"}])
def test_a_discrete_gpu_comes_before_an_integrated_one(override):
    with machine_of("gfx1103", "gfx1100") as env:
        assert on_gpu(env, "true", **override)[2] == "on_gpu: GPU 1, gfx1100\n"
        assert "GPU 0" in on_gpu(env, "true", HIP_VISIBLE_DEVICES="0", **override)[2]


def test_under_an_override_both_parts_of_the_advice_work():
    with machine_of("gfx1100") as env:
        err = on_gpu(env, WHICH, HSA_OVERRIDE_GFX_VERSION="11.0.2")[2]
        assert "HSA_OVERRIDE_GFX_VERSION=11.0.2 hides a gfx1100" in err
        assert err.endswith("families=gfx1102, or unset that variable\n")
        assert on_gpu(env, WHICH)[0] == 0
    with machine_of("gfx1102") as env:
        out = on_gpu(env, WHICH, HSA_OVERRIDE_GFX_VERSION="11.0.0")[1]
        assert out == "gfx1100 on bus 1: hipSuccess\n"


def test_without_a_topology_it_gives_the_hint_of_detect(monkeypatch, tmp_path):
    monkeypatch.setattr(on_gpu_program, "TOPOLOGY", tmp_path / "absent")
    with pytest.raises(TargetError, match=r"as on WSL, use `rocminfo \| amdgpu-targets detect -`"):
        on_gpu_program.run(["true"])


@pytest.mark.parametrize(("variable", "works"), [("HIP", True), ("ROCR", False)])
def test_partitions_that_share_a_uuid_are_taken_as_the_runtime_takes_them(variable, works):
    with machine_of("gfx1030", "gfx1100", "gfx1100") as env:
        for node in (2, 3):
            path = Path(env["AMDGPU_SIMULATOR_TOPOLOGY"], f"nodes/{node}/properties")
            path.write_text(f"{path.read_text()}unique_id {0xAB << 56}\n")
        visible = {f"{variable}_VISIBLE_DEVICES": "GPU-ab00000000000000"}
        for _, out, _ in (finish(WHICH, env=env | visible), on_gpu(env, WHICH, **visible)):
            assert (out == "gfx1100 on bus 2: hipSuccess\n") == works


@pytest.mark.parametrize("mode", "+-")
@pytest.mark.parametrize("wish", [{}, {"HSA_XNACK": "0"}, {"HSA_XNACK": "1"}])
def test_the_driver_decides_the_xnack_mode(mode, wish):
    with machine_of(f"gfx90a:sramecc+:xnack{mode}") as env:
        del env["HSA_XNACK"]
        runs = finish(WHICH, env=env | wish)[1].endswith("hipSuccess\n")
        assert runs == (mode == "+")
        assert on_gpu(env, WHICH, **wish)[2].startswith("on_gpu: GPU 0") == runs


def test_with_no_driver_to_ask_either_xnack_mode_may_come(monkeypatch, tmp_path):
    monkeypatch.setattr(xnack, "_DRIVER", tmp_path / "absent")
    assert xnack.xnack_modes({}) == ["-", "+"]
    assert xnack.xnack_modes({"HSA_XNACK": "1"}) == ["+"]


def test_a_real_gpu_is_locked_by_its_render_node(machine, tmp_path):
    (tmp_path / "renderD129").touch()
    (gpu,) = read_topology(Path(machine["AMDGPU_KFD_TOPOLOGY"]), {}, tmp_path).gpus
    assert (gpu.target_id, gpu.file) == ("gfx1100", tmp_path / "renderD129")


def test_the_program_gets_its_arguments_and_no_other_variable(machine):
    kept = {k: v for k, v in machine.items() if not k.startswith(("LC_", "LANG"))}
    script = ["sh", "-c", 'echo "$1"; env | sort', "sh", "a  '$b"]
    direct, under = (finish(*first, *script, env=kept)[1].split("\n") for first in ([], [ON_GPU]))
    assert set(under) ^ set(direct) == {"ROCR_VISIBLE_DEVICES=0"}


def test_simulated_shows_the_named_gpus_and_says_that_nothing_executes():
    assert finish(SIMULATED, "GFX1100,gfx90a:xnack-:sramecc+", WHICH) == (
        0,
        "gfx1100 on bus 1, gfx90a:sramecc+:xnack- on bus 2: hipSuccess\n",
        "The driver is simulated, as gfx1100, gfx90a:sramecc+:xnack-: no kernel executes.\n",
    )


def test_on_gpu_works_under_simulated_and_knows_the_settings():
    _, out, _ = finish(SIMULATED, "gfx90a:xnack+,gfx90a:sramecc+:xnack+", ON_GPU, WHICH)
    assert out == "gfx90a:sramecc+:xnack+ on bus 2: hipSuccess\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([WHICH], "give a GPU and then a program"),
        ([WHICH, "--fast"], "give a GPU and then a program"),
        (["gfx110X-all", WHICH], "'gfx110X-all' is not one GPU"),
        (["gfx11-generic", WHICH], "'gfx11-generic' is not one GPU"),
        (["MI300X", WHICH], "use gfx942"),
        (["gfx942", "gfx90a", WHICH], "put commas, and no spaces, between GPUs"),
        (["gfx942," * 65, WHICH], "the limit is 64"),
        (["gfx600", WHICH], "warning: the toolchain's ROCm does not know gfx600"),
    ],
)
def test_simulated_says_what_is_wrong(arguments, message):
    status, _, err = finish(SIMULATED, *arguments)
    assert (status, message in err) == (1, True), err


def test_the_examples_test_fails_unless_its_kernel_runs():
    test = "examples/hip/saxpy_test"
    assert finish(SIMULATED, "gfx1100", test)[:2] == (1, "failed: values[1] == 10\n")
    status, out, _ = finish(test, env=os.environ | {"HIP_VISIBLE_DEVICES": "-1"})
    assert (status, "hipGetDeviceCount" in out) == (1, True)


@pytest.mark.parametrize("step", [7, 1 << 20])
def test_libzstd_unpacks_what_the_package_packed(step):
    text = bytes(range(256)) * 4096
    packed, stream, pieces = zstandard.compress(text) + b"rest", libzstd.ZstdDecompressor(), []
    while not stream.eof:
        pieces.append(stream.decompress(packed[:step]))
        packed = packed[step:]
    assert (b"".join(pieces), stream.unused_data + packed) == (text, b"rest")
    with pytest.raises(libzstd.ZstdError):
        libzstd.ZstdDecompressor().decompress(b"This is not compressed.")
