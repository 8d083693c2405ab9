"""Loads files and runs programs in the real ROCr and HIP, on one simulated GPU.

A test that uses this depends on //tests/loading:support, and has the tag `matrix`.
"""

import subprocess
import tempfile
from pathlib import Path

import amdgpu_targets
from amdgpu_targets._simulator import machine, probe
from amdgpu_targets._simulator.topology import Gpu
from tests.loading.releases import rocm
from tests.support import run

DRIVER = Path("amdgpu/simulator/libamdgpu_simulator.so").absolute()
PROBE = Path("amdgpu/simulator/load_probe").absolute()
PROGRAM_PROBE = Path("amdgpu/simulator/libprogram_probe.so").absolute()


def facts(target_id):
    p = amdgpu_targets.processor(target_id.partition(":")[0])
    return Gpu(
        target_id, p.isa_version, p.wave_sizes[0], p.wgp_mode, p.lds_bytes, p.max_waves_per_eu
    )


def tools(release):
    lib = rocm(release) / "lib"
    runtimes = lib / "libhsa-runtime64.so", lib / "libamdhip64.so"
    return probe.Tools(DRIVER, PROBE, PROGRAM_PROBE, *runtimes)


def load_on(gpu, release, modules):
    """For each probe.Module, a dict from "ROCr" and "HIP" to its probe.Outcome."""
    return probe.load(tools(release), facts(gpu), modules)


def run_on(gpu, release, argv, **options):
    """Runs a program with that release's runtime, whichever one it was linked with.

    `gpu` is a target ID, and a setting that it leaves out is off. Returns the CompletedProcess.
    """
    lib = rocm(release) / "lib"
    with tempfile.TemporaryDirectory() as links:
        # HIP 7 has HIP 6's symbol versions too.
        for soname in ("libamdhip64.so.6", "libamdhip64.so.7", "libhsa-runtime64.so.1"):
            Path(links, soname).symlink_to(lib / soname.rpartition(".")[0])
        with machine.simulate(facts(gpu), DRIVER, [Path(links)]) as env:
            # A DT_RPATH would win over LD_LIBRARY_PATH, and the test would try the wrong release.
            for line in run("ldd", argv[0], env=env).splitlines():
                assert links in line or not ("libamdhip64" in line or "libhsa-runtime64" in line)
            return subprocess.run(
                argv, env=env, capture_output=True, text=True, timeout=120, **options
            )


def build_program(source, release, folder, *options):
    """Builds a C program against a release, with the machine's compiler."""
    prefix, program = rocm(release), folder / "program"
    headers = ["-D__HIP_PLATFORM_AMD__", f"-I{prefix}/include"]
    libraries = [f"-L{prefix}/lib", "-lamdhip64", "-lhsa-runtime64", f"-Wl,-rpath,{prefix}/lib"]
    run("gcc", source, *headers, *options, *libraries, "-o", program)
    return program
