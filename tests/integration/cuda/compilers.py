"""Compiles a CUDA source with nvcc, or with the converter and plain clang, without Bazel."""

import subprocess
from pathlib import Path

from amdgpu_targets._build.cuda import convert
from amdgpu_targets._build.requests import Convert
from tests.integration.workspace import ROOT, installed

LAYER = ROOT / "amdgpu/private/cuda"
ROCMS = ["rocm-toolchain", "rocm-newest"]
WAVES = {"gfx942": 64, "gfx1100": 32}


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def nvcc(source, *options):
    """Returns the file that it wrote."""
    output = source.with_suffix(".nvcc")
    run(installed("nvcc"), "-arch=compute_80", "-std=c++17", "-w", *options, source, "-o", output)
    return output


def hipify(source, rocm=ROCMS[0], *, arch=None, version=None, names=None):
    """Returns the converted file, or None if the converter refused."""
    output = Path(f"{source.parent}.{rocm}", source.name)
    output.parent.mkdir(exist_ok=True)
    request = Convert(
        label=source.name,
        source=str(source),
        output=str(output),
        hipify_perl=str(installed(rocm) / "bin/hipify-perl"),
        layer=[str(path) for path in LAYER.glob("*.h")],
        is_verbatim=False,
        cuda_arch=arch,
        cuda_version=version,
        names=names or {},
    )
    return None if convert.run(request) else output


def clang(rocm, gpu=None):
    """The command for one GPU's half, or for the host's."""
    prefix = installed(rocm)
    command = [installed("clang-22"), "--driver-mode=g++", "--no-default-config", "-std=c++17"]
    command += ["--gcc-toolchain=/usr", "--sysroot=/", "-D__HIP_PLATFORM_AMD__", "-nogpuinc"]
    command += ["--hip-version=6.4.0"]  # the driver only asks whether it is later than 3.5
    command += ["-include", "__clang_hip_runtime_wrapper.h", "-idirafter", prefix / "include"]
    command += [f"-D__AMDGCN_WAVEFRONT_SIZE{end}={WAVES.get(gpu, 64)}" for end in ("", "__")]
    if not gpu:
        return [*command, "--offload-host-only", "-xhip"]
    bitcode = next(prefix.glob("**/amdgcn/bitcode"))
    half = ["--offload-device-only", "--no-gpu-bundle-output", f"--offload-arch={gpu}"]
    return [*command, *half, f"--rocm-device-lib-path={bitcode}", "-O2", "-xhip"]


def device_ir(converted, rocm, gpu, *options):
    return run(*clang(rocm, gpu), *options, "-S", "-emit-llvm", converted, "-o", "-")


def host_program(converted, rocm):
    """For a source without kernels."""
    program, lib = converted.with_suffix(".program"), installed(rocm) / "lib"
    run(*clang(rocm), "-w", "-c", converted, "-o", f"{program}.o")
    builtins = next(installed("clang-22").parents[1].glob("lib/clang/*/**/libclang_rt.builtins*.a"))
    libraries = [builtins, f"-L{lib}", f"-Wl,-rpath,{lib}", "-lamdhip64"]
    run("g++", f"{program}.o", *libraries, "-o", program)
    return program
