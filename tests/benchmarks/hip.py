"""`hip_library` against one plain clang command for each source, with every `--offload-arch`."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.benchmarks.build import build, delete_outputs
from tests.benchmarks.timing import report, timed
from tests.integration.workspace import families

GPUS = ["gfx90a", "gfx942", "gfx1030", "gfx1031", "gfx1032", "gfx1100", "gfx1101", "gfx1102"]
GPUS += ["gfx1150", "gfx1151", "gfx1200", "gfx1201"]

SMALL = """#include <hip/hip_runtime.h>
static __global__ void scale(float* x, float a) { x[blockIdx.x * blockDim.x + threadIdx.x] *= a; }
void launch_NAME(float* x) { scale<<<4, 256>>>(x, 2); }
"""
BY_NAME = (
    SMALL + "#if __HIP_DEVICE_COMPILE__\n__device__ char gpu[] = __amdgcn_processor__;\n#endif"
)
HEAVY = """#include <hip/hip_runtime.h>
#include <utility>
template <int N>
static __global__ __launch_bounds__(256) void tile(const float* a, float* c, int k) {
  __shared__ float shared[16][N];
  float sums[N] = {};
  for (int step = 0; step < k; ++step) {
    shared[threadIdx.x % 16][step % N] = a[step * 256 + threadIdx.x];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < 4 * N; ++i) sums[i % N] += shared[i / N][i % N] * a[i * k + threadIdx.x];
  }
#pragma unroll
  for (int i = 0; i < N; ++i) c[i * 256 + threadIdx.x] = tanhf(sums[i]);
}
template <int... N> static void all(float* x, std::integer_sequence<int, N...>) {
  ((tile<N + 8><<<4, 256>>>(x, x, 64)), ...);
}
void launch_NAME(float* x) { all(x, std::make_integer_sequence<int, 16>()); }
"""


def plain_clang(sources, gpus=GPUS):
    """Compiles the sources as `make -j` would, and returns the time that it took."""
    rocm = Path(os.environ["AMDGPU_LLVM_PATH"])
    command = [rocm / "bin/clang-22", "--no-default-config", "--sysroot=/", "-O3", "-fPIC", "-c"]
    command += [f"--rocm-path={rocm}", f"--rocm-device-lib-path={rocm}/lib/amdgcn/bitcode"]
    command += ["--hip-version=6.4.0", *(f"--offload-arch={gpu}" for gpu in gpus)]
    # HIP 6.4 reads this macro, which clang 22 dropped. Its value changes nothing here.
    command += ["-D__AMDGCN_WAVEFRONT_SIZE=32"]

    def compile_one(source):
        subprocess.run([*command, "-xhip", source, "-o", f"{source}.o"], check=True)

    with timed() as spent, ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(compile_one, sources))
    return spent


def compare(ws, rounds, name, text, count, policy="generic"):
    names = [f"{name}{index}" for index in range(count)]
    for each in names:
        ws.write(f"{name}/{each}.hip", text.replace("NAME", each))
    library = f'hip_library(name = "{name}", srcs = glob(["*.hip"]), policy = "{policy}")'
    ws.write(
        f"{name}/BUILD.bazel", f'load("@amdgpu_targets//amdgpu:hip.bzl", "hip_library")\n{library}'
    )
    sources = [ws.path / f"{name}/{each}.hip" for each in names]
    arguments = (f"//{name}", families(",".join(GPUS)))

    ws.build_tool()
    ws.bazel("build", "--nobuild", *arguments)
    walls = []
    for _ in range(rounds):
        delete_outputs(ws, name)
        walls.append((build(ws, *arguments)[0], plain_clang(sources).wall))
    report(f"{name}: wall", walls)

    ours = (ws.path / f"bazel-bin/{name}/_objs/{name}/{name}/{names[0]}.hip.hipfb").stat().st_size
    bundle = ws.folder / "plain.hipfb"
    section = ["-O", "binary", "--only-section=.hip_fatbin", f"{sources[0]}.o", bundle]
    subprocess.run(["objcopy", *section], check=True)
    theirs = bundle.stat().st_size
    print(f"{name}: bundle of {ours} bytes against {theirs}, {ours / theirs:.3f}x")
    print(f"{name}: plain clang for one GPU, {plain_clang(sources[:1], GPUS[5:6]).cpu:.1f} s")


def heavy(ws, rounds):
    compare(ws, rounds, "heavy", HEAVY, 2)


def small(ws, rounds):
    compare(ws, rounds, "small", SMALL, 4)


def many_small(ws, rounds):
    """More sources share the cost of the precompiled headers."""
    compare(ws, rounds, "many_small", SMALL, 12)


def nothing_shared(ws, rounds):
    compare(ws, rounds, "by_name", BY_NAME, 2)
    compare(ws, rounds, "exact", SMALL, 2, policy="exact")
