"""Other releases of Bazel, LLVM and ROCm than the ones that bazelw runs."""

import os
import re
import shutil
from pathlib import Path

import pytest

from tests.integration.workspace import LOAD, ROOT, Workspace, families, installed
from tests.support import assert_built, code_objects, tool

EXAMPLES = "@amdgpu_targets//examples"
SELECTION = families("gfx110X-all,gfx90a,gfx942:xnack+")
IDS = ["gfx90a", "gfx9-4-generic:xnack+", "gfx11-generic"]
GENERATED_SOURCE = f"""{LOAD}
genrule(name = "tool", outs = ["tool.sh"], cmd = "touch $@")
genrule(name = "source", outs = ["made.c"], tools = [":tool"], cmd = "touch $@")
amdgpu_device_library(name = "made", srcs = [":source"])
"""
SYMBOLIC_MACRO = """load("@amdgpu_targets//amdgpu:hip.bzl", "hip_library")
def _own(name, visibility, srcs):
    hip_library(name = name, srcs = srcs, visibility = visibility)
own = macro(implementation = _own, attrs = {"srcs": attr.label_list(allow_files = True)})
"""
CHOSEN = f"""{LOAD}
[alias(name = gpu, actual = "@amdgpu_targets//amdgpu/compiling:" + gpu)
    for gpu in ["gfx1100", "gfx1101"]]
amdgpu_device_library(name = "chosen", srcs = ["k.c"], local_defines = select({{
    ":gfx1100": ["V=1"], package_relative_label(":gfx1101"): ["V=2"],
    "//conditions:default": ["V=3"]
}}))
"""


def on_bazel(major, folder, stand_ins, **more):
    """A workspace with Debian's modules, but for those that do not load on that Bazel."""
    bazel, debian = Path(tool(f"bazel-{major}")), Path(os.environ["AMDGPU_TEST_DEBIAN"])
    prefix = bazel.parents[1]
    (install_base,) = (path for path in prefix.glob("share/bazel/install/*") if path.is_dir())
    modules = dict(
        re.findall(r"--override_module=(\w+)=(.*?)'?\n", (debian / "bazelrc").read_text())
    )
    # Debian's names a rule that Bazel 8 no longer has.
    modules["rules_cc"] = shutil.copytree(modules["rules_cc"], folder / "rules_cc")
    defs = modules["rules_cc"] / "cc/defs.bzl"
    defs.write_text(defs.read_text().replace("native.cc_proto_library", "None"))
    modules |= {name: ROOT / "tests/integration/stand_ins" / name for name in stand_ins}
    for name in ("rules_java", "rules_proto"):
        modules[name] = folder / name
        modules[name].mkdir()
        (modules[name] / "MODULE.bazel").write_text(f'module(name = "{name}")')
    modules["rules_shell"] = debian / "usr/share/bazel/rules/shell"
    del modules["apple_support" if major == 8 else "rules_proto"]  # nothing depends on it there
    flags = [f"--override_module={name}={path}" for name, path in modules.items()] + [
        f"--registry={(debian / 'registry').as_uri()}",
        "--lockfile_mode=off",
        "--incompatible_autoload_externally=",
        "--sandbox_add_mount_pair=/tmp",  # as bazelw does
    ]
    command = (bazel, f"--install_base={install_base}")
    env = {"JAVA_HOME": f"{prefix}/lib/jvm"}
    return Workspace(folder / "ws", command, flags, env, **more).reset()


def assert_builds_and_checks(ws):
    assert "AmdgpuCheck" in {spawn["mnemonic"] for spawn in ws.spawns("//:kernels", SELECTION)}
    assert_built(ws.outputs("//:kernels", SELECTION), "kernels", IDS, ["number_lanes"])
    assert "did you mean gfx110X-all?" in ws.error("//:kernels", families("gfx110X-al"))
    # The check of a fold reads a select() as this release of Bazel prints it.
    ws.write("chosen/BUILD.bazel", CHOSEN)
    ws.write("chosen/k.c", "int v = V;")
    assert "has a branch for gfx1100, gfx1101, and" in ws.error("//chosen", SELECTION)


def assert_regen_keeps_the_server(ws):
    """regen starts Bazel again for docs/rules.md, also where no `bazel` is on PATH."""
    ask = "subprocess.run([*r._bazel(r.Path(sys.argv[1])), 'info', 'server_pid'], cwd=sys.argv[1])"
    python = f"import subprocess, sys, generator.reference as r; {ask}"
    script = f'cd "$(dirname "$0")"; PYTHONPATH={ROOT}/tools python3 -Bc "{python}" {ws.path}'
    ws.write("again/run.sh", f"#!/bin/sh\n{script}")
    rule = 'name = "again", srcs = ["run.sh"], outs = ["out"], cmd = "cp $< $@", executable = True'
    ws.write("again/BUILD.bazel", f"genrule({rule})")
    server = (ws.folder / "out/server/server.pid.txt").read_text()
    assert server in ws.bazel("run", "//again").split()


