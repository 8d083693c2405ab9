"""Each check fails a wrong code object and names the cause, and is silent on a right one."""

import subprocess

import pytest

from tests.integration.cases import GLOBAL, KERNEL, PLAIN, Results, fails, silent, sources, warns
from tests.support import tool

OURS = "--@amdgpu_targets//:"
HIDE = {"hide.map": "{ local: *; };"}
BY_SCRIPT = {"additional_linker_inputs": ["hide.map"]}
VERSIONED = BY_SCRIPT | {"linkopts": ["--version-script=$(location hide.map)"]}
CALLER = {"k.c": f"void hungry(void); {KERNEL} k(int* p) {{ hungry(); *p = 1; }}"}
HUNGRY_C = {
    "hungry.c": '__attribute__((noinline)) void hungry(void) { __asm__ volatile("" ::: "v200"); }'
}
HUNGRY_HIP = {
    "k.hip": f"__attribute__((device)) void hungry(); {GLOBAL} k() {{ hungry(); }}",
    "hungry.hip": "__attribute__((device)) " + HUNGRY_C["hungry.c"],
}
TOO_FEW = ("the kernel k declares", "VGPRs, and calls hungry, which needs 201")
SPLIT = ("the kernel k calls hungry", "too few registers", "ThinLTO")
RETURN = "s_setpc_b64 s[30:31]"


def function(name, *lines, scope=".globl"):
    start = [".text", f"{scope} {name}", f".type {name},@function", f"{name}:"]
    return "\n".join([*start, *lines, RETURN, ""])


HUNGRY_S = {"hungry.s": function("hungry", "v_mov_b32 v200, 0")}
MODEST = function("modest", "v_mov_b32 v1, 0 ; not v200 or a200")


def clang(version, source, *options):
    command = [tool(f"clang-{version}"), "--target=amdgcn-amd-amdhsa", "-nogpulib", "-O2", "-w"]
    return subprocess.check_output([*command, *options, "-o", "-", "-"], input=source.encode())


def linked_with(files, *linkopts):
    return {"additional_linker_inputs": list(files), "linkopts": list(linkopts)}


TARGET = {
    "wave_by_xclang": fails(
        "k is for wave64",
        PLAIN,
        families=["gfx1100"],
        copts=["-Xclang=-target-feature", "-Xclang=+wavefrontsize64"],
    ),
    "wave_by_file": fails(
        "is for wave64",
        PLAIN | {"o.rsp": "-mwavefrontsize64"},
        families=["gfx1100"],
        hdrs=["o.rsp"],
        copts=["@$(location o.rsp)"],
    ),
    "wave_in_a_dep_without_kernels": fails(
        "hungry is for wave64",
        CALLER | HUNGRY_C | {"o.cfg": "-mwavefrontsize64"},
        families=["gfx1100"],
        dep={"srcs": ["hungry.c"], "hdrs": ["o.cfg"], "copts": ["--config=$(location o.cfg)"]},
    ),
    "wave_of_hip": fails(
        "wave",
        {"k.hip": f"{GLOBAL} k() {{}}"},
        families=["gfx1100"],
        copts=["-Xarch_device", "-mwavefrontsize64"],
    ),
    "processor_by_file": fails(
        "is for gfx908",
        PLAIN | {"o.rsp": "-mcpu=gfx908"},
        hdrs=["o.rsp"],
        copts=["@$(location o.rsp)"],
    ),
    "processor_in_the_link": fails(
        "the code object is for gfx1030",
        PLAIN,
        families=["gfx1010"],
        linkopts=["-plugin-opt mcpu=gfx1030"],
    ),
    "xnack_in_the_link": fails(
        "is for xnack+",
        {"k.ll": "define amdgpu_kernel void @k() { ret void }"},
        linkopts=["-Xlinker", "--plugin-opt=-mattr=+xnack"],
    ),
    "sramecc_by_xclang": fails(
        "k is for sramecc+", PLAIN, copts=["-Xclang -target-feature -Xclang +sramecc"]
    ),
    "version_by_xclang": fails(
        "has code object version 5, where the plan has 6",
        PLAIN,
        copts=["-Xclang=-mcode-object-version=5"],
    ),
    "newest_gpus": silent(
        PLAIN | {"k.cl": "kernel void c(global float* p) { *p = sin(*p); }"},
        families=["gfx1250,gfx950:xnack+"],
    ),
}

