"""Random HIP targets give the bytes, the failures and the messages of a command that is typed here.

AMDGPU_ORACLE_SEEDS=2-60 runs more rounds, of about a minute each.
"""

import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.integration.cases import by_package
from tests.integration.random_targets import random_round
from tests.integration.workspace import families
from tests.support import run

FIRST, _, LAST = os.environ.get("AMDGPU_ORACLE_SEEDS", "1").partition("-")
TARGETS_IN_A_ROUND = 12
LOAD = 'load("@amdgpu_targets//amdgpu:hip.bzl", "hip_library")\n'
WAVE_64 = ("gfx900", "gfx902", "gfx90a")


def typed_command(llvm, hip_headers, package, gpu, options):
    """What docs/hip.md promises, with the options of Bazel's toolchain for GCC."""
    listed = run("sh", "-c", "g++ -E -v -xc++ /dev/null 2>&1").splitlines()
    folders = [
        os.path.normpath(line[1:]) for line in listed if re.fullmatch(r" /\S*c\+\+\S*", line)
    ]
    wave = 64 if gpu in WAVE_64 else 32
    return [
        *(max(llvm.glob("bin/clang-[0-9]*")), "--no-default-config", "--sysroot=/"),
        *("--offload-device-only", "--no-gpu-bundle-output", f"--offload-arch={gpu}"),
        *("-nogpuinc", "-include", "__clang_hip_runtime_wrapper.h", "-idirafter", hip_headers),
        *("--hip-version=6.4.0", f"--rocm-device-lib-path={llvm}/lib/amdgcn/bitcode"),
        *(f"-stdlib++-isystem{folder}" for folder in folders),
        *(f"-D__AMDGCN_WAVEFRONT_SIZE={wave}", f"-D__AMDGCN_WAVEFRONT_SIZE__={wave}"),
        *("-D__HIP_PLATFORM_AMD__", "-ffile-compilation-dir=.", "-O3", "-Wall", "-std=c++17"),
        *("-Wno-unused-command-line-argument", f"-cuid=@@//{package}:k:{package}/k.hip"),
        *(*options, "-xhip", "-c", f"{package}/k.hip"),
    ]


def messages(printed, kind):
    """Without their places, which a back end knows less well."""
    return set(re.findall(rf"(?m){kind}: (?:\S+:\d+:\d+: )?(.*)", printed))


def compare(ws, llvm, package, target, flags, printed):
    """Returns what differs."""
    root = ws.folder / "out/execroot/_main"
    (hip,) = root.glob("external/*/include/hip")
    built = ws.path / f"bazel-bin/{package}/_objs/k/{package}"
    faults, errors, warnings = [], set(), set()
    for gpu in target.gpus:
        options = [*flags, *target.options_for(gpu)]
        command = typed_command(llvm, hip.parent.relative_to(root), package, gpu, options)
        plain = ws.path / package / f"{gpu}.plain"
        done = subprocess.run([*command, "-o", plain], cwd=root, capture_output=True, text=True)
        errors |= messages(done.stderr, "error")
        warnings |= messages(done.stderr, "warning")
        ours = built / f"k.hip.{gpu.replace(':', '-')}.hsaco"
        if ours.exists() and (done.returncode or ours.read_bytes() != plain.read_bytes()):
            faults.append(f"{gpu} does not get plain clang's result")
    our_errors = messages(printed, r"(?<![A-Z])error")
    if ("ERROR: " in printed) != bool(errors) or (errors and not errors & our_errors):
        faults.append(f"plain clang's errors are {errors}, and the build printed: {printed}")
    logs = "".join(log.read_text() for log in built.glob("*.log"))
    if not errors and messages(logs, "warning") != warnings:
        faults.append(f"plain clang's warnings are {warnings}, and ours are: {logs}")
    if not errors and len(list(built.glob("*.hsaco"))) != len(target.gpus):
        faults.append("a code object is missing")
    return [f"{package}: {fault}\n{target.source}{target[2:]}" for fault in faults]


@pytest.mark.parametrize("seed", range(int(FIRST), int(LAST or FIRST) + 1))
def test_a_round(ws, llvm, seed):
    flags, targets = random_round(seed, TARGETS_IN_A_ROUND)
    packages = [f"random{seed}_{index}" for index in range(len(targets))]
    for package, target in zip(packages, targets, strict=True):
        copts = f"{target.copts} + {target.selected or []}"
        rule = (
            f'hip_library(name = "k", srcs = ["k.hip"], families = {target.gpus}, copts = {copts})'
        )
        ws.write(f"{package}/BUILD.bazel", LOAD + rule)
        ws.write(f"{package}/k.hip", target.source)
    build = ["-k", "--output_groups=code_objects", "--norun_validations", families("gfx1100")]
    build += [f"--copt={flag}" for flag in flags] + [f"//{package}:k" for package in packages]
    printed = by_package(ws.bazel("build", *build, status=None), r"\b(random\d+_\d+)")

    def faults_of(package, target):
        return compare(ws, llvm, package, target, flags, printed[package])

    with ThreadPoolExecutor(2) as pool:
        faults = [fault for found in pool.map(faults_of, packages, targets) for fault in found]
    assert not faults, "\n\n".join(faults)


LYING = """#!/bin/sh
case " $* " in *" -cc1 "*|*" -### "*) ;; *" --offload-arch=gfx1201 "*) set -- "$@" -DV=2 ;; esac
exec {clang} "$@"
"""


def test_verify_names_the_source_and_the_gpu_whose_bytes_differ(ws, llvm, tmp_path):
    """This compiler does more for one GPU than its driver says."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/ld.lld").symlink_to(llvm / "bin/ld.lld")
    (tmp_path / "bin/clang").write_text(LYING.format(clang=max(llvm.glob("bin/clang-[0-9]*"))))
    (tmp_path / "bin/clang").chmod(0o755)
    ws.write("v/BUILD.bazel", LOAD + 'hip_library(name = "v", srcs = ["k.hip"])')
    ws.write("v/k.hip", "#ifndef V\n#define V 1\n#endif\n__attribute__((device, used)) int v = V;")
    build = ["//v", families("gfx120X-all"), f"--repo_env=AMDGPU_LLVM_PATH={tmp_path}"]
    build += [f"--repo_env=ROCM_PATH={llvm}"]
    ws.bazel("build", *build)
    archive = (ws.path / "bazel-bin/v/libv.a").read_bytes()
    out = ws.error(*build, "-k", "--@amdgpu_targets//:verify")
    assert re.findall(r"error: //v:v: (.*) is not what plain clang", out) == ["v/k.hip for gfx1201"]
    assert (ws.path / "bazel-bin/v/libv.a").read_bytes() == archive
