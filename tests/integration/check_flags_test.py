"""The checks under build-wide flags, and with other compilers and toolchains."""

from pathlib import Path

import pytest

from tests.integration import checks_test as checks
from tests.integration import folds_test as folds
from tests.integration.cases import PLAIN, Results, fails, silent, sources, warns
from tests.integration.workspace import LOAD, families
from tests.support import code_objects, tool

OURS = "--@amdgpu_targets//:"
LANGUAGES = "@amdgpu_targets//examples/languages"
S_BARRIER_OF_GFX10 = (0xBF8A0000).to_bytes(4, "little")


def verified(ws, cases, *flags):
    results = Results(ws, cases, *flags)
    for name in cases:
        results.check(name)
    return results


def some_of(cases, *names):
    return {name: cases[name] for name in names}


def register_toolchain(ws, prefix, version, attributes):
    ws.module('register_toolchains("//llvm:labelled")')
    ws.write("llvm/tool.sh", f'#!/bin/sh\nexec "{prefix}/bin/$(basename "$0")" "$@"\n')
    ws.write("llvm/forced.h", "")
    ws.write(
        "llvm/BUILD.bazel",
        f"""
load("@amdgpu_targets//amdgpu:toolchain.bzl", "amdgpu_toolchain")
[
    genrule(name = "make_" + tool, srcs = ["tool.sh"], outs = [tool], cmd = "cp $< $@")
    for tool in ["clang-{version}", "lld"]
]
amdgpu_toolchain(name = "labelled", clang = ":clang-{version}", lld = ":lld", {attributes})
""",
    )


@pytest.fixture(scope="module")
def llvm19():
    return Path(tool("clang-19")).parents[1]


def test_strict_makes_a_warning_an_error(ws):
    cases = {
        "differs": fails((folds.EXACT, "checks=strict"), folds.DIFFERS, families=["gfx11-generic"])
    }
    verified(ws, cases | some_of(folds.CASES, "c_exact", "same_result"), OURS + "checks=strict")


def test_off_checks_nothing_and_needs_no_python(ws):
    verified(ws, {"emptied": silent(folds.EMPTIED, **folds.GFX11)}, OURS + "checks=off")
    assert "rules_python" not in ws.bazel("cquery", "deps(//:kernels)", OURS + "checks=off")


def test_one_code_object_by_name_is_checked_for_the_gpus_that_may_fold(ws):
    ws.write("p/k.c", folds.EMPTIED["k.c"])
    libraries = [
        f'name = "{name}", exact = {gpus}' for name, gpus in (("a", []), ("b", ["gfx1100"]))
    ]
    calls = [f'amdgpu_device_library({library}, srcs = ["k.c"])' for library in libraries]
    ws.write("p/BUILD.bazel", "\n".join([LOAD, *calls]))
    assert folds.EXACT in ws.error("//p:a.gfx11-generic")
    assert "warning" not in ws.bazel("build", "//p:b.gfx11-generic")


def test_no_action_waits_for_a_check(ws):
    flag = families("gfx90a,gfx1100")
    assert "Mnemonic: AmdgpuCheck" in ws.bazel("aquery", "deps(//:all + //host:all)", flag)
    waiting = ws.bazel("aquery", r"inputs('.*\.checked', deps(//:all + //host:all))", flag)
    assert "Mnemonic:" not in waiting


def test_a_debug_build(ws):
    cases = some_of(folds.CASES, "emptied", "opencl", "never_called")
    cases |= some_of(checks.CASES, "assembly", "thin_by_xclang", "opencl_calls_a_kernel")
    wave64 = {"k.cl": "kernel void k(global int* p) { *p = work_group_reduce_add(*p); }"}
    cases["wave64"] = silent(wave64, families=["gfx1100"], wavefront_size=64)
    verified(ws, cases, "-c", "dbg")