TEMPLATE = (
    "namespace n { enum E { A }; template <E> %s k(int* p) { *p = 1; } template %s k<A>(int*); }"
)
ANONYMOUS = f"namespace {{ {GLOBAL} k(int* p) {{ *p = %d; }} }}"
KERNELS = {
    "hidden_ir": fails("ir_hidden is missing: it has hidden", sources("hidden.ll")),
    "script_by_t": fails(
        "the kernel k is missing",
        PLAIN | {"s.ld": "VERSION { { local: *; }; }"},
        **linked_with(["s.ld"], "-T $(location s.ld)"),
    ),
    "script_by_file": fails(
        "the kernel k is missing",
        PLAIN | HIDE,
        more='genrule(name = "rsp", srcs = ["hide.map"], outs = ["l.rsp"], '
        'cmd = "echo --version-script=$< > $@")',
        **linked_with(["hide.map", "l.rsp"], "@$(location l.rsp)"),
    ),
    "strip_by_file": fails(
        "has no symbol table",
        PLAIN | {"l.rsp": "--strip-all"},
        **linked_with(["l.rsp"], "@$(location l.rsp)"),
    ),
    "partitions_with_a_script": silent(
        {"k.c": "".join(f"{KERNEL} k{n}(int* p) {{ *p = {n}; }}" for n in range(4))} | HIDE,
        strip=True,
        **linked_with(HIDE, "--lto-partitions=4", "--version-script $(location hide.map)"),
    ),
    "twins": fails(
        "each have their own kernel k (_ZL1kPi)",
        sources("twin_a.hip", "twin_b.hip"),
        copts=["-fno-gpu-rdc"],
    ),
    "anonymous_twins": silent({"a.hip": ANONYMOUS % 1, "b.hip": ANONYMOUS % 2}),
    "one_template_twice": silent(dict.fromkeys(["a.hip", "b.hip"], TEMPLATE % (GLOBAL, GLOBAL))),
    "one_weak_kernel_twice": silent(
        dict.fromkeys(["a.c", "b.c"], "__attribute__((weak)) " + PLAIN["k.c"])
    ),
    "opencl_calls_a_kernel": silent(
        {"k.cl": "kernel void a(global int* p) { *p = 1; } kernel void b(global int* p) { a(p); }"}
        | HIDE,
        **VERSIONED,
    ),
    "private_kernel": silent(
        {"k.ll": "define internal amdgpu_kernel void @k() { ret void }\n@kept = global ptr @k"}
    ),
    "only_variables": silent(
        {"v.c": '__attribute__((visibility("protected"))) int v = 1;'}, strip=True
    ),
}

TABLE = "void hungry(void), modest(void); void (*table[])(void) = {modest, hungry};"
REGISTERS = {
    "unified_lto": fails(SPLIT, CALLER | HUNGRY_C, copts=["-flto -funified-lto"]),
    "thin_by_xclang": fails(SPLIT, CALLER | HUNGRY_C, copts=["-Xclang=-flto=thin"]),
    "thin_in_a_dep": fails(
        SPLIT, CALLER | HUNGRY_C, dep={"srcs": ["hungry.c"], "copts": ["-Xclang=-flto=thin"]}
    ),
    "thin_hip": fails("ThinLTO", HUNGRY_HIP, copts=["-foffload-lto=thin"]),
    "assembly": fails((*TOO_FEW, '"v200"'), CALLER | HUNGRY_S | HIDE, strip=True, **VERSIONED),
    "assembly_by_a_function": fails(
        TOO_FEW,
        HUNGRY_S
        | {
            "k.c": "void hungry(void); static __attribute__((noinline)) void f(void) { hungry(); }"
            f"{KERNEL} k(void) {{ f(); }}"
        },
        families=["gfx1100"],
    ),
    "assembly_by_a_table": fails(
        TOO_FEW,
        {
            "f.S": MODEST + "#define V v200\n" + function("hungry", "v_mov_b32 V, 0"),
            "k.c": f"{TABLE} {KERNEL} k(int i) {{ table[i](); }}",
        },
    ),
    "assembly_by_an_argument": fails(
        TOO_FEW,
        HUNGRY_S
        | {
            "k.c": f"void hungry(void); {KERNEL} give(void** p) {{ *p = hungry; }}"
            f"{KERNEL} k(void (*f)(void)) {{ f(); }}"
        },
    ),
    "assembly_by_a_jump": fails(
        "calls helper, which needs 201",
        CALLER
        | {
            "f.s": function("helper", "v_mov_b32 v200, 0", scope=".local")
            + function("hungry", "s_branch helper")
        },
    ),
    "assembly_by_a_macro": fails(
        "which needs 201",
        CALLER
        | {
            "f.s": ".macro make name\n"
            + function("\\name", "v_mov_b32 v200, 0")
            + ".endm\nmake hungry\n"
        },
    ),
    "agprs": fails(
        "AGPRs, and calls hungry, which needs 101",
        CALLER | {"f.s": function("hungry", "v_accvgpr_write_b32 a100, 0")},
    ),
    "sgprs": fails(
        "SGPRs, and calls hungry, which needs 91",
        CALLER | {"f.s": function("hungry", "s_mov_b32 s90, 0")},
    ),
    "reserved": silent(
        HUNGRY_S | {"k.c": CALLER["k.c"].replace("*p = 1", '__asm__("" ::: "v200")')}
    ),
    "hungry_but_not_called": silent(
        {
            "f.s": HUNGRY_S["hungry.s"] + MODEST,
            "k.c": f"void modest(void), hungry(void); {KERNEL} k(void) {{ modest(); }}"
            f"{KERNEL} give(void** p) {{ *p = hungry; }}",
        },
        families=["gfx90a,gfx1100"],
    ),
    "thin_but_inlined": silent(
        CALLER | {"f.c": "void hungry(void) {}"},
        copts=["-Xclang=-flto=thin"],
    ),
}

