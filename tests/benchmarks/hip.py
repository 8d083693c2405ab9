"""`hip_library` against one plain clang command for each source, with every `--offload-arch`."""

import os
import re
import subprocess
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.benchmarks.analysis import heap
from tests.benchmarks.build import build, delete_outputs
from tests.benchmarks.timing import report, timed
from tests.integration.workspace import families

LOAD = 'load("@amdgpu_targets//amdgpu:hip.bzl", "hip_library")'
EXACT = 'policy = "exact"'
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


def plain_clang(sources):
    """Compiles the sources as `make -j` would, and returns the time that it took."""
    rocm = Path(os.environ["AMDGPU_LLVM_PATH"])
    command = [rocm / "bin/clang-22", "--no-default-config", "--sysroot=/", "-O3", "-fPIC", "-c"]
    command += [f"--rocm-path={rocm}", f"--rocm-device-lib-path={rocm}/lib/amdgcn/bitcode"]
    command += ["--hip-version=6.4.0", *(f"--offload-arch={gpu}" for gpu in GPUS)]
    # HIP 6.4 reads this macro, which clang 22 dropped. Its value changes nothing here.
    command += ["-D__AMDGCN_WAVEFRONT_SIZE=32"]

    def compile_one(source):
        subprocess.run([*command, "-xhip", source, "-o", f"{source}.o"], check=True)

    with timed() as spent, ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(compile_one, sources))
    return spent


class Library:
    """Some sources that include one header of their own, which has only host code."""

    def __init__(self, ws, name, text, count, attributes=""):
        self.ws, self.name = ws, name
        self.sources = [ws.path / f"{name}/{name}{index}.hip" for index in range(count)]
        for source in self.sources:
            ws.write(source, text.replace("NAME", source.stem) + '\n#include "host.h"\n')
        ws.write(f"{name}/host.h", "#pragma once\n")
        ws.write(f"{name}/common.h", "#include <hip/hip_runtime.h>\n")
        library = f'hip_library(name = "{name}", srcs = glob(["*.hip", "host.h"]), {attributes})'
        ws.write(f"{name}/BUILD.bazel", f"{LOAD}\n{library}")
        self.arguments = (f"//{name}", families(",".join(GPUS)))
        ws.build_tool()
        ws.bazel("build", "--nobuild", *self.arguments)

    def cold(self):
        delete_outputs(self.ws, self.name)
        return build(self.ws, *self.arguments)[0]

    def after_adding(self, path, text):
        path.write_text(path.read_text() + text)
        return build(self.ws, *self.arguments)[0]

    def sizes(self):
        folder = self.ws.path / f"bazel-bin/{self.name}/_objs/{self.name}/{self.name}"

        def size(ending):
            return sum(path.stat().st_size for path in folder.glob(f"*.{ending}"))

        plain, bundle = 0, self.ws.folder / "plain.hipfb"
        for source in self.sources:
            section = ["-O", "binary", "--only-section=.hip_fatbin", f"{source}.o", bundle]
            subprocess.run(["objcopy", *section], check=True)
            plain += bundle.stat().st_size
        print(f"{self.name}: stored IR is {size('staged') / size('hsaco'):.3f}x the code objects")
        self.ws.bazel("build", *self.arguments, "--@amdgpu_targets//:compress")
        print(f"{self.name}: compressed, {size('hipfb') / plain:.3f}x plain clang's {plain} bytes")


def compare(rounds, *libraries, with_edits=False):
    """The libraries have the same sources. The first one is edited."""
    first, walls = libraries[0], defaultdict(list)
    source, header = first.sources[0], first.sources[0].with_name("host.h")
    for index in range(rounds):
        plain = plain_clang(first.sources).wall
        for library in libraries:
            walls[f"{library.name}: cold"].append((library.cold(), plain))
        if with_edits:
            ours = first.after_adding(header, f"// {index}\n")
            walls[f"{first.name}: a comment in the header"].append((ours, plain))
            ours = first.after_adding(source, f"int edit{index}() {{ return 1; }}\n")
            walls[f"{first.name}: host code in a source"].append((ours, plain_clang([source]).wall))
    for title, pairs in walls.items():
        report(title, pairs)


def heavy(ws, rounds):
    library = Library(ws, "heavy", HEAVY, 2)
    compare(rounds, library, with_edits=True)
    library.sizes()


def small(ws, rounds):
    library = Library(ws, "small_with_pch", SMALL, 12, 'pch = "common.h"')
    compare(rounds, library, Library(ws, "small", SMALL, 12), with_edits=True)
    library.sizes()


def nothing_shared(ws, rounds):
    compare(rounds, Library(ws, "by_name", BY_NAME, 2), Library(ws, "exact", BY_NAME, 2, EXACT))


def analysis(ws, _rounds):
    """One round. The sources need not exist."""
    library = 'hip_library(name = "k%d" % i, srcs = ["k%d_%d.hip" % (i, j) for j in range(10)])'
    for package in range(10):
        ws.write(f"many/p{package}/BUILD.bazel", f"{LOAD}\n[{library} for i in range(10)]")
    ws.bazel("clean")
    with timed() as spent:
        ws.bazel("build", "--nobuild", "//many/...")
    megabytes = heap(ws)
    summary = ws.bazel("aquery", "deps(//many/...)", "--output=summary")
    actions = re.search(r"(\d+) total actions", summary)[1]
    print(f"1,000 sources for all: {actions} actions, {spent.wall:.0f} s, {megabytes} MB after GC")
