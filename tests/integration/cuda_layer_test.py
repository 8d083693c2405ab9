"""The converter and its layer, with plain clang: warps, libraries, and what is refused."""

import re
import subprocess
from pathlib import Path

import pytest

from tests.integration.cuda import compilers
from tests.integration.cuda.compilers import LAYER, ROCMS
from tests.integration.workspace import installed

ROCM = ROCMS[0]
LIBRARIES = ["-idirafter", installed("rocm-headers")]


@pytest.fixture
def convert(tmp_path):
    def write_and_convert(text, name="k.cu", **settings):
        source = tmp_path / "sources" / name
        source.parent.mkdir(exist_ok=True)
        source.write_bytes(text.encode("utf-8", "surrogateescape"))
        return compilers.hipify(source, **settings)

    return write_and_convert


def errors(converted, gpu, *options):
    command = [*compilers.clang(ROCM, gpu), *options, "-c", converted, "-o", "/dev/null"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    return done.stderr


def test_each_half_of_a_simulated_wave_is_a_warp(tmp_path):
    command = [installed("clang-22"), "--driver-mode=g++", "--no-default-config", "-std=c++17"]
    command += ["--gcc-toolchain=/usr", "--sysroot=/", "-w", "-O1", "-pthread", "-iquote", LAYER]
    compilers.run(*command, Path(__file__).with_name("cuda") / "wave.cc", "-o", tmp_path / "wave")
    done = subprocess.run([tmp_path / "wave"], capture_output=True, text=True, timeout=300)
    assert done.stdout == "64 lanes agree\n"


def test_the_layer_names_no_gpu():
    """GPUs could then not share a compile."""
    assert [path.name for path in LAYER.glob("*.h") if "gfx" in path.read_text()] == []


@pytest.mark.parametrize(
    ("test", "attribute"),
    [
        ("#if __CUDA_ARCH__ >= 700", "cuda_arch"),
        ("#ifdef __CUDA_ARCH__", "cuda_arch"),
        ("#define NEW (__CUDA_ARCH__ > 1)", "cuda_arch"),
        ("#if CUDART_VERSION >= 11000", "cuda_version"),
        ("#if CUDA_VERSION < 9000", "cuda_version"),
        ("#if __CUDACC_VER_MAJOR__ > 11", "cuda_version"),
        ("#ifdef __NVCC__", "cuda_version"),
        ("#if CUBLAS_VERSION > 1", "names"),
    ],
)
def test_a_test_of_cuda_needs_its_attribute(convert, capsys, test, attribute):
    text = f'// __CUDA_ARCH__\r\nauto s = "CUDA_VERSION";\r\n{test}\r\n'
    assert convert(text) is None
    (message,) = capsys.readouterr().err.splitlines()
    assert "k.cu:3: error:" in message
    assert f"`{attribute}" in message
    assert test in convert(text, arch=0, version=[0, 0, 0]).read_text()


def test_text_that_is_not_code_keeps_its_bytes(convert):
    text = "// cudaFree \udce9 \\\ncudaFree\n#error don't cudaFree\n/* \" */ char c = '\"'; // \"\n"
    text += "#define CHECK(error) puts(#error); "
    found = convert(text + "cudaFree", "k.h").read_bytes().decode("utf-8", "surrogateescape")
    assert text + "hipFree" in found


def test_what_has_no_counterpart_fails_at_its_line(convert):
    text = """\
#include <cuda_fp16.h>
#include <mma.h>
#include <cublas_v2.h>
__global__ void k(int* v) { *v = __shfl_xor_sync(~0u, *v, 1, 64); }
"""
    found = errors(convert(text), "gfx942")
    assert 'k.cu:2:2: error: "mma.h was not found, and hipify knows no HIP header' in found
    assert 'k.cu:3:2: error: "cublas_v2.h becomes hipblas/hipblas.h. Add @amdgpu_targets' in found
    assert re.search(r"k.cu:4:\d+: error: a converted source has warps of 32 lanes", found)


def test_inline_ptx_fails_at_its_line(convert):
    text = """\
#define LANE(x) asm volatile ("{\\n\\t.reg .u32 t;" \\
  "mov.u32 %0, %%laneid; }" : "=r"(x))
__global__ void k(long* v) {
  if (*v) asm("ld.global.u64 %0, [%1];" : "=l"(*v) : "l"(v)); else LANE(v[1]);
}
"""
    found = errors(convert(text), "gfx1100")
    assert "k.cu:1: inline PTX cannot run on an AMD GPU" in found
    assert "k.cu:4: inline PTX cannot run on an AMD GPU" in found


def test_hipcubs_default_width_is_refused_only_for_waves_of_64(convert):
    text = """\
#include <cub/block/block_reduce.cuh>
#include <cub/warp/warp_reduce.cuh>
template <class Reduce> __global__ void k(int* v) {
  __shared__ typename Reduce::TempStorage storage;
  *v = Reduce(storage).Sum(*v);
}
template __global__ void k<cub::BlockReduce<int, 128>>(int*);
template __global__ void k<cub::WarpReduce<int, 32>>(int*);
template __global__ void k<cub::WarpReduce<float>>(int*);
__global__ void lane(unsigned* v) { *v = cub::LaneId(); }
__global__ void load(int* v, int (&items)[2]) { cub::LoadDirectWarpStriped(0, v, items); }
"""
    converted = convert(text)
    assert compilers.device_ir(converted, ROCM, "gfx1100", *LIBRARIES).count("amdgpu_kernel") == 5
    found = errors(converted, "gfx942", *LIBRARIES)
    assert "hipCUB's default warp has 64 lanes" in found
    assert [line for line in range(7, 12) if f"k.cu:{line}:" in found] == [9, 10, 11]


@pytest.mark.parametrize("compiler", [["gcc", "-xc"], ["g++", "-xc++", "-std=c++11"]])
def test_the_hosts_compiler_reads_a_converted_header(convert, compiler):
    text = """\
#include <cuda_runtime_api.h>
#ifdef __CUDACC__
__device__ int lanes() { return warpSize; }
#endif
int lanes_of(void) {
  cudaDeviceProp properties;
  float4 first = {1};
  return cudaGetDeviceProperties(&properties, 0) ? first.y : properties.warpSize;
}
"""
    hip = ["-D__HIP_PLATFORM_AMD__", "-isystem", installed(ROCM) / "include"]
    assembly = compilers.run(*compiler, *hip, "-Wall", "-Werror", "-S", convert(text, "k.h"), "-o-")
    assert "hipGetDeviceProperties" in assembly


def test_host_code_is_told_of_warps_of_32(convert):
    text = """\
#include <stdio.h>
// In place of the runtime, for a GPU with waves of 64.
extern "C" hipError_t hipGetDeviceProperties(hipDeviceProp_t* p, int) { p->warpSize = 64; return hipSuccess; }
extern "C" hipError_t hipDeviceGetAttribute(int* n, hipDeviceAttribute_t, int) { *n = 64; return hipSuccess; }
int main() {
  cudaDeviceProp properties;
  int lanes, other;
  cudaGetDeviceProperties(&properties, 0);
  cudaDeviceGetAttribute(&lanes, cudaDevAttrWarpSize, 0);
  cudaDeviceGetAttribute(&other, cudaDevAttrMemoryPoolSupportedHandleTypes, 0);
  printf("%d %d %d", properties.warpSize, lanes, other);
}
"""  # noqa: E501
    assert compilers.run(compilers.host_program(convert(text), ROCM)) == "32 32 64"


def test_a_source_that_knows_hip_takes_its_own_branch(convert):
    text = """\
#if defined(__CUDA_ARCH__) || defined(__NVCC__) || CUDART_VERSION
#error this is not CUDA
#endif
#include <hip/hip_cooperative_groups.h>
__global__ void k(int* v) { *v = cooperative_groups::this_thread().size() + 40; }
"""
    converted = convert(text, arch=0, version=[0, 0, 0])
    assert "store i32 41," in compilers.device_ir(converted, ROCM, "gfx942")


def test_hip_code_keeps_its_waves_beside_a_converted_header(convert):
    convert("#include <cuda_fp16.h>\nhalf zero();\n", "first.h")
    text = "inline __device__ auto ours() { return __ballot(1); }\ninline void f() { cudaFree(0); }"
    source = convert(text, "k.cuh").with_name("plain.hip")
    source.write_text("""\
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#define T 1
#define N 2
#include "first.h"
#include "k.cuh"
__global__ void k(int* v) { *v = sizeof ours() * 1000 + sizeof __ballot(1) * 100 + warpSize; }
""")
    assert "store i32 4864," in compilers.device_ir(source, ROCM, "gfx942", "-Werror")