def test_bazel_8(tmp_path):
    with on_bazel(8, tmp_path, ["rules_python"]) as ws:
        assert "release 8." in ws.bazel("info", "release")
        assert_builds_and_checks(ws)
        tests = ("//:all", "//host:host_test", "//:kernels.gfx90a", f"{EXAMPLES}/hip")
        assert "2 tests pass" in ws.bazel("test", *tests, SELECTION)
        ws.write("symbolic/own.bzl", SYMBOLIC_MACRO)
        ws.write("symbolic/BUILD.bazel", 'load(":own.bzl", "own")\nown(name="a", srcs=["k.hip"])')
        ws.write("symbolic/k.hip", "static_assert(ROWS == 8);")
        ws.bazel("build", "//symbolic:a", families("gfx90a"), r"--per_file_copt=k\.hip$@-DROWS=8")


def test_bazel_9(tmp_path):
    # Debian's rules_cc has no CcInfo on Bazel 9, so host code is not built here.
    with on_bazel(9, tmp_path, ["rules_cc", "rules_python"], startup=()) as ws:
        assert "release 9." in ws.bazel("info", "release")
        assert_builds_and_checks(ws)
        assert "1 test passes" in ws.bazel("test", "//:all", "//:kernels.gfx90a", SELECTION)
        assert_regen_keeps_the_server(ws)
        ws.write("made/BUILD.bazel", GENERATED_SOURCE)
        assert ws.bazel("cquery", "deps(//made)", SELECTION).count("//made:tool (") == 1


def with_newest_rocm(ws, llvm):
    ws.module(f'amdgpu.local(path = "{llvm}", rocm_path = "{installed("rocm-newest")}")')


def test_llvm_23_links_all(ws):
    with_newest_rocm(ws, installed("llvm-23"))
    built = ws.outputs(f"{EXAMPLES}/blit")
    ws.bazel("test", f"{EXAMPLES}/blit:all", "//:plan")
    planned = ws.json("plan.json")["code_objects"]
    assert {"gfx1250", "gfx11-7-generic"} < set(planned)
    kernels = code_objects(built, "blit")["gfx90a"].kernels
    assert len(kernels) > 1
    for found in assert_built(built, "blit", planned, kernels).values():
        assert b"LLD 23." in found.sections[".comment"]


@pytest.mark.parametrize("version", [23, 22])
def test_the_newest_rocm(ws, llvm, version):
    with_newest_rocm(ws, installed("llvm-23") if version == 23 else llvm)
    selection = families("gfx90a,gfx1100")
    built = code_objects(ws.outputs(f"{EXAMPLES}/languages", selection), "languages")
    assert len(built) == 2
    assert all({"softplus", "wave"} < found.kernels for found in built.values())
    ws.bazel("build", f"{EXAMPLES}/hip", selection)


STRICT = ("--copt=-Werror", "--@amdgpu_targets//:copt=-Werror", "--@amdgpu_targets//:checks=strict")
WITH_SETTINGS = ["gfx90a:sramecc+:xnack-", "gfx9-4-generic:xnack+"]
KERNEL_IR = 'target triple = "{}-amd-amdhsa"\ndefine amdgpu_kernel void @k() {{ ret void }}\n'


@pytest.fixture
def newest(ws):
    """With whichever LLVM is Debian's newest, which is 24 or later."""
    with_newest_rocm(ws, installed("llvm-newest"))
    return ws


def test_the_newest_llvm_builds_the_examples_without_a_warning(newest):
    flags = (*STRICT, families("gfx90a:sramecc+:xnack-,gfx942:xnack+"))
    assert "warning" not in newest.bazel(
        "build", f"{EXAMPLES}/hip", f"{EXAMPLES}/languages", *flags
    )
    built = newest.outputs(f"{EXAMPLES}/blit", *flags)
    assert_built(
        built, "blit", WITH_SETTINGS, code_objects(built, "blit")[WITH_SETTINGS[0]].kernels
    )


def test_the_newest_llvm_gives_ir_the_settings_and_refuses_another_gpus(newest):
    newest.write("ir/BUILD.bazel", f'{LOAD}\namdgpu_device_library(name = "ir", srcs = ["k.ll"])')
    newest.write("ir/k.ll", KERNEL_IR.format("amdgcn"))
    built = newest.outputs("//ir", families("gfx90a:sramecc+:xnack-,gfx942:xnack+"))
    assert_built(built, "ir", WITH_SETTINGS, ["k"])
    newest.write("ir/k.ll", KERNEL_IR.format("amdgpu11.00"))
    assert "k is for amdgpu11.00" in newest.error("//ir", families("gfx90a"))


@pytest.mark.parametrize(
    ("program", "printed"),
    [
        ("rdc_main", "main_kernel 320\nlow_kernel 192\ncounter 7\nsame 1\n"),
        ("names_rdc", "static_managed 259\ndevice 1\nconstant 2\nmanaged 3\n"),
    ],
    ids=["libraries", "names"],
)
def test_with_the_newest_llvm_and_rdc_hip_finds_each_name(newest, program, printed):
    simulated = "--run_under=@amdgpu_targets//amdgpu/run:simulated gfx1100"
    out = newest.bazel("run", f"@amdgpu_targets//tests/hip:{program}", *STRICT, simulated)
    assert printed in out
    assert "warning" not in out
