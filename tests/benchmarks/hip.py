"""`hip_library` against one plain clang command for each source, with every `--offload-arch`."""

import functools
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
# What the ROCm images of llama.cpp build for. It has one pair of twins.
REAL = ["gfx908", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1101", "gfx1102", "gfx1150"]
REAL += ["gfx1151", "gfx1200", "gfx1201"]
TWELVE = [*REAL[1:], "gfx1031", "gfx1032"]
FAST_MATH = ["-ffast-math"]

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
ROCPRIM = """#include <hip/hip_runtime.h>
#include <rocprim/device/device_reduce.hpp>
#include <rocprim/device/device_scan.hpp>
hipError_t NAME(void* scratch, size_t size, float* in, float* out) {
  (void)rocprim::reduce(scratch, size, in, out, 4096);
  return rocprim::inclusive_scan(scratch, size, in, out, 4096);
}
"""


class Library:
    """Some sources that include one header of their own, which has only host code."""

    def __init__(self, ws, name, text, count, gpus, copts=()):
        self.ws, self.name, self.gpus, self.copts = ws, name, gpus, list(copts)
        self.sources = [ws.path / f"{name}/{name}{index}.hip" for index in range(count)]
        for source in self.sources:
            ws.write(source, text.replace("NAME", source.stem) + '\n#include "host.h"\n')
        ws.write(f"{name}/host.h", "#pragma once\n")
        deps = ["@amdgpu_targets//amdgpu/hip:rocprim"] * ("rocprim" in text)
        attributes = f'srcs = glob(["*.hip", "host.h"]), copts = {self.copts}, deps = {deps}'
        ws.write(f"{name}/BUILD.bazel", f'{LOAD}\nhip_library(name = "{name}", {attributes})')
        self.arguments = (f"//{name}", families(",".join(gpus)))
        ws.build_tool()
        ws.bazel("build", "--nobuild", *self.arguments)

    def plain_clang(self, sources):
        """Compiles the sources as `make -j` would, and returns the time that it took."""
        rocm = Path(os.environ["AMDGPU_LLVM_PATH"])
        command = [rocm / "bin/clang-22", "--no-default-config", "--sysroot=/", "-O3", "-fPIC"]
        command += [f"--rocm-path={rocm}", f"--rocm-device-lib-path={rocm}/lib/amdgcn/bitcode"]
        command += ["--hip-version=6.4.0", *(f"--offload-arch={gpu}" for gpu in self.gpus)]
        # HIP 6.4 reads this macro, which clang 22 dropped.
        for place in ("host", *self.gpus):
            wave = 32 if place.startswith("gfx1") else 64
            command += [f"-Xarch_{place}", f"-D__AMDGCN_WAVEFRONT_SIZE={wave}"]

        def compile_one(source):
            last = [*self.copts, "-w", "-c", "-xhip", source, "-o", f"{source}.o"]
            subprocess.run([*command, *last], check=True)

        with timed() as spent, ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(compile_one, sources))
        return spent.wall

    def cold(self):
        delete_outputs(self.ws, self.name)
        return build(self.ws, *self.arguments)[0]

    def after_adding(self, path, text):
        path.write_text(path.read_text() + text)
        with timed() as spent:
            self.ws.bazel("build", *self.arguments)
        return spent.wall

    def critical_path(self, path, text):
        """The longest chain of actions. Bazel's own figure also counts their waits for a core."""
        path.write_text(path.read_text() + text)
        spawns = self.ws.spawns(*self.arguments)
        makers = {file["path"]: i for i, s in enumerate(spawns) for file in s["actualOutputs"]}

        @functools.cache
        def chain(index):
            before = {makers[f["path"]] for f in spawns[index]["inputs"] if f["path"] in makers}
            own = float(spawns[index]["metrics"]["totalTime"].removesuffix("s"))
            return own + max(map(chain, before), default=0)

        return max(map(chain, range(len(spawns))))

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


