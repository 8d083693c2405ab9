"""Another module converts its CUDA sources."""

import re
import shutil

import pytest

from tests.integration.workspace import families, installed

LOAD = """
load("@amdgpu_targets//amdgpu:defs.bzl", "amdgpu_device_library", "amdgpu_load_test")
load("@amdgpu_targets//amdgpu:hip.bzl", "hip_binary", "hip_library", "hipify")
"""
GPUS = families("gfx1100,gfx1101")
# Each way to name a header, from a converted file to a plain one and back.
FILES = {
    "lib/BUILD.bazel": LOAD
    + """
hipify(name = "headers", srcs = ["scale.cuh", "include/api/stream.h"])
hipify(name = "sources", srcs = ["scale.cu", "detail/block.cuh", "//other:far.cuh", ":made"])
genrule(
    name = "made",
    outs = ["made.cuh", "include/api/made.h"],
    cmd = "for f in $(OUTS); do echo 'extern cudaEvent_t made;' > $$f; done",
)
hip_library(
    name = "lib",
    srcs = [":sources", "detail/size.h"],
    hdrs = [":headers", "factor.h"],
    includes = ["include"],
    deps = ["//other:plain"],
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
#include <api/made.h>
#include "../other/plain.h"
static_assert(__LINE__ == 7 && sizeof __FILE__ == sizeof "lib/scale.cu");
__global__ void times(float* values) { values[threadIdx.x] *= kFactor; }
cudaError_t scale(float* values) {
  times<<<1, kSize, 0, Stream()>>>(values);
  return cudaGetLastError();
}""".replace("\n", "\r\n"),
    "lib/main.hip": '#include "scale.cuh"\nint main() { return scale(nullptr) != hipSuccess; }\n',
    "other/BUILD.bazel": """
load("@rules_cc//cc:cc_library.bzl", "cc_library")
exports_files(["far.cuh"])
cc_library(name = "plain", hdrs = ["plain.h"], visibility = ["//visibility:public"])
""",
    "other/plain.h": "",
    "other/far.cuh": "using Far = cudaError_t;\n",
}


def write(ws, files):
    for name, text in files.items():
        ws.write(name, text)


def test_the_sources_are_converted_once_and_their_includes_resolve(ws):
    write(ws, FILES)
    converted = [s for s in ws.spawns("//lib:app", GPUS) if s["mnemonic"] == "Hipify"]
    assert len(converted) == 7
    ws.bazel("build", "//lib:lib.manifest", GPUS)
    (work,) = ws.json("lib/lib.manifest.json")["work"].values()
    assert work["front_ends"] == [["gfx1100", "gfx1101"]]
    assert "1 kernel of app" in ws.bazel("test", "//lib:loads", GPUS, "--test_output=all")


def test_attributes_and_headers_from_other_targets(ws):
    build = """
hipify(name = "api_hip", srcs = ["include/api.cuh"], cuda_arch = 700)
hip_library(name = "api", hdrs = [":api_hip"], strip_include_prefix = "include")
hipify(
    name = "own",
    srcs = ["own.cu", "util/cuda.h", "helper_cuda.h", "math_constants.h", "left.h"],
    cuda_arch = 800,
    cuda_version = "12.6",
    names = {"myWait": "hipDeviceSynchronize", "cudaFree": "cudaFree", "nvtx.h": "hip/hip_ext.h"},
    verbatim = ["left.h"],
)
hip_library(name = "k", srcs = [":own"], deps = [":api"], copts = ["-Wall", "-Werror"])

hipify(name = "kernel", srcs = ["kernel.cu"])
hipify(name = "same", srcs = ["kernel.cu"])
amdgpu_device_library(name = "device", srcs = [":kernel", "size.h"])
"""
    source = """\
#include <api.cuh>
#include <nvtx.h>
#include "helper_cuda.h"
#include "left.h"
#include "math_constants.h"
#include "util/cuda.h"
static_assert(kHelper + kConstants + kUtil == 7 && CUDART_VERSION == 12060 && hipMemcpyDefault);
#ifdef __CUDA_ARCH__
static_assert(__CUDA_ARCH__ == 800 && kApi == 700);
#endif
auto launcher = hipExtLaunchKernel;
void wait() { myWait(); cudaDeviceSynchronize(); cudaFree("mine"); }
"""
    files = {
        "BUILD.bazel": LOAD + build,
        "own.cu": source,
        "include/api.cuh": "#ifdef __CUDA_ARCH__\nconstexpr int kApi = __CUDA_ARCH__;\n#endif",
        "helper_cuda.h": "enum { kHelper = 1 };",
        "math_constants.h": "constexpr int kConstants = 2;",
        "util/cuda.h": "constexpr int kUtil = 4;",
        "left.h": "void cudaFree(const char*);\nenum { cudaMemcpyDefault };",
        "kernel.cu": '#include "size.h"\n__global__ void k(int* v) { *v = __ballot(*v > kSize); }',
        "size.h": "constexpr int kSize = 1;",
    }
    write(ws, {f"more/{name}": text for name, text in files.items()})
    ws.bazel("build", "//more:all", families("gfx942"))