def test_build_wide_options(ws):
    cases = some_of(checks.CASES, "thin_by_xclang")
    cases = {name: case._replace(attrs={}) for name, case in cases.items()}
    cases["remarks"] = warns("VGPRs: ", PLAIN)
    options = ("-Xclang=-flto=thin", "-Rpass-analysis=kernel-resource-usage")
    verified(ws, cases, *(f"{OURS}copt={option}" for option in options))


def test_an_old_rocm_gets_version_5_in_every_language(ws):
    flag = OURS + "rocm=6.2"
    folder = ws.outputs(LANGUAGES, flag, OURS + "policy=generic")
    built = code_objects(folder, "languages")
    assert set(built) == {"gfx90a", "gfx1100", "gfx1101", "gfx1102", "gfx1103"}
    assert all(len(each.kernels) == 6 for each in built.values())
    # EI_ABIVERSION is the version less 2.
    assert {path.read_bytes()[8] for path in folder.iterdir()} == {3}
    newer = fails(
        "has code object version 6, where the plan has 5",
        PLAIN,
        copts=["-Xclang=-mcode-object-version=6"],
    )
    verified(ws, {"newer": newer}, flag)


def test_clang_19(ws, llvm19):
    cases = some_of(folds.CASES, "c", "emptied", "never_called")
    cases |= some_of(checks.CASES, "assembly", "mllvm_of_clang")
    cases |= some_of(
        checks.CASES, "assembly_by_an_argument", "late_error_of_a_group", "thin_by_xclang"
    )
    cases |= {
        "barrier": silent(sources("barrier.c", "barrier_caller.c"), families=["gfx1030"]),
        "hidden": silent(PLAIN, copts=["-fvisibility=hidden"]),
        "unknown_gpu": fails(
            'exact = ["gfx1153"]',
            folds.by_name(folds.store(1), folds.store(2), test="__gfx1153__"),
            families=["gfx1153"],
        ),
    }
    results = verified(ws, cases, f"--repo_env=AMDGPU_LLVM_PATH={llvm19}")
    assert results.only("hidden").kernels == {"k"}
    assert results.only("barrier").code["k"].count(S_BARRIER_OF_GFX10) == 1


def test_a_toolchain_that_misstates_its_clang(ws, llvm19):
    register_toolchain(ws, llvm19, 19, "llvm_version = 22")
    verified(ws, {"lost": fails(("the kernel k is missing", "`llvm_version`"), PLAIN)})


def test_a_toolchains_own_options(ws, llvm):
    copts = ["-flto=thin", "-include", "llvm/forced.h"]
    register_toolchain(ws, llvm, 22, f'llvm_version = 22, copts = {copts}, data = ["forced.h"]')
    cases = {
        "thin": fails(checks.SPLIT, checks.CALLER | checks.HUNGRY_C),
        "headers": silent(checks.including("<stdint.h>")),
    }
    verified(ws, cases)


def test_the_wave_size_cannot_depend_on_what_is_compiled(ws):
    size = 'select({"@amdgpu_targets//amdgpu/compiling:gfx1100": 64, "//conditions:default": 32})'
    ws.write("w/BUILD.bazel", f'{LOAD}\namdgpu_device_library(name = "w", wavefront_size = {size})')
    assert "`wavefront_size` decides what is compiled" in ws.error("//w")


@pytest.mark.parametrize(
    ("file", "rule"), [("defs", "amdgpu_device_library"), ("hip", "hip_library")]
)
def test_nor_can_it_through_an_alias(ws, file, rule):
    ws.write(
        "w/BUILD.bazel",
        f"""load("@amdgpu_targets//amdgpu:{file}.bzl", "{rule}")
alias(name = "is", actual = "@amdgpu_targets//amdgpu/compiling:gfx1100")
{rule}(name = "w", wavefront_size = select({{":is": 64, "//conditions:default": 32}}))""",
    )
    out = ws.error("//w")
    assert "`wavefront_size` decides what is compiled" in out
    assert "//w:w.request" in out
