"""What a downstream module builds, and rebuilds."""

import subprocess

import pytest

import amdgpu_targets as amd
from tests.integration.workspace import LOAD, families
from tests.support import assert_built, code_objects, run, tool

KERNELS = ["number_lanes"]
EXAMPLES = "@amdgpu_targets//examples"


def test_everything_with_one_bazel_dep(ws):
    assert "6 tests pass" in ws.bazel("test", "//...")
    manifest = ws.json("kernels.manifest.json")
    assert len(manifest["code_objects"]) == 12
    assert manifest["skipped"] == amd.plan("all", compiler=amd.Compiler.from_release(22)).skipped
    assert manifest["skipped"]["gfx1170"] == "needs LLVM 23; this compiler is LLVM 22"
    assert ws.json("plan.json")["code_objects"] == manifest["code_objects"]
    rules = "deps(//:kernels + //:plan + //host:kernels_embed)"
    assert "rules_python" not in ws.bazel("cquery", rules, "--@amdgpu_targets//:checks=off")


def test_a_selection_builds_exactly_its_code_objects(ws):
    flag = families("gfx110X-all,gfx90a,gfx942:xnack+")
    ids = ["gfx90a", "gfx9-4-generic:xnack+", "gfx11-generic"]
    assert_built(ws.outputs("//:kernels", flag), "kernels", ids, KERNELS)
    assert (
        ws.bazel("aquery", "mnemonic(AmdgpuLink, deps(//:kernels))", flag).count("Mnemonic:") == 3
    )
    exact = ws.outputs("//:kernels", families("gfx120X-all"), "--@amdgpu_targets//:policy=exact")
    assert_built(exact, "kernels", ["gfx1200", "gfx1201"], KERNELS)


def test_a_typo_or_a_gap_gets_one_message(ws):
    ws.write("more/BUILD.bazel", LOAD + '\namdgpu_device_library(name = "k", srcs = ["k.c"])')
    ws.write("more/k.c", "")
    out = ws.error("--keep_going", "//:kernels", "//more:k", families("gfx110X-al"))
    assert out.count("'gfx110X-al' is no GPU or family; did you mean gfx110X-all?") == 1
    assert "gfx1030" not in out
    out = ws.bazel("build", "--nobuild", "//:kernels", "//more:k", families("dgpu-all"))
    assert out.count("left out gfx1310: needs LLVM 23") == 1


def test_only_what_changed_is_built_again(ws):
    def ran(selection, target="//:kernels"):
        spawns = ws.spawns(target, families(selection))
        # The checks depend on which GPUs a generic serves, so they do run again.
        built = [spawn for spawn in spawns if spawn["mnemonic"] != "AmdgpuCheck"]
        return sorted(spawn["listedOutputs"][0].rpartition("/")[2] for spawn in built)

    one_code_object = ["kernel.c.bc", "kernels.code.hsaco", "support.c.bc"]
    ran("gfx90a,gfx1100,gfx1030")
    assert ran("gfx1030,gfx1100,gfx90a") == ran("gfx1101") == ran("gfx90a,gfx1100") == []
    assert ran("gfx90a,gfx1100,gfx803") == one_code_object
    assert ran("gfx1030", "//:kernels.gfx90a") == []
    assert ran("gfx90a:xnack-", "//:all") == sorted([*one_code_object, "bundle.hipfb", "plan.json"])
    ws.write("kernel.c", (ws.path / "kernel.c").read_text().replace("= lane()", "= 7"))
    assert ran("gfx90a") == ["kernel.c.bc", "kernels.code.hsaco"]


def test_shared_code_is_compiled_once_and_may_come_from_another_module(ws):
    library = (
        f'srcs = ["{EXAMPLES}/blit:fill.c"], deps = ["{EXAMPLES}/blit:grid", "{EXAMPLES}/blit:abi"]'
    )
    ws.write(
        "two/BUILD.bazel",
        LOAD + f'\n[amdgpu_device_library(name = n, {library}) for n in ["a", "b"]]',
    )
    spawns = ws.spawns("//two:a", "//two:b", families("gfx1010"))
    assert sum(spawn["listedOutputs"][0].endswith("grid.c.bc") for spawn in spawns) == 1
    assert_built(
        ws.path / "bazel-bin/two",
        "b",
        ["gfx10-1-generic"],
        ["fill_bytes", "fill_words", "fill_rect"],
    )


def test_an_edit_reaches_the_embedded_copy(ws):
    for name in ("number_lanes", "renamed_lanes"):
        ws.write("kernel.c", (ws.path / "kernel.c").read_text().replace("number_lanes", name))
        ws.bazel("build", "//host:host_test", families("gfx90a"))
        embedded = subprocess.check_output([ws.path / "bazel-bin/host/host_test", "gfx90a"])
        assert f"{name}.kd".encode() in embedded


def test_a_pinned_target_fails_only_when_it_is_built(ws):
    assert "//:kernels.gfx1170" in ws.bazel("cquery", "//:all")
    assert "gfx1170: needs LLVM 23" in ws.error("//:kernels.gfx1170")
    assert "gfx900 lacks fp8-conversion-insts" in ws.error(f"{EXAMPLES}/languages:fp8.gfx900")


