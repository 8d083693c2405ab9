"""Makes HIP targets at random, from sources and options that have caught sharing out, or might."""

import random
from typing import NamedTuple

from tests.integration.cases import Select

# The GPUs of each set could share a front end, and some of them are twins.
GPU_SETS = [
    ["gfx1200", "gfx1201"],
    ["gfx1030", "gfx1031", "gfx1032"],
    ["gfx1100", "gfx1101"],
    ["gfx1150", "gfx1151", "gfx1152"],
    ["gfx1010:xnack+", "gfx1012:xnack+"],
    ["gfx900", "gfx902"],
    ["gfx90a", "gfx1200", "gfx1201"],
]
START = """#include <hip/hip_runtime.h>
#ifndef V
#define V 3
#endif
#define JOIN(a, b) a##b
"""
# In each, `$` is a number that no other part has, and GPU is the last processor of the set.
PARTS = [
    "__global__ void k$(float* v) { v[0] = v[1] * v[2] + v[3] / v[4]; }",
    "__global__ void k$(float* v) { v[threadIdx.x] = sinf(v[0]) + sqrtf(v[1]) + expf(v[2]); }",
    "__global__ void k$(double* v) { *v = pow(v[1], v[2]) + (v[3] != v[3]) + fmax(v[4], 0.0); }",
    "__global__ void k$(_Float16* v) { v[0] = v[1] * v[2] + v[3]; }",
    "__global__ void k$(int* v, float* f) { v[0] = v[1] + V < v[1]; *f = 1; v[2] = v[0]; }",
    "__global__ void k$(float* v) { atomicAdd(v, 1.0f); atomicMax((int*)v + 1, V); }",
    "__global__ void k$(int* v) { __shared__ int s[64]; s[threadIdx.x] = *v; __syncthreads();"
    " *v = __shfl_down(s[V], 1) + warpSize; }",
    '__global__ void k$(int* v) { printf("%d $\\n", *v); }',
    "__global__ void k$(int* v) { assert(*v); v[1] = __LINE__ + __COUNTER__; }",
    "struct B$ { __device__ virtual int f() = 0; };\n"
    "struct D$ : B$ { __device__ int f() { return V; } };\n"
    "__global__ void k$(B$** b, int* v) { b[0] = new D$; *v = b[1]->f(); }",
    "template <class F> __global__ void k$(F f) { f(); }\n"
    "void h$(int* v) { k$<<<1, 1>>>([=] __device__() { *v = $; }); }",
    "static __device__ int s$ = V; inline __constant__ int c$[2] = {1, $}; __managed__ int m$;\n"
    "__global__ void k$(int* v) { *v = s$++ + c$[*v] + m$; }",
    "__global__ void k$(int* v) {\n#pragma unroll V\nfor (int i = 0; i < *v; i++) v[i + 1] += i; }",
    "__global__ void k$(float* v) {\n#pragma clang fp contract(off)\nv[0] = v[1] * v[2] + v[3]; }",
    "__global__ void k$(float* v) {\n#pragma clang fp reassociate(on)\n*v = v[1] + 1 + v[2] + 2; }",
    "__device__ __noinline__ int f$(int n) { return n < 2 ? 1 : n * f$(n - 1) + f$(n - 2); }\n"
    "__global__ __launch_bounds__(64) void k$(int* v) { *v = f$(*v); }",
    '__device__ inline void a$() { asm volatile("s_nop 0"); }\n'
    "__device__ inline void b$() { a$(); }\n"
    '__device__ inline void c$() { asm volatile("s_nop 0"); }\n'
    "__global__ void k$() { b$(); c$(); }",
    '__global__ void k$(int* v) { if (*v) asm volatile("s_nop 1\\ns_nop 2");'
    ' else asm volatile("s_nop 1\\ns_nop 2"); }',
    "struct alignas(256) T$ { float v[64]; };\n"
    '__global__ void k$(const T$& t, float* v) { *v = t.v[0]; asm volatile("s_nop 3"); }',
    '__global__ void k$(const char** v) { *v = "x, !srcloc !1 \\"target-cpu\\"=\\"GPU\\""; }',
    '__device__ void nap$(int) __asm("llvm.amdgcn.s.sleep");\n'
    "__global__ void k$() {\n#pragma unroll\nfor (int i = 0; i < 2; i++) nap$(i); }",
    "#ifdef __HIP_DEVICE_COMPILE__\n"
    '__global__ void k$() { asm volatile("s_nop .amdgcn.gfx_generation_stepping"); }\n#endif',
    "#ifdef __HIP_DEVICE_COMPILE__\n"
    '__global__ void k$() { asm volatile("" ::: "v9", "m0"); }\n#endif',
    'extern "C" __constant__ const int __oclc_ISA_version;\n'
    "__global__ void k$(int* v) { *v = __oclc_ISA_version; }",
    "#ifdef __GPU__\n#define N$ 1\n#else\n#define N$ 2\n#endif\n"
    "__global__ void k$(int* v) { *v = N$; }",
    "#ifdef __GPU__\n#define N$ 2\n#else\n#define N$ 4\n#endif\n__global__ void k$(int* v) {\n"
    "#pragma unroll N$\nfor (int i = 0; i < *v; i++) v[i + 1] += i; }",
    '#define N$ 1\n#pragma push_macro("N$")\n#undef N$\n#define N$ 8\n'
    '#ifdef __GPU__\n#pragma pop_macro("N$")\n#endif\n#pragma pack(push, N$)\n'
    "struct S$ { char c; double d; };\n#pragma pack(pop)\n__device__ int size$ = sizeof(S$);",
    "#ifdef __GPU__\ntemplate <class T> T unused$();\n#endif",
    "#if JOIN(__g, fxNUMBER__)\n__global__ void k$() {}\n#endif",
    "#ifdef __GPU__\n__device__ int l$ = __builtin_LINE();\n#else\n"
    "__device__ int l$ = __builtin_LINE();\n#endif",
    "#ifdef __HIP_DEVICE_COMPILE__\n__device__ char n$ = __amdgcn_processor__[5] + "
    "__amdgcn_processor__[6];\n#endif",
    '#ifdef __GPU__\n#warning "only $"\n#endif',
    "__global__ void k$(int* v) { int unused$; *v = 1 << 40; }",
    '__device__ __noinline__ __attribute__((warning("slow $"))) void w$() { asm(""); }\n'
    "__global__ void k$() { w$(); }",
    "__global__ void k$(int* v) {\n#pragma clang loop vectorize(enable)\n"
    "for (int i = 0; v[i]; i++) v[v[i]] = i; }",
]
BROKEN = [
    '#ifdef __GPU__\n#error "refused $"\n#endif',
    "void h$();\n__host__ __device__ inline void b$() { h$(); }\n__global__ void k$() { b$(); }",
    "__device__ void nowhere$();\n__global__ void k$() { nowhere$(); }",
]
OPTIONS = """-O0, -O1, -O2, -Os, -g, -gline-tables-only, -Werror, -Wextra, -w, -std=c++20, -DV=5
-ffast-math, -ffast-math -ffp-contract=fast-honor-pragmas, -ffinite-math-only, -fapprox-func
-funsafe-math-optimizations, -funsafe-math-optimizations -ffp-contract=on, -freciprocal-math
-fassociative-math -fno-signed-zeros, -ffp-contract=off, -ffp-contract=on, -ffp-contract=fast
-ffast-math -ffp-contract=off, -fgpu-flush-denormals-to-zero, -munsafe-fp-atomics, -mcumode
-fwrapv, -fno-strict-aliasing, -fno-unroll-loops, -fno-builtin, -ffunction-sections, -fno-plt
-fmerge-all-constants, -fno-delete-null-pointer-checks, -ftrivial-auto-var-init=pattern
-fno-offload-uniform-block, -Xclang -DV=7, -mprintf-kind=buffered, -fvisibility=default
-mllvm -amdgpu-early-inline-all=true, -fno-exceptions, -DV=__GPU__+2, -fmath-errno
-Xarch_GPU -DV=9, -Xarch_GPU -O1, -Xarch_GPU -ffast-math, -Xarch_host -DV=11, -Xarch_device -O2"""
OPTIONS = [option.split() for line in OPTIONS.splitlines() for option in line.split(",")]
# The `cc` toolchain has to take these too.
FLAGS = [[], ["-fwrapv"], ["-O2", "-ffp-contract=off"], ["-fno-strict-aliasing", "-DV=4"]]


class Target(NamedTuple):
    gpus: list[str]
    source: str
    copts: list[str]
    selected: Select | None
    """More `copts`."""

    def options_for(self, gpu):
        if not self.selected:
            return self.copts
        return self.copts + self.selected.branches.get(gpu.partition(":")[0], self.selected.default)


def random_target(chance):
    gpus = chance.choice(GPU_SETS)
    last = gpus[-1].partition(":")[0]

    def named(text):
        return text.replace("GPU", last).replace("NUMBER", last.removeprefix("gfx"))

    def options(count):
        return [named(word) for option in chance.sample(OPTIONS, count) for word in option]

    parts = chance.sample(PARTS, chance.randint(1, 5))
    parts += chance.sample(BROKEN, chance.random() < 0.08)
    source = "".join(named(part).replace("$", str(n)) + "\n" for n, part in enumerate(parts))
    selected = Select({last: options(1)}, options(1)) if chance.random() < 0.2 else None
    return Target(gpus, START + source, options(chance.randint(0, 3)), selected)


def random_round(seed, count):
    """Returns the options of `--copt`, and targets to build with them."""
    chance = random.Random(seed)
    return FLAGS[seed % len(FLAGS)], [random_target(chance) for _ in range(count)]
