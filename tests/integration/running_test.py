"""Another module runs its programs, builds for its own GPUs, and ships the result."""

import os
import re
import subprocess
import sys

import pytest
from elftools.elf.elffile import ELFFile

from amdgpu_targets._simulator.machine import simulate
from amdgpu_targets._simulator.topology import write_topology
from tests.integration.workspace import ROOT, families
from tests.loading.simulated import facts

BUILD = """
load("@amdgpu_targets//amdgpu:defs.bzl", "amdgpu_load_test", "amdgpu_variants")
load("@amdgpu_targets//amdgpu:hip.bzl", "hip_binary", "hip_library", "hip_test")
load("@rules_cc//cc:defs.bzl", "cc_binary")

hip_library(name = "kernels", srcs = ["kernels.hip"])
hip_binary(name = "app", srcs = ["main.c"], deps = [":kernels"])
hip_test(name = "t", srcs = ["main.c"], deps = [":kernels"], tags = ["requires-gpu"])
"""
KERNELS = """
#include <hip/hip_runtime.h>
__global__ void idle() {}
// Returns the GPU's bus, or 0 unless HIP sees one GPU and the launch works.
extern "C" int launch() {
  int count = 0;
  hipDeviceProp_t gpu;
  if (hipGetDeviceCount(&count) || count != 1 || hipGetDeviceProperties(&gpu, 0)) return 0;
  printf("Running on %s\\n", gpu.gcnArchName);
  idle<<<1, 1>>>();
  return hipGetLastError() ? 0 : gpu.pciBusID;
}
"""
# With $CLAIMS, it fails if another test has its GPU at any time within a second.
MAIN = """
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
int launch(void);
int main(void) {
  int bus = launch();
  if (!bus || !getenv("CLAIMS")) return !bus;
  char claim[4096];
  snprintf(claim, sizeof claim, "%s/%d", getenv("CLAIMS"), bus);
  printf("bus %d\\n", bus);
  return mkdir(claim, 0700) || sleep(1) || rmdir(claim);
}
"""
GPU = families("gfx1100")
NO_RPATH = "--@amdgpu_targets//:rocm_rpath=false"
SIMULATED = "--run_under=@amdgpu_targets//amdgpu/run:simulated gfx1100"
PAGE = (ROOT / "docs/running.md").read_text()


@pytest.fixture
def app(ws):
    ws.write("app/BUILD.bazel", BUILD)
    ws.write("app/kernels.hip", KERNELS)
    ws.write("app/main.c", MAIN)
    return ws


def command_line(*words, **env):
    env = os.environ | {"PYTHONPATH": str(ROOT / "tools"), **env}
    command = [sys.executable, "-B", "-m", "amdgpu_targets", *words]
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def test_simulated_runs_a_program_and_a_test(app):
    for verb, *words in [("run", "//app"), ("test", "//app:t", "--test_output=all")]:
        out = app.bazel(verb, *words, GPU, SIMULATED)
        assert "no kernel executes.\nRunning on gfx1100\n" in out
    direct = "@amdgpu_targets//amdgpu/run:simulated", GPU, "--", "gfx1100", "bazel-bin/app/app"
    assert "Running on gfx1100" in app.bazel("run", *direct)


def test_the_pages_settings_give_each_test_a_gpu_that_it_has_code_for(app, tmp_path, monkeypatch):
    monkeypatch.setitem(app.env, "ROCR_VISIBLE_DEVICES", "0,1,2")
    app.write(".bazelrc", re.search(r"(?s)# \.bazelrc\n(.*?)```", PAGE)[1])
    assert "No test targets were found" in app.bazel("test", "//app:all", GPU, status=4)

    (driver,) = app.outputs("@amdgpu_targets//amdgpu/simulator:libamdgpu_simulator.so").iterdir()
    gpus = [facts(gpu) for gpu in ["gfx1030", "gfx1100", "gfx1100", "gfx1100"]]
    with simulate(gpus, driver, environment={}) as env:
        env |= {"AMDGPU_KFD_TOPOLOGY": env["AMDGPU_SIMULATOR_TOPOLOGY"], "CLAIMS": tmp_path}
        flags = [f"--test_env={name}={value}" for name, value in env.items()]
        flags += ["--strategy=TestRunner=linux-sandbox", f"--sandbox_writable_path={tmp_path}"]
        flags += ["--runs_per_test=4", "--jobs=4", "--local_test_jobs=4", "--test_output=all"]
        out = app.bazel("test", "//app:all", *flags, "--config=gpu", GPU)
    buses = re.findall(r"(?m)^bus (\d)", out)
    assert (len(buses), set(buses)) == (4, {"2", "3"})


