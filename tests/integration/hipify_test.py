"""Another module converts its CUDA sources."""

import pytest

from tests.integration.workspace import families

LOAD = """
load("@amdgpu_targets//amdgpu:defs.bzl", "amdgpu_load_test")
load("@amdgpu_targets//amdgpu:hip.bzl", "hip_binary", "hip_library", "hipify")
"""
GPUS = families("gfx1100,gfx1101")
# Each way to name a header, from a converted file to a plain one and back.
FILES = {
    "lib/BUILD.bazel": LOAD
    + """
hipify(name = "headers", srcs = ["scale.cuh", "include/api/stream.h"])
hipify(name = "sources", srcs = ["scale.cu", "detail/block.cuh", "//other:far.cuh", ":made"])
genrule(name = "made", outs = ["made.cuh"], cmd = "echo 'cudaEvent_t made;' > $@")
hip_library(
    name = "lib",
    srcs = [":sources", "detail/size.h"],
    hdrs = [":headers", "factor.h"],
    includes = ["include"],
    visibility = ["//visibility:public"],
)
hip_binary(name = "app", srcs = ["main.hip"], deps = [":lib"])
amdgpu_load_test(name = "loads", library = ":app", gpus = ["gfx1101"])
""",
    "lib/scale.cuh": '#pragma once\n#include <cuda_runtime.h>\n#include "factor.h"\n'
    "cudaError_t scale(float* values);\n",
    "lib/factor.h": "constexpr int kFactor = 3;\n",
    "lib/include/api/stream.h": "using Stream = cudaStream_t;\n",
    "lib/detail/block.cuh": '#include "../scale.cuh"\n#include "size.h"\n',
    "lib/detail/size.h": "constexpr int kSize = 64;\n",
    # As Windows saves it, and with no #include of CUDA's own.
    "lib/scale.cu": """\ufeff#include "lib/detail/block.cuh"
#include <api/stream.h>
#include "other/far.cuh"
#include "made.cuh"
static_assert(__LINE__ == 5 && sizeof __FILE__ == sizeof "lib/scale.cu");
__global__ void times(float* values) { values[threadIdx.x] *= kFactor; }
cudaError_t scale(float* values) {
  times<<<1, kSize, 0, Stream()>>>(values);
  return cudaGetLastError();
}""".replace("\n", "\r\n"),
    "lib/main.hip": '#include "scale.cuh"\nint main() { return scale(nullptr) != hipSuccess; }\n',
    "other/BUILD.bazel": 'exports_files(["far.cuh"])',
    "other/far.cuh": "using Far = cudaError_t;\n",
}


def write(ws, files):
    for name, text in files.items():
        ws.write(name, text)


def test_the_sources_are_converted_once_and_their_includes_resolve(ws):
    write(ws, FILES)
    converted = [s for s in ws.spawns("//lib:app", GPUS) if s["mnemonic"] == "Hipify"]
    assert len(converted) == 6
    assert "1 kernel of app" in ws.bazel("test", "//lib:loads", GPUS, "--test_output=all")


def test_a_target_finds_its_converted_files_without_a_sandbox(ws):
    build = """
hipify(name = "converted", srcs = ["k.cu", "k.cuh"])
hip_library(name = "k", srcs = [":converted"])
"""
    source = '#include "k.cuh"\n#include "plain/k.cuh"\n'
    write(ws, {"plain/BUILD.bazel": LOAD + build, "plain/k.cu": source})
    ws.write("plain/k.cuh", "#include <cuda_runtime.h>\ncudaError_t f();\n")
    ws.bazel("build", "//plain:k", families("gfx1100"), "--spawn_strategy=local")


@pytest.mark.parametrize(
    ("build", "message"),
    [
        ('hip_library(name = "k", srcs = ["a/k.cu"])', "convert it with the rule `hipify`"),
        (
            'hipify(name = "c", srcs = ["a/k.cu", "b/k.cuh"])\n'
            'hip_library(name = "k", srcs = [":c", "a/own.h", "b/own.h"])',
            '#include "own.h" could mean bad/a/own.h or bad/b/own.h',
        ),
    ],
    ids=["unconverted", "ambiguous"],
)
def test_the_message_names_the_fix(ws, build, message):
    write(ws, {"bad/BUILD.bazel": LOAD + build, "bad/a/k.cu": "#include <cuda_runtime.h>\n"})
    assert message in ws.error("//bad:k", families("gfx1100"))


def test_a_toolchain_without_hipify_perl_says_so(ws):
    ws.module('register_toolchains("//bare:own")')
    build = """
load("@amdgpu_targets//amdgpu:toolchain.bzl", "amdgpu_toolchain")
amdgpu_toolchain(name = "own", clang = "clang", lld = "lld", llvm_version = 22)
hipify(name = "c", srcs = ["k.cu"])
"""
    write(ws, {"bare/BUILD.bazel": LOAD + build, "bare/k.cu": ""})
    assert "the AMDGPU toolchain has no hipify-perl" in ws.error("//bare:c")