TREE = """
def _impl(ctx):
    folder = ctx.actions.declare_directory("tree")
    command = "mkdir $1/a; echo 'int v;' > $1/a/h.h"
    ctx.actions.run_shell(outputs = [folder], command = command, arguments = [folder.path])
    return [DefaultInfo(files = depset([folder]))]

tree = rule(_impl)
"""


def including(header):
    return {"k.c": f"#include {header}\n" + PLAIN["k.c"]}


HEADERS = {
    "tree_artifact": silent(
        including("<a/h.h>") | {"tree.bzl": TREE},
        more='load(":tree.bzl", "tree")\ntree(name = "folder")',
        hdrs=[":folder"],
        includes=["tree"],
    ),
    "dots": silent(
        {"src/k.c": including('"../inc/./h.h"')["k.c"], "inc/h.h": '#include "../g.h"', "g.h": ""},
        hdrs=["inc/h.h", "g.h"],
    ),
    "odd_names": silent(
        including('"a b#$é.h"') | {"my dir/a b#$é.h": ""},
        hdrs=["my dir/a b#$é.h"],
        includes=["my dir"],
    ),
    "stripped_prefix": silent(
        including("<p/h.h>") | {"inc/h.h": ""},
        more='cc_library(name = "h", hdrs = ["inc/h.h"], strip_include_prefix = "inc", '
        'include_prefix = "p")',
        deps=[":h"],
    ),
    "other_repository": silent(
        including('"examples/blit/abi.h"'), deps=["@amdgpu_targets//examples/blit:abi"]
    ),
}

OCCUPIED = {
    "k.c": "__attribute__((amdgpu_waves_per_eu(8), amdgpu_flat_work_group_size(64, 64)))"
    f"{KERNEL} k(void) {{ void hungry(void); hungry(); }}" + HUNGRY_C["hungry.c"]
}
FRAME = {"k.c": f"{KERNEL} k(int* p) {{ volatile int a[99]; a[*p] = 1; }}"}
LIMIT = "-Wframe-larger-than=16"
OTHER_LAYOUT = {"f.ll": 'target triple = "amdgcn-amd-amdhsa-opencl"\ndefine void @f() { ret void }'}
OPTIONS = {
    "two_words": fails("is 2 words", PLAIN, defines=["T=unsigned char"]),
    "late_warning": warns("failed to meet occupancy", OCCUPIED),
    "late_error": fails(("failed to meet occupancy", "-Werror"), OCCUPIED, copts=["-Werror"]),
    "late_error_of_a_group": fails(
        "stack frame size", FRAME, copts=[LIMIT, "-Werror=frame-larger-than"]
    ),
    "late_error_excused": warns(
        "stack frame size", FRAME, copts=[LIMIT, "-Werror", "-Wno-error=frame-larger-than"]
    ),
    "late_error_beside_an_excuse": fails(
        "stack frame size", FRAME, copts=[LIMIT, "-Werror", "-Wno-pass-failed"]
    ),
    "werror_of_a_dep": warns(
        "stack frame size",
        FRAME | HUNGRY_C,
        copts=[LIMIT],
        dep={"srcs": ["hungry.c"], "copts": ["-Werror"]},
    ),
    "warning_of_the_linker": warns(
        "unknown -z value", PLAIN, copts=["-Werror"], linkopts=["-z nothing"]
    ),
    "remarks": warns("VGPRs: ", PLAIN, copts=["-Rpass-analysis=kernel-resource-usage"]),
    "mllvm_of_clang": silent(
        PLAIN | HIDE,
        copts=["-mllvm -limited-coverage-experimental", "-mllvm -inline-threshold -mllvm 9"],
        **VERSIONED,
    ),
    "mllvm_mistyped": fails("Unknown command line argument", PLAIN, copts=["-mllvm -nothing"]),
    "mllvm_mistyped_in_the_link": fails(
        "Unknown command line argument", PLAIN, copts=["-Werror"], linkopts=["--mllvm=-nothing"]
    ),
    "mllvm_by_file": fails(
        ("-mllvm in", "-ffast-math in", "Move it to `copts`"),
        PLAIN | {"o.rsp": "-mllvm -amdgpu-kernarg-preload-count=16\r\n'-ffast-math'"},
        hdrs=["o.rsp"],
        copts=["@$(location o.rsp)"],
    ),
    "harmless_file": silent(
        PLAIN | {"o.rsp": "-DX -Wall"}, hdrs=["o.rsp"], copts=["@$(location o.rsp)"]
    ),
}

