"""The simulated driver, the probe, and the Python that runs them."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from amdgpu_targets._simulator import machine, probe
from amdgpu_targets._simulator.probe import Module, Status
from tests.loading.examples import loose
from tests.loading.releases import RELEASES
from tests.loading.simulated import DRIVER, PROBE, build_program, facts, load_on, run_on, tools
from tests.support import run

GPU = "gfx1100"
COUNT = loose("settings")["gfx11-generic"].path
on_each_release = pytest.mark.parametrize("release", RELEASES)


def statuses(results):
    return [{runtime: outcome.status for runtime, outcome in r.items()} for r in results]


def both(status):
    return {"ROCr": status, "HIP": status}


@pytest.fixture(scope="module")
def launch(tmp_path_factory):
    """It is linked with the oldest release, whichever one it runs on."""
    return build_program("tests/loading/launch.c", RELEASES[0], tmp_path_factory.mktemp("launch"))


@on_each_release
def test_the_answers_are_told_apart(release, tmp_path):
    (tmp_path / "text").write_text("This is no code object.\n" * 100)
    found, lacking, foreign, text, again = load_on(
        GPU,
        release,
        [
            Module(COUNT, ["count"], ["calls"]),
            Module(COUNT, ["count", "absent", "calls"], ["calls", "nowhere"]),
            Module(loose("blit")["gfx90a"].path, ["fill_bytes"]),
            Module(tmp_path / "text", ["count"]),
            Module(COUNT, ["count"]),
        ],
    )
    assert statuses([found, lacking, foreign, text, again]) == [
        *map(both, [Status.LOADED, Status.MISSING, Status.REFUSED]),
        {"HIP": Status.REFUSED},
        both(Status.LOADED),
    ]
    assert lacking["ROCr"].missing == lacking["HIP"].missing == ("absent", "calls", "nowhere")
    assert lacking["HIP"].error == "hipErrorNotFound"
    assert foreign["ROCr"].error.startswith("HSA_STATUS_ERROR_")
    assert foreign["HIP"].error.startswith("hipError")


@on_each_release
def test_an_unknown_gpu_is_not_tested(release):
    results = load_on("gfx600", release, [Module(COUNT, ["count"])])
    assert statuses(results) == [both(Status.NOT_TESTED)]


@pytest.mark.parametrize("asked", ["gfx1101", "gfx1100:xnack+"])
def test_a_gpu_that_the_runtime_takes_for_another_is_not_tested(asked):
    gpu = facts(GPU)._replace(target_id=asked)
    (outcomes,) = probe.load(tools(RELEASES[0]), gpu, [Module(COUNT, ["count"])])
    assert set(outcomes.values()) == {probe.Outcome(Status.NOT_TESTED, "ROCr takes it for gfx1100")}


def test_a_crash_costs_only_its_own_file(tmp_path):
    (tmp_path / "hip.c").write_text("""
        #include <stdlib.h>
        #include <string.h>
        int hipGetDeviceCount(void) { return 0; }
        int hipModuleLoad(void* m, char* path) { if (strstr(path, "gfx90a")) abort(); return 0; }
    """)
    run("gcc", "-shared", "-fPIC", "hip.c", "-o", "hip.so", cwd=tmp_path)
    crashing = tools(RELEASES[0])._replace(hip=tmp_path / "hip.so")
    bad, good = Module(loose("blit")["gfx90a"].path), Module(COUNT)
    results = probe.load(crashing, facts(GPU), [good, bad, good, bad])
    assert [r["HIP"].status for r in results] == [Status.LOADED, Status.CRASHED] * 2
    assert results[1]["HIP"].error == "signal 6"


def test_a_library_that_is_no_runtime_is_an_error():
    with pytest.raises(probe.ProbeError, match="undefined symbol: hipGetDeviceCount"):
        probe.load(tools(RELEASES[0])._replace(hip=DRIVER), facts(GPU), [Module(COUNT)])


def test_the_probe_does_not_start_without_the_simulator():
    done = subprocess.run([PROBE, "hip", DRIVER], input="", capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert "not preloaded" in done.stderr


def test_the_users_settings_and_folder_names_change_nothing(monkeypatch, tmp_path):
    folder = tmp_path / "a b"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("HSA_OVERRIDE_GFX_VERSION", "10.3.0")
    for name in ("HIP", "ROCR", "CUDA"):
        monkeypatch.setenv(f"{name}_VISIBLE_DEVICES", "5")
    module = Module(Path(shutil.copy(COUNT, folder / "é\n.hsaco")), ["count"])
    assert statuses(load_on(GPU, RELEASES[0], [module])) == [both(Status.LOADED)]


@on_each_release
@pytest.mark.parametrize(
    ("gpu", "seen"),
    [
        ("gfx1201", "gfx1201, wave 32"),
        ("gfx90a", "gfx90a:sramecc-:xnack-, wave 64"),
        ("gfx90a:sramecc+:xnack+", "gfx90a:sramecc+:xnack+, wave 64"),
    ],
)
def test_a_program_sees_the_gpu_and_the_release(launch, release, gpu, seen):
    assert run_on(gpu, release, [launch]).stdout == f"HIP {release[0]}: 1 {seen}, LDS 65536\n"


@on_each_release
def test_launches_complete_and_execute_nothing(launch, release):
    done = run_on(GPU, release, [launch, COUNT])
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "calls 7")


def test_no_way_to_open_a_device_reaches_the_real_one():
    script = """if True:
        import ctypes, os
        libc = ctypes.CDLL(None)
        for path in (b"/dev/kfd", b"/dev/dri/renderD129"):
            fds = [libc[f](path, os.O_RDWR) for f in ("open", "open64", "__open_2", "__open64_2")]
            fds += [libc[f](-100, path, os.O_RDWR) for f in ("openat", "openat64", "__openat_2")]
            print(*{os.readlink(f"/proc/self/fd/{fd}") for fd in fds})
        print(*sorted(os.listdir("/sys/class/kfd/kfd/topology/nodes")))
    """
    with machine.simulate(facts(GPU), DRIVER) as env:
        out = run(sys.executable, "-c", script, env=env)
    assert out.splitlines() == ["/memfd:amdgpu_simulator (deleted)"] * 2 + ["0 1"]
