"""Remote execution, on BuildBox at 127.0.0.1. It stages only an action's inputs, as real files."""

import shutil
import socket
import subprocess
import time

import pytest

from tests.integration import amd_layouts, cc_toolchains
from tests.integration.matrix_test import on_bazel
from tests.integration.workspace import families, installed


@pytest.fixture(scope="module")
def executor(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    programs, store = installed("buildbox"), tmp_path_factory.mktemp("cas")
    options = ["--bind={}:{}".format(*address), f"--buildbox-run={programs}/buildbox-run-hosttools"]
    # A second job can fork while the first one's programs are being copied: "Text file busy".
    with subprocess.Popen([programs / "buildbox-casd", *options, "--jobs=1", store]) as server:
        try:
            while not is_listening(address):
                assert server.poll() is None, "BuildBox did not start"
                time.sleep(0.1)
            yield "--remote_executor=grpc://{}:{}".format(*address)
        finally:
            server.terminate()
    shutil.rmtree(store)


def is_listening(address):
    with socket.socket() as client:
        return client.connect_ex(address) == 0


@pytest.fixture(scope="module")
def farm(tmp_path_factory, llvm, executor):
    """A module on Bazel 8, since BuildBox refuses Bazel 7, with a ROCm in TheRock's layout."""
    folder = tmp_path_factory.mktemp("farm")
    amd_layouts.make_tree(llvm, folder / "rocm")
    pin = amd_layouts.tarball(folder / "rocm", folder / "rocm.tar")
    with on_bazel(8, folder, ["rules_python"], startup=()) as ws:  # BuildBox has no BLAKE3
        ws.flags += [executor]
        ws.module(f"amdgpu.archive({pin})")
        amd_layouts.write_programs(ws)
        cc_toolchains.add_hermetic(ws, llvm)
        shutil.rmtree(folder / "rocm")
        yield ws
        ws.flags.remove(executor)
    shutil.rmtree(folder)


def test_everything_runs_remotely_with_a_hermetic_host_toolchain(farm):
    flags = (
        families("gfx1100"),
        "--spawn_strategy=remote",
        "--extra_toolchains=//cc:rules_ml_toolchain",
    )
    out = farm.bazel("test", "//:bundle", "//host:all", "//app:all", "//uses:all", *flags)
    assert "7 tests pass" in out


def test_an_action_that_reads_this_machines_headers_runs_here(farm):
    farm.write("app/whole.hip", amd_layouts.TWICE + amd_layouts.PROGRAM + "int edited;")
    targets = ("//app", "@amdgpu_targets//examples/languages:languages.gfx1100")
    spawns = farm.spawns(*targets, families("gfx1100"), "--spawn_strategy=remote,sandboxed")
    remote = {spawn["mnemonic"] for spawn in spawns if "remote" in spawn["runner"]}
    local = {spawn["mnemonic"] for spawn in spawns if "remote" not in spawn["runner"]}
    assert {"AmdgpuCompile", "HipCompileHost", "HipFrontEnd"} <= local
    assert {"AmdgpuLink", "HipStub"} <= remote
    assert not {"HipCompileHost", "HipFrontEnd"} & remote