def test_our_library_targets_provide_the_headers(ws, tmp_path):
    rocm = installed("rocm-toolchain")
    (tmp_path / "include").mkdir()
    (tmp_path / "lib").symlink_to(rocm / "lib")
    for folder in [rocm / "include/hip", *installed("rocm-headers").iterdir()]:
        shutil.copytree(folder, tmp_path / "include" / folder.name)
    ws.module(f'amdgpu.local(rocm_path = "{tmp_path}")')
    build = """
hipify(name = "c", srcs = ["k.cu"])
hip_library(
    name = "k",
    srcs = [":c"],
    deps = ["@amdgpu_targets//amdgpu/hip:" + name for name in ["hipblas", "hiprand", "rccl"]],
)
"""
    source = """\
#include <cublas_v2.h>
#include <curand.h>
#include <nccl.h>
ncclComm_t peers;
curandGenerator_t generator;
template <class Compute> cublasStatus_t multiply(cublasHandle_t blas, half* v, Compute compute) {
  cublasHgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, v, v, 1, v, 1, v, v, 1);
  return cublasGemmEx(blas, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, v, v, CUDA_R_16F, 1, v, CUDA_R_16F,
                      1, v, v, CUDA_R_16F, 1, compute, CUBLAS_GEMM_DEFAULT);
}
bool both() { return multiply(0, 0, CUBLAS_COMPUTE_16F) == multiply(0, 0, CUDA_R_16F); }
"""
    write(ws, {"blas/BUILD.bazel": LOAD + build, "blas/k.cu": source})
    ws.bazel("build", "//blas:k", families("gfx1100"))


def test_bad_attributes_name_the_fix(ws):
    bad = {
        "cuda_arch = 80": "Write 800 for sm_80",
        'cuda_version = "12060"': 'Write one such as "12.6"',
        'names = {"<a.h>": "b.h"}': "without quotes or brackets",
        "cuda_arch = 0": "bad/k.cu:2: error: CUDA_VERSION has no value in HIP. Set `cuda_version`",
    }
    build = [f'hipify(name = "c{n}", srcs = ["k.cu"], {text})' for n, text in enumerate(bad)]
    write(
        ws, {"bad/BUILD.bazel": LOAD + "\n".join(build), "bad/k.cu": "\n#if CUDA_VERSION\n#endif"}
    )
    printed = ws.error("//bad:all", "--keep_going")
    assert [message for message in bad.values() if message not in printed] == []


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


def test_a_header_that_is_left_out_may_not_change_its_meaning(ws):
    headers = {
        "lanes": "// To be ported to HIP.\n__device__ inline int lanes() { return warpSize; }",
        "arch": "#ifdef __CUDA_ARCH__\n#endif",
        "comment": "// warpSize",
        "member": "struct Info { int warpSize; int twice() { return 2 * warpSize; } };",
        "property": "template <class T> int lanes(T gpu) { return gpu.warpSize; }",
        "portable": "#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)\n#endif",
    }
    build = f"""
[(hipify(name = n + "_hip", srcs = [n + ".cu"]),
    hip_library(name = n, srcs = [n + "_hip", n + ".h"]))
    for n in {list(headers)}]
"""
    ws.write("out/BUILD.bazel", LOAD + build)
    for name, text in headers.items():
        write(ws, {f"out/{name}.h": text, f"out/{name}.cu": f'#include "{name}.h"'})
    printed = ws.error("//out:all", "--keep_going", families("gfx942"))
    assert sorted(re.findall(r"error: \S+ (.*), which has CUDA's value only", printed)) == [
        "out/arch.h:1 names __CUDA_ARCH__",
        "out/lanes.h:2 names warpSize",
    ]


def test_a_toolchain_without_hipify_perl_says_so(ws):
    ws.module('register_toolchains("//bare:own")')
    build = """
load("@amdgpu_targets//amdgpu:toolchain.bzl", "amdgpu_toolchain")
amdgpu_toolchain(name = "own", clang = "clang", lld = "lld", llvm_version = 22)
hipify(name = "c", srcs = ["k.cu"])
"""
    write(ws, {"bare/BUILD.bazel": LOAD + build, "bare/k.cu": ""})
    assert "the AMDGPU toolchain has no hipify-perl" in ws.error("//bare:c")
