"""Where a source asks for a GPU by name, folding that GPU into a generic is reported."""

import pytest

from tests.integration.cases import (
    GLOBAL,
    KERNEL,
    Results,
    Select,
    Starlark,
    fails,
    silent,
    sources,
    warns,
)

CHECKS = "--@amdgpu_targets//:checks="
GFX11 = {"families": ["gfx1100,gfx1102"]}
EXACT = 'exact = ["gfx1100"]'


def by_name(own, other="", name="k.c", test="defined(__gfx1100__)"):
    return {name: f"#if {test}\n{own}\n#else\n{other}\n#endif\n"}


def store(value):
    return f"{KERNEL} k(int* p) {{ *p = {value}; }}"


def opencl(body):
    return f"kernel void k(global int* p) {{ int i = get_global_id(0); {body} }}"


def by_fp8(own, other=""):
    return by_name(own, other, test="__has_builtin(__builtin_amdgcn_cvt_f32_fp8)")


def hidden(targets, condition='":is"'):
    defines = Starlark(f'select({{{condition}: ["V=1"], "//conditions:default": ["V=2"]}})')
    return {"more": targets, "local_defines": defines}


def below(defines):
    targets = f'cc_library(name = "in", defines = {defines})\n'
    return {"more": targets + 'cc_library(name = "above", deps = [":in"])', "deps": [":above"]}


ONE_GPU = Select({"gfx1100": ["V=1"]}, ["V=2"])
MAKE = Select({"gfx1100": "echo 'int v = 1;' > $@"}, "echo 'int v = 2;' > $@")
MI300, MI300_EXACT = {"families": ["gfx942"]}, 'exact = ["gfx942"]'
WIDEN = f"{KERNEL} k(float* p) {{ *p = __builtin_amdgcn_cvt_f32_fp8(*p, 0); }}"
CONSTANT = "__attribute__((address_space(4)))"
BY_GPU = {"local_defines": ONE_GPU}
COMPILING = "@amdgpu_targets//amdgpu/compiling"
ALIAS = f'alias(name = "is", actual = "{COMPILING}:gfx1100")'
UNLESS_GFX1100 = Select({"gfx1100": f"{COMPILING}:gfx90a"}, f"{COMPILING}:device")
NEGATION = f'alias(name = "is", actual = {UNLESS_GFX1100})'
NO_DEFAULT = f"""alias(name = "is",
    actual = select({{"{COMPILING}:gfx11-generic": "{COMPILING}:device"}}))"""