def _cold(rounds, library):
    pairs = [(library.cold(), library.plain_clang(library.sources)) for _ in range(rounds)]
    report(f"{library.name}: cold", pairs)
    return library


def _edits(rounds, library):
    """Plain clang does the same work after any edit, so it runs once in each round."""
    source, pairs = library.sources[0], defaultdict(list)
    library.cold()
    for index in range(rounds):
        plain = library.plain_clang([source])
        wall = library.after_adding(source, f"__global__ void kernel{index}() {{}}\n")
        pairs["a kernel"].append((wall, plain))
        path = library.critical_path(source, f"__global__ void another{index}() {{}}\n")
        pairs["the same, as the critical path"].append((path, plain))
        wall = library.after_adding(source, f"int edit{index}() {{ return 1; }}\n")
        pairs["host code"].append((wall, plain))
    for title, found in pairs.items():
        report(f"{library.name}: {title}", found)


def edits(ws, rounds):
    _edits(rounds, Library(ws, "heavy_edited", HEAVY, 1, REAL))
    _edits(rounds, Library(ws, "fast_math_edited", HEAVY, 1, REAL, FAST_MATH))
    _edits(rounds, Library(ws, "small_edited", SMALL, 1, REAL))


def heavy(ws, rounds):
    _cold(rounds, Library(ws, "heavy", HEAVY, 2, REAL)).sizes()
    _cold(rounds, Library(ws, "heavy_twelve", HEAVY, 2, TWELVE))


def small(ws, rounds):
    _cold(rounds, Library(ws, "small", SMALL, 4, REAL)).sizes()
    _cold(rounds, Library(ws, "small_twelve", SMALL, 4, TWELVE))
    _cold(rounds, Library(ws, "small_fast_math", SMALL, 4, TWELVE, FAST_MATH))


def nothing_shared(ws, rounds):
    _cold(rounds, Library(ws, "by_name", BY_NAME, 2, TWELVE))
    _cold(rounds, Library(ws, "rocprim", ROCPRIM, 2, REAL))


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


DEPS = """load("@rules_cc//cc:defs.bzl", "cc_library")
[cc_library(name = "d%d" % i, srcs = ["d%d.cc" % i], hdrs = ["d%d.h" % i], includes = ["i%d" % i],
    deps = ["d%d" % (i // 2)] if i else [], visibility = ["//visibility:public"])
    for i in range(100)]
"""
ABOVE_DEPS = """load("@amdgpu_targets//amdgpu:hip.bzl", "hip_binary", "hip_library")
load("@rules_cc//cc:defs.bzl", "cc_library")
DEPS = ["//deps/p%d:d%d" % (package, i) for package in range(50) for i in range(50, 100)]
cc_library(name = "cc_library", srcs = ["k.cc"], deps = DEPS)
hip_library(name = "hip_library", srcs = ["k.cc"], deps = DEPS)
hip_binary(name = "hip_binary", srcs = ["k.cc"], deps = DEPS)
"""


def many_deps(ws, rounds):
    """The analysis of a target for `all`, on 5,000 `cc_library` deps."""
    for package in range(50):
        ws.write(f"deps/p{package}/BUILD.bazel", DEPS)
    ws.write("deps/BUILD.bazel", ABOVE_DEPS)

    def analyse(rule):
        ws.bazel("clean")
        with timed() as spent:
            ws.bazel("build", "--nobuild", f"//deps:{rule}")
        return spent.wall, heap(ws)

    rules = ["cc_library", "hip_library", "hip_binary"]
    analyse("hip_binary")
    runs = [{rule: analyse(rule) for rule in rules} for _ in range(rounds)]
    for rule in rules[1:]:
        report(f"{rule} on 5,000 deps", [(run[rule][0], run["cc_library"][0]) for run in runs])
        print(f"heap after GC: {runs[-1][rule][1]} MB against {runs[-1]['cc_library'][1]} MB")