def test_native_follows_the_cards_as_expand_does(ws, tmp_path):
    folder = tmp_path / "a topology"
    flags = families("Native,gfx90a"), f"--repo_env=AMDGPU_KFD_TOPOLOGY={folder}"

    def expand():
        return command_line("expand", "native,gfx90a", AMDGPU_KFD_TOPOLOGY=str(folder))

    def assert_both_refuse(words):
        status, message = expand()
        assert (status, words in message) == (2, True)
        assert message.removeprefix("error: ").strip() in ws.error("//:kernels", *flags)

    assert_both_refuse(f"{folder} lists no GPU")
    for cards, built in [
        (["gfx1100"], ["gfx90a", "gfx11-generic"]),
        (["gfx90c"], ["gfx90a", "gfx9-generic"]),
        (["gfx90c", "gfx950", "gfx950"], ["gfx90a", "gfx950", "gfx9-generic"]),
    ]:
        write_topology([facts(gpu) for gpu in cards], folder)
        files = {path.name for path in ws.outputs("//:kernels", *flags).glob("*.hsaco")}
        assert files == {f"kernels.{name}.hsaco" for name in built}
        assert set(expand()[1].split()) == set(built)

    (folder / "nodes/3/properties").write_text("")
    assert_both_refuse(f"node 3 of {folder} does not say which it is")

    # As in a container, one node cannot be read.
    (folder / "nodes/3/properties").unlink()
    (folder / "nodes/3/properties").mkdir()
    (folder / "nodes/2/properties").write_text("gfx_target_version 990000\n")
    assert_both_refuse("native: 'gfx9900'")
    ws.bazel("build", "//:kernels", flags[1], GPU)


def test_the_page_ships_a_program_and_an_extension_without_the_builders_paths(app, llvm):
    app.write("app/extension.c", "int launch(void); int PyInit_fast(void) { return launch(); }")
    listing = re.search(r"(?s)# BUILD\.bazel\n(.*?)```", PAGE)[1]
    app.write("app/BUILD.bazel", BUILD + re.sub(r"(?m)^load.*", "", listing))
    app.bazel(
        "test", "//app:release", "//app:fast_loads", NO_RPATH, families("gfx110X-dgpu,gfx942")
    )
    release = app.path / "bazel-bin/app/release"
    files = sorted(release.glob("*/*"))
    assert [str(file.relative_to(release)) for file in files] == [
        f"{key}/{name}" for key in ("mi300", "rdna3") for name in ("app", "fast.so")
    ]
    for file in files:
        own, other = ["gfx942", "gfx1102"][:: 1 if file.parent.name == "mi300" else -1]
        assert [command_line("check", file, "--gpus", gpu)[0] for gpu in (own, other)] == [0, 1]
        assert os.fsencode(llvm) not in file.read_bytes()
        with file.open("rb") as opened:
            tags = {
                tag.entry.d_tag
                for tag in ELFFile(opened).get_section_by_name(".dynamic").iter_tags()
            }
        assert not tags & {"DT_RPATH", "DT_RUNPATH"}

    assert "Running on gfx1100" in app.bazel("run", "//app", GPU, NO_RPATH, SIMULATED)
    app.bazel("build", "//app", GPU)
    assert os.fsencode(llvm) in (app.path / "bazel-bin/app/app").read_bytes()


def variants(ws, target, entries, more=""):
    line = f'amdgpu_variants(name = "v", target = "{target}", families = {entries})'
    ws.write("app/BUILD.bazel", "\n".join([BUILD, line, more]))
    return ws


def test_variants_take_any_target_and_any_selection(app):
    variants(app, "//:plan", {"cpu": ["none"], "two": ["GFX942; gfx90a"]}).bazel("build", "//app:v")
    assert app.json("app/v/cpu/plan.json")["gpus"] == []
    assert app.json("app/v/two/plan.json")["gpus"] == ["gfx90a", "gfx942"]
    assert "incompatible" in app.error("//app:v", families("none"))


@pytest.mark.parametrize(
    ("target", "entries", "message"),
    [
        (":app", {}, "families: there is no entry"),
        (":app", {"a/b": ["gfx942"]}, 'families: "a/b" cannot be a folder'),
        (":app", {"x": ["gfx110X-al"]}, "families[\"x\"]: 'gfx110X-al' is no GPU or family"),
        (":own", {"x": ["gfx942"]}, "has no code for gfx942, because it names its own GPUs"),
        (":twins", {"x": ["gfx942"]}, "app/main.c and app/sub/main.c would both be x/main.c"),
    ],
)
def test_variants_say_what_is_wrong(app, target, entries, message):
    more = """
hip_binary(name = "own", srcs = ["kernels.hip", "main.c"], families = ["gfx1100"])
filegroup(name = "twins", srcs = ["main.c", "sub/main.c"])
"""
    assert message in variants(app, target, entries, more).error("//app:v", GPU)