ADVICE = {
    "picky": fails(
        ("does not know the GPU", "gfx1100", "folded into gfx11-generic", 'exact = ["gfx1100"'),
        sources("picky.hip"),
        families=["gfx1100"],
    ),
    "big_lds": fails(
        ("local memory", "gfx942 is folded into gfx9-4-generic"),
        sources("biglds.hip"),
        families=["gfx9-4-generic"],
    ),
    "big_lds_on_its_gpu": silent(sources("biglds.hip"), families=["gfx950"]),
    "wmma": fails(
        "wmma-256b-insts", sources("tile.hip"), families=["gfx1201"], requires=["gfx11-insts"]
    ),
    "static_variable": fails(("-fgpu-rdc", "hip_library"), sources("static_var.hip")),
    "hip_in_cpp": fails("`hip_srcs`", {"k.cpp": "#include <hip/hip_runtime.h>"}),
}

CASES = TARGET | KERNELS | REGISTERS | HEADERS | OPTIONS | ADVICE


def made_elsewhere(folder):
    """The cases with a file that another compile made, or that lies outside the workspace."""
    (folder / "h.h").write_text("")
    (folder / "o.rsp").write_text("-DX")
    hungry = ["-mcpu=gfx90a", "-c", "-xc"]
    ir = ["-mcpu=gfx1100", "-S", "-emit-llvm", "-xc"]
    wave32 = (
        'define amdgpu_kernel void @k() #0 { ret void }\nattributes #0 = {"target-cpu"="gfx1100"}'
    )
    return {
        "absolute_include": fails(
            ("undeclared inclusion", f"{folder}/h.h"), including("<h.h>"), copts=[f"-I{folder}"]
        ),
        "absolute_system_include": fails(
            f"{folder}/h.h",
            {"k.hip": "#include <h.h>"},
            dep={"srcs": ["k.hip"], "copts": [f"-isystem {folder}"]},
        ),
        "absolute_in_assembly": fails(f"{folder}/h.h", {"k.S": f'#include "{folder}/h.h"'}),
        "absolute_options": fails("o.rsp is not declared", PLAIN, copts=[f"@{folder}/o.rsp"]),
        "object_file": fails(
            ("may declare too few", "f.o as source, assembly or bitcode"),
            CALLER | {"f.o": clang(22, HUNGRY_C["hungry.c"], *hungry)},
        ),
        "object_file_for_another_wave": fails(
            "has k in wave64",
            {"k.o": clang(22, PLAIN["k.c"], "-mcpu=gfx1100", "-mwavefrontsize64", "-c", "-xc")},
            families=["gfx1100"],
            policy="exact",
        ),
        # As clang 23 writes it, without the features that the processor has by default.
        "wave32_ir": fails(
            "k is for wave32",
            {"k.ll": wave32},
            families=["gfx1100"],
            policy="exact",
            wavefront_size=64,
        ),
        "ir_of_clang_19": silent(
            {"k.ll": clang(19, PLAIN["k.c"], "-fvisibility=protected", *ir)},
            families=["gfx1100"],
            policy="exact",
        ),
    }


MADE_ELSEWHERE = [
    "absolute_include",
    "absolute_system_include",
    "absolute_in_assembly",
    "absolute_options",
    "object_file",
    "object_file_for_another_wave",
    "wave32_ir",
    "ir_of_clang_19",
]


@pytest.fixture(scope="module")
def results(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    more = made_elsewhere(folder)
    assert list(more) == MADE_ELSEWHERE
    # Bazel's sandbox may have a /tmp of its own.
    return Results(server.reset(), CASES | more, f"--sandbox_add_mount_pair={folder}")


@pytest.mark.parametrize("name", [*CASES, *MADE_ELSEWHERE])
def test_case(results, name):
    results.check(name)


def test_what_stays_green_has_its_kernels(results):
    assert results.only("partitions_with_a_script").kernels == {"k0", "k1", "k2", "k3"}
    assert results.only("opencl_calls_a_kernel").kernels == {"a", "b"}
    assert len(results.only("anonymous_twins").kernels) == 2
    assert len(results.only("one_template_twice").kernels) == 1
    assert results.only("only_variables").exported == {"v"}