GROUP = f"""load("@bazel_skylib//lib:selects.bzl", "selects")
selects.config_setting_group(name = "is",
    match_any = ["{COMPILING}:gfx1100", "{COMPILING}:gfx1101"])
"""
ODD = r"""T='"\\": select({ ]})'"""
DIFFERS = by_name(store(1), store(2))
EMPTIED = by_name(store(1), f"{KERNEL} k(int* p) {{}}")
CASES = {
    "launch_bounds": fails(
        ("on gfx942 it has other arguments, launch bounds", 'exact = ["gfx942"]', "hip_library"),
        sources("arch_macro.hip"),
        families=["gfx942,gfx950"],
    ),
    "atomics": fails(
        ("max64, smid", "unsafeAtomicMax", 'exact = ["gfx942"]'),
        sources("atomics.hip"),
        families=["gfx942"],
    ),
    "fp8": fails(
        ("the kernel to8", 'exact = ["gfx1200", "gfx1201"]'),
        sources("to8.hip"),
        families=["gfx120X-all"],
        requires=["fp8-conversion-insts"],
    ),
    "gated": fails(("leaves the kernel gated empty", EXACT), sources("gated.hip"), **GFX11),
    "feature_test": silent(sources("feature_test.hip"), families=["gfx942"]),
    "c": fails(("on gfx1100 it has other code in the kernel k", EXACT), DIFFERS, **GFX11),
    "c_named": warns(EXACT, DIFFERS, families=["gfx11-generic"]),
    "c_exact": silent(DIFFERS, exact=["gfx1100"], **GFX11),
    "c_for_others": silent(DIFFERS, families=["gfx1102"]),
    "emptied": fails("leaves the kernel k empty", EMPTIED, **GFX11),
    "emptied_exact": silent(EMPTIED, exact=["gfx110X-dgpu"], **GFX11),
    "lost": fails(("loses the kernel k", EXACT), by_name(store(1)), **GFX11),
    "opencl": fails(
        "leaves the kernel k empty", by_name(opencl("p[i] = 1;"), opencl(""), "k.cl"), **GFX11
    ),
    "assembly": fails(EXACT, by_name("s_nop 1", "s_nop 2", "k.S"), **GFX11),
    "in_a_dep": fails(
        ("f.cc asks", "n::f (_ZN1n1fEv)", EXACT),
        by_name("#define V 1", "#define V 2", "f.h")
        | {"f.cc": '#include "f.h"\nnamespace n { int f() { return V; } }', "k.c": store(1)},
        dep={"srcs": ["f.cc", "f.h"]},
        **GFX11,
    ),
    "variable": fails("in v.", by_name("int v = 1;", "int v = 2;"), **GFX11),
    "processor_string": fails(
        'exact = ["gfx1100", "gfx1102"]', {"k.c": store("__amdgcn_processor__[5]")}, **GFX11
    ),
    "by_a_define": fails(
        EXACT, by_name(store(1), store(2), test="GPU"), defines=["GPU=__gfx1100__"], **GFX11
    ),
    "pasted": fails(
        EXACT,
        {
            "k.c": "#define IS(n) __gfx##n##__\n"
            + by_name(store(1), store(2), test="IS(1100)")["k.c"]
        },
        **GFX11,
    ),
    "pasted_end": fails(
        EXACT,
        {
            "k.c": "#define IS(n) __gfx110##n##__\n"
            + by_name(store(1), store(2), test="IS(0)")["k.c"]
        },
        **GFX11,
    ),
    "with_a_setting": fails(
        'exact = ["gfx900"]',
        by_name(store(1), store(2), test="__gfx900__"),
        families=["gfx900:xnack+"],
    ),
    "names_the_generic_too": silent(
        by_name(store(1), store(2), test="__gfx1100__ || __gfx1102__ || __gfx11_generic__"), **GFX11
    ),
    "never_called": silent(
        by_name("static inline int f(void) { return 1; }\n" + store(1), store(1)), **GFX11
    ),
    "same_result": silent(by_name(store("*p + *p"), store("*p * 2")), **GFX11),
    "feature_costs_a_kernel": fails(("loses the kernel k", MI300_EXACT), by_fp8(WIDEN), **MI300),
    "feature_empties_a_kernel": fails(
        "leaves the kernel k empty", by_fp8(WIDEN, f"{KERNEL} k(float* p) {{}}"), **MI300
    ),
    "feature_changes_arguments": fails(
        "has other arguments", by_fp8(WIDEN, f"{KERNEL} k(float* p, int n) {{ *p = n; }}"), **MI300
    ),
    "feature_picks_a_fall_back": silent(
        by_fp8(WIDEN, f"{KERNEL} k(float* p) {{ *p = 2; }}"), **MI300
    ),
    "setting_macro": fails(
        'exact = ["gfx900"]',
        by_name(store(1), store(2), test="__amdgcn_feature_xnack__"),
        families=["gfx900:xnack+"],
    ),
    "pasted_from_other_parts": fails(
        EXACT,
        {
            "k.c": "#define J(a, b) a##b\n"
            + by_name(store(1), store(2), test="J(__g, fx1100__)")["k.c"]
        },
        **GFX11,
    ),
    "by_an_option_for_one_gpu": fails(
        EXACT,
        by_name(
            f"{GLOBAL} k(int* p) {{ *p = 1; }}", f"{GLOBAL} k(int* p) {{ *p = 2; }}", "k.hip", "X"
        ),
        copts=["-Xarch_gfx1100", "-DX"],
        **GFX11,
    ),
    "by_a_file_of_options": fails(
        EXACT,
        by_name(store(1), store(2), test="X") | {"options": "-DX=__gfx1100__"},
        hdrs=["options"],
        copts=["@$(location options)"],
        **GFX11,
    ),
    "by_the_isa_version": fails(
        "reads the generic's ISA version",
        {"k.c": f"extern const {CONSTANT} int __oclc_ISA_version;\n{store('__oclc_ISA_version')}"},
        **GFX11,
    ),
    "by_the_assembler": fails(
        "reads the generic's ISA version",
        {"k.c": store(1), "f.s": "s_nop .amdgcn.gfx_generation_stepping"},
        **GFX11,
    ),
    "by_select": fails(
        ("a select() of", "has a branch for gfx1100", EXACT), {"k.c": store("V")}, **GFX11, **BY_GPU
    ),
    "by_select_in_a_dep": fails(
        (":dep has a branch for gfx1100", EXACT),
        {"k.c": store(1), "f.c": "int v = V;"},
        dep={"srcs": ["f.c"]} | BY_GPU,
        **GFX11,
    ),
    "by_select_on_an_alias": fails(EXACT, {"k.c": store("V")}, **GFX11, **hidden(ALIAS)),
    "by_select_on_a_group": fails(EXACT, {"k.c": store("V")}, **GFX11, **hidden(GROUP)),
    "by_select_on_a_negation": fails(EXACT, {"k.c": store("V")}, **GFX11, **hidden(NEGATION)),
    "by_select_on_an_alias_without_a_default": silent(
        {"k.c": store("V")}, **GFX11, **hidden(NO_DEFAULT)
    ),
    "by_select_on_a_label": fails(
        EXACT, {"k.c": store("V")}, **GFX11, **hidden(ALIAS, 'package_relative_label(":is")')
    ),
    "by_select_on_a_group_of_others": silent(
        {"k.c": store("V")}, families=["gfx1102"], **hidden(GROUP)
    ),
    "by_select_with_odd_text": fails(
        EXACT,
        {"k.c": store(1)},
        local_defines=Select({"gfx1100": [ODD, "V=1"]}, [ODD, "V=2"]),
        **GFX11,
    ),
    "by_select_as_the_default": silent(
        {"k.c": store(1)}, local_defines=Select({"gfx1100": [ODD]}, [ODD]), **GFX11
    ),
    "by_select_of_the_generic": silent(
        {"k.c": store("V")}, local_defines=Select({"gfx11-generic": ["V=1"]}, ["V=2"]), **GFX11
    ),
    "by_select_of_a_feature": silent(
        {"k.c": store("V")}, local_defines=Select({"has_fp8-insts": ["V=1"]}, ["V=2"]), **MI300
    ),
    "by_select_in_a_cc_library": fails(
        (":in would differ under the name of gfx1100 or gfx1102", EXACT[:-1]),
        {"k.c": store("V")},
        **GFX11,
        **below(ONE_GPU),
    ),
    "by_select_in_a_cc_library_of_a_dep": fails(
        ":in would differ",
        {"k.c": store("V")},
        dep={"deps": [":above"]},
        **GFX11,
        **below(ONE_GPU),
    ),
    "by_select_in_a_cc_library_exact": silent(
        {"k.c": store("V")}, exact=["gfx1100"], **GFX11, **below(ONE_GPU)
    ),
    "by_select_in_a_cc_library_for_others": silent(
        {"k.c": store("V")}, families=["gfx1102"], **below(ONE_GPU)
    ),
    "by_select_in_a_cc_library_named": silent(
        {"k.c": store("V")}, families=["gfx11-generic"], **below(ONE_GPU)
    ),
    "by_select_in_a_cc_library_with_the_generic": silent(
        {"k.c": store("V")},
        **GFX11,
        **below(Select({"gfx1100": ["V=1"], "gfx11-generic": ["V=1"]}, ["V=2"])),
    ),
    "by_select_in_a_cc_library_with_two_branches": fails(
        ("ambiguous match", "compiling:gfx1102"),
        {"k.c": store("V")},
        **GFX11,
        **below(Select({"gfx1100": ["V=1"], "gfx1102": ["V=3"]}, ["V=2"])),
    ),
    "by_select_in_a_generator": fails(
        ":make would differ",
        {},
        srcs=["made.c"],
        more=f'genrule(name = "make", outs = ["made.c"], cmd = {MAKE})',
        **GFX11,
    ),
    "other_rules_without_a_select": silent(
        {"k.c": store(1), "h.h": "", "h.hip": ""},
        srcs=["k.c", ":files"],
        deps=[":hip"],
        more=f"""load("@amdgpu_targets//amdgpu:hip.bzl", "hip_library")
hip_library(name = "hip", srcs = ["h.hip"], hdrs = ["h.h"])
genrule(name = "make", outs = ["v.h"], cmd = "echo '#define V $(AMDGPU_WAVE_SIZE)' > $@",
    toolchains = ["{COMPILING}:target"])
filegroup(name = "files", srcs = ["v.h"])""",
        **GFX11,
    ),
    "by_select_in_an_alias": fails(
        ":a.c would differ",
        {"a.c": store(1), "b.c": store(2)},
        srcs=[":chosen"],
        more=f'alias(name = "chosen", actual = {Select({"gfx1100": "a.c"}, "b.c")})',
        **GFX11,
    ),
    "by_select_of_sources_for_two_gpus": fails(
        ("has a branch for gfx1100, gfx1102, and", EXACT[:-1]),
        {"a.c": store(1), "b.c": store(2), "c.c": store(3)},
        srcs=Select({"gfx1100": ["a.c"], "gfx1102": ["b.c"]}, ["c.c"]),
        **GFX11,
    ),
    "by_select_of_sources_in_a_dep": fails(
        (":dep has a branch for gfx1100, gfx1102, and", EXACT[:-1]),
        {"a.c": store(1), "b.c": store(2), "c.c": store(3)},
        srcs=[],
        deps=[":dep"],
        more='amdgpu_library(name = "dep", srcs = '
        f"{Select({'gfx1100': ['a.c'], 'gfx1102': ['b.c']}, ['c.c'])})",
        **GFX11,
    ),
    "by_select_exact": silent({"k.c": store("V")}, exact=["gfx1100"], **GFX11, **BY_GPU),
    "by_select_for_others": silent({"k.c": store("V")}, families=["gfx1102"], **BY_GPU),
    "by_select_with_the_generic": silent(
        {"k.c": store("V")},
        local_defines=Select({"gfx1100": ["V=1"], "gfx11-generic": ["V=1"]}, ["V=2"]),
        **GFX11,
    ),
    "same_string_prefix": silent({"k.c": store("__amdgcn_processor__[3]")}, **GFX11),
}


@pytest.fixture(scope="module")
def results(server, llvm):
    rocprim = fails(
        ("transform_kernel", 'exact = ["gfx1201"]'),
        sources("rocprim_transform.hip"),
        families=["gfx1201"],
        deps=["//rocprim"],
    )
    ws = server.reset()
    ws.module('bazel_dep(name = "bazel_skylib")')
    ws.write(
        "rocprim/BUILD.bazel",
        'load("@rules_cc//cc:cc_library.bzl", "cc_library")\n'
        'cc_library(name = "rocprim", hdrs = glob(["rocprim/**"]), includes = ["."], '
        'visibility = ["//visibility:public"])',
    )
    (ws.path / "rocprim/rocprim").symlink_to(llvm / "include/rocprim")
    return Results(ws, CASES | {"rocprim": rocprim})


@pytest.mark.parametrize("name", [*CASES, "rocprim"])
def test_case(results, name):
    results.check(name)