@pytest.mark.parametrize("header", ['"undeclared.h"', "<stdio.h>"])
def test_an_undeclared_header_is_an_error(ws, header):
    ws.write("undeclared.h", "")
    ws.write("kernel.c", f"#include {header}\n")
    assert f"'{header[1:-1]}' file not found" in ws.error("//:kernels.gfx90a")


def test_compilation_modes(ws):
    ws.write(
        "kernel.c",
        (ws.path / "kernel.c").read_text()
        + "#ifndef NDEBUG\n__attribute__((amdgpu_kernel)) void check(void) {}\n#endif\n",
    )
    debug, optimized = (
        code_objects(ws.outputs("//:kernels.gfx90a", "-c", mode), "kernels")["gfx90a"]
        for mode in ("dbg", "opt")
    )
    assert (".debug_line" in debug.sections, "check" in debug.kernels, "lane" in debug.symbols) == (
        True,
    ) * 3
    assert (
        ".debug_line" in optimized.sections,
        "check" in optimized.kernels,
        "lane" in optimized.symbols,
    ) == (False,) * 3


def test_cross_lane_functions_link_in_a_debug_build(ws):
    options = 'srcs = ["sum.cl"], linkopts = ["--fatal-warnings"]'
    ws.write("cl/BUILD.bazel", f'{LOAD}\namdgpu_device_library(name = "cl", {options})')
    ws.write("cl/sum.cl", "kernel void sum(global int* p) { *p = work_group_reduce_add(*p); }")
    for mode in ("dbg", "opt"):
        built = ws.outputs("//cl:cl.gfx11-generic", "-c", mode)
        assert_built(built, "cl", ["gfx11-generic"], ["sum"])


def test_bitcode_for_something_else_is_refused(ws):
    ws.write("ir/BUILD.bazel", LOAD + '\namdgpu_device_library(name = "ir", srcs = ["k.bc"])')
    clang = [
        tool("clang-22"),
        "--target=amdgcn-amd-amdhsa",
        "-nogpulib",
        "-c",
        "-emit-llvm",
        "-xc",
        "-",
    ]
    source = "__attribute__((amdgpu_kernel)) void k(void) {}"
    run(*clang, "-mcpu=gfx9-generic:xnack+", "-o", ws.path / "ir/k.bc", input=source)
    assert_built(ws.outputs("//ir:ir.gfx906-xnack+"), "ir", ["gfx906:xnack+"], ["k"])
    for target in ("gfx90a-xnack+", "gfx906"):
        assert "this IR was not compiled for" in ws.error(f"//ir:ir.{target}")


def test_coverage_names_each_gpu_and_why(ws):
    out = ws.bazel(
        "test", "//:fleet_test", "--test_output=errors", families("gfx90a:xnack+"), status=3
    )
    assert "gfx90a: gfx90a:xnack- cannot load gfx90a:xnack+. Add gfx90a" in out
    assert "gfx1102: no code object is for gfx1102 or gfx11-generic" in out


def test_an_added_gpu_reaches_the_flag_the_plan_the_conditions_and_the_matcher(ws):
    ws.module(
        'amdgpu.gpu(name = "gfx120z", like = "gfx1201", generic = "gfx12-generic",',
        '           families = ["gfx120X-all"])',
        'amdgpu.gpu(name = "gfx1250-unreal", like = "gfx1250", features = ["+errata"])',
        'amdgpu.gpu(name = "gfx1170", like = "gfx1100")',
        'amdgpu.family(name = "Lab", members = ["gfx120z", "gfx90a"])',
    )
    conditions = ["selected:gfx120z", "selected:gfx12-generic"]
    selects = " + ".join(f'select({{"@amdgpu_targets//amdgpu/{name}": []}})' for name in conditions)
    others = ["selected:gfx1250-unreal", "compiling:has_errata"]
    unmet = ", ".join(f'"@amdgpu_targets//amdgpu/{name}": [":missing"]' for name in others)
    selects += f' + select({{{unmet}, "//conditions:default": []}})'
    ws.write(
        "lab/BUILD.bazel",
        f'filegroup(name = "lab", srcs = {selects})',
    )
    ws.bazel("build", "//lab", "//:plan", "//host:host_test", families("lab"))
    plan = ws.json("plan.json")
    assert (plan["selectors"], plan["code_objects"]) == (["Lab"], ["gfx90a", "gfx12-generic"])
    assert plan["families"]["gfx120X-all"] == [*amd.families()["gfx120X-all"], "gfx120z"]
    embedded = subprocess.check_output([ws.path / "bazel-bin/host/host_test", "gfx120z"])
    assert b"gfx12-generic" in embedded
    assert "gfx1250-unreal: is unknown to this compiler" in ws.error(
        "//:kernels", families("gfx1250-unreal")
    )

    ws.module('amdgpu.gpu(name = "gfx120z", like = "gfx120y")')
    assert 'amdgpu.gpu(name = "gfx120z"): `like` is "gfx120y"' in ws.error("//:plan")
