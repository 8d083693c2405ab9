"""HIP targets in a downstream module: what is rebuilt, what is refused, and editors."""

import json
import shlex
import shutil
import subprocess

import pytest

from tests.integration.workspace import ROOT, families
from tests.support import CodeObject, expected_flags, run

LOAD = 'load("@amdgpu_targets//amdgpu:hip.bzl", "hip_binary", "hip_library")\n'
CC = 'load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")\n'
KERNEL = "#include <hip/hip_runtime.h>\n__global__ void %s(int* p) { *p = 1; }\n"
TOOL = "@amdgpu_targets//tools:amdgpu-targets"


def copy_example(ws, name):
    shutil.copytree(ROOT / "examples" / name, ws.path / "examples" / name)
    text = (ws.path / f"examples/{name}/BUILD.bazel").read_text()
    ws.write(f"examples/{name}/BUILD.bazel", text.replace('"//amdgpu', '"@amdgpu_targets//amdgpu'))


def test_only_what_changed_is_compiled(ws):
    def compiled(selection):
        return sorted(
            (spawn["mnemonic"], spawn["listedOutputs"][0].rpartition("/")[2][0])
            for spawn in ws.spawns("//two", families(selection))
            if spawn["mnemonic"].startswith(("HipCompile", "HipFrontEnd", "HipBackEnd"))
        )

    assembly = '__device__ void f() { asm("s_nop 1"); }\n'
    ws.write("two/BUILD.bazel", LOAD + 'hip_library(name = "two", srcs = ["a.cc", "b.cc"])')
    ws.write("two/a.cc", KERNEL % "a")
    ws.write("two/b.cc", "")
    assert len(compiled("gfx1100")) == 6
    ws.write("two/a.cc", KERNEL % "edited" + assembly)
    parsed = [("HipCompileHost", "a"), ("HipFrontEnd", "a")]
    assert compiled("gfx1100") == [("HipBackEnd", "a"), *parsed]
    ws.write("two/a.cc", "// A comment.\nint host() { return 1; }\n" + KERNEL % "edited" + assembly)
    assert compiled("gfx1100") == parsed
    added = [(step, source) for step in ("HipBackEnd", "HipFrontEnd") for source in "ab"]
    assert compiled("gfx1100,gfx1200") == added


def test_an_old_rocm_and_build_wide_options_apply(ws):
    ws.write("old/BUILD.bazel", LOAD + 'hip_library(name = "old", srcs = ["k.hip"])')
    ws.write("old/k.hip", KERNEL % "NAME")
    flags = [f"--@amdgpu_targets//:{flag}" for flag in ("rocm=6.2", "cxxopt=-DNAME=renamed")]
    ws.bazel("build", "//old", "--output_groups=code_objects", families("gfx1100,gfx1101"), *flags)
    for gpu in ("gfx1100", "gfx1101"):
        path = ws.path / f"bazel-bin/old/_objs/old/old/k.hip.{gpu}.hsaco"
        assert (CodeObject(path).flags, CodeObject(path).kernels) == (
            expected_flags(gpu),
            {"_Z7renamedPi"},
        )
        assert path.read_bytes()[8] == 3  # the ABI version of code object version 5


SHARING = """
genrule(name = "h", outs = ["made.h"], cmd = "echo 'int made();' > $@")
hip_library(name = "header", srcs = ["k.hip", "made.h"], copts = ["-include", "$(location made.h)"])
hip_library(name = "by_arch", srcs = ["k.hip"], copts = ["-Xarch_gfx1100", "-ffp-contract=off"])
hip_library(name = "by_file", srcs = ["k.hip"], copts = ["@share/options"],
    additional_compiler_inputs = ["options"])
hip_library(name = "by_select", srcs = ["k.hip"], local_defines = select({
    "@amdgpu_targets//amdgpu/compiling:device": ["FOLDER=$(BINDIR)"],
    "//conditions:default": ["FOLDER=host"],
}))
"""


def test_gpus_share_unless_something_that_the_text_does_not_show_may_differ(ws):
    ws.write("share/BUILD.bazel", LOAD + SHARING)
    ws.write("share/k.hip", KERNEL % "k")
    ws.write("share/options", "-Xarch_gfx1100 -ffp-contract=off")
    compiles = {"header": 1, "by_arch": 2, "by_file": 2, "by_select": 1}
    ws.bazel("build", *(f"//share:{n}.manifest" for n in compiles), families("gfx1100,gfx1101"))
    for name, count in compiles.items():
        (work,) = ws.json(f"share/{name}.manifest.json")["work"].values()
        assert len(work["front_ends"]) == count, name


def test_both_halves_see_the_options_that_decide_what_types_are(ws):
    ws.write("both/BUILD.bazel", LOAD + 'hip_library(name = "both", srcs = ["k.hip"])')
    ws.write("both/k.hip", "#if !defined(__AVX2__) || !defined(OLD)\n#error lost\n#endif\n")
    options = ["-mavx2", "-DOLD=c++14", "-mfpmath=sse", "-fzero-call-used-regs=used-gpr"]
    out = ws.bazel("build", "//both", families("gfx1100"), *(f"--copt={each}" for each in options))
    assert "libboth.a" in out


UNUSUAL = """
cc_library(name = "many", defines = ["SWITCH_%s_%d=1" % ("X" * 200, i) for i in range(11000)])
[
    hip_library(name = policy, srcs = ["k.hip"], deps = [":many"], policy = policy,
        local_defines = ["TEXT='\\"a\\\\\\\\ b\\"'"], families = ["gfx1100"])
    for policy in ["exact", "generic"]
]
hip_binary(name = "lto", srcs = ["main.hip"], copts = ["-flto --offload-compress"],
    linkopts = ["-flto"], families = ["gfx1100"])
hip_library(name = "warns", srcs = ["warns.hip"], exact = ["gfx1201"],
    families = ["gfx90a,gfx1030,gfx1031,gfx1100,gfx1201"])
"""


def test_long_commands_lto_compression_and_one_warning(ws):
    ws.write("odd/BUILD.bazel", LOAD + CC + UNUSUAL)
    ws.write("odd/k.hip", 'static_assert(sizeof(TEXT) == sizeof("a\\\\ b"));')
    ws.write("odd/main.hip", KERNEL % "k" + "int main() {}")
    ws.write("odd/warns.hip", '#warning "said once"\n')
    out = ws.bazel("build", "//odd:all")
    assert out.count('warning: "said once"') == 1
    assert "compiling for gfx90a, gfx1030, gfx1031, gfx1100, gfx1201, host." in out
    assert b"CCOB" in (ws.path / "bazel-bin/odd/lto").read_bytes()


def test_a_test_without_a_gpu_is_skipped(ws):
    test = 'hip_test(name = "fp8", srcs = ["t.hip"], requires = ["fp8-insts"])'
    ws.write("needs/BUILD.bazel", LOAD.replace("hip_binary", "hip_test") + test)
    ws.write("needs/t.hip", "int main() {}")
    assert "SKIPPED" in ws.bazel("test", "//needs:all", families("gfx1100"))
    assert "PASSED" in ws.bazel("test", "//needs:all", families("gfx942"))


FAILURES = {
    "undeclared": "undeclared inclusion: bad/absolute.hip reads",
    "other_srcs": "A source's halves go together",
    "by_option": "remove -fgpu-rdc from its options; set `rdc` instead",
    "version_5": "has code object version 5, where the plan has 6",
    "no_library": "the toolchain's ROCm has no rocblas/rocblas.h",
    "incomplete": "device code of //bad:calls needs elsewhere (_Z9elsewherev)",
    "other_wave": "//bad:wide needs wavefrontsize64, and is linked for gfx1100 without it",
    "hidden_option": "-ffast-math in bad/options would reach neither",
    "one_gpus_warning": 'bad/picky.hip:2:2: error: "wrong on gfx1101"',
    "lacks_builtin": "bad/dot.hip:1:50: error: '__builtin_amdgcn_cvt_f32_fp8' needs target feature",
    "late_warning": "-Werror makes this warning of code generation an error",
    "diamond": "bad:base:bad/base.hip is in two device links",
}
BAD = """
hip_library(name = "undeclared", srcs = ["absolute.hip"], copts = ["-I%s"])
hip_library(name = "other_srcs", srcs = select({
    "@amdgpu_targets//amdgpu/compiling:device": ["base.hip"],
    "//conditions:default": ["calls.hip"],
}))
hip_library(name = "by_option", srcs = ["base.hip"], copts = ["-fgpu-rdc"])
hip_library(name = "version_5", srcs = ["base.hip"], copts = ["-Xclang=-mcode-object-version=5"])
cc_library(name = "no_library", srcs = ["main.c"], deps = ["@amdgpu_targets//amdgpu/hip:rocblas"])
hip_library(name = "calls", srcs = ["calls.hip"], rdc = True, alwayslink = True)
cc_binary(name = "incomplete", srcs = ["main.c"], deps = [":calls"])
hip_library(name = "wide", srcs = ["base.hip"], rdc = True, wavefront_size = 64, tags = ["manual"])
hip_library(name = "other_wave", srcs = ["left.hip"], rdc = True, deps = [":wide"])
hip_library(name = "one_gpus_warning", srcs = ["picky.hip"], copts = ["-Werror"],
    families = ["gfx1100,gfx1101"])
hip_library(name = "lacks_builtin", srcs = ["dot.hip"], families = ["gfx1100,gfx1200"])
hip_library(name = "late_warning", srcs = ["late.hip"], copts = ["-Werror"], rdc = True)
hip_library(name = "hidden_option", srcs = ["base.hip"], copts = ["@bad/options"], rdc = True,
    additional_compiler_inputs = ["options"])
hip_library(name = "base", srcs = ["base.hip"], rdc = True)
[
    hip_library(name = n, srcs = [n + ".hip"], deps = [":base"], rdc = True, alwayslink = True)
    for n in ["left", "right"]
]
cc_binary(name = "diamond", srcs = ["main.c"], deps = [":left", ":right"])
hip_binary(name = "joined", srcs = ["main.c"], deps = [":left", ":right"], rdc = True)
"""


@pytest.fixture(scope="module")
def failures(server, tmp_path_factory):
    ws, outside = server.reset(), tmp_path_factory.mktemp("include")
    (outside / "outside.h").touch()
    ws.write("bad/BUILD.bazel", LOAD + CC + BAD % outside)
    ws.write("bad/absolute.hip", "#include <outside.h>\n")
    ws.write("bad/options", "-ffast-math")
    ws.write("bad/picky.hip", '#ifdef __gfx1101__\n#warning "wrong on gfx1101"\n#endif\n')
    widen = "__attribute__((device, used)) float f() { return __builtin_amdgcn_cvt_f32_fp8(1, 0); }"
    ws.write("bad/dot.hip", widen)
    warned = '__device__ __noinline__ __attribute__((warning("slow"))) void slow() { asm(""); }\n'
    ws.write(
        "bad/late.hip",
        (KERNEL % "k").replace("__global__", warned + "__global__").replace("*p = 1", "slow()"),
    )
    ws.write("bad/main.c", "int main(void) { return 0; }\n")
    calls = "__device__ void elsewhere();\n__global__ void calls() { elsewhere(); }\n"
    ws.write("bad/calls.hip", "#include <hip/hip_runtime.h>\n" + calls)
    for name in ("base", "left", "right"):
        ws.write(f"bad/{name}.hip", KERNEL % name)
    out = ws.error("//bad:all", "--keep_going", "--show_result=99", families("gfx1100"))
    return out, (ws.path / "bazel-bin/bad/joined").exists()


@pytest.mark.parametrize("name", FAILURES)
def test_a_failure_names_its_cause(failures, name):
    assert FAILURES[name] in failures[0]


def test_one_rdc_target_joins_a_diamond(failures):
    assert failures[1]


def test_off_or_without_a_compiler_only_building_hip_is_lost(ws, tmp_path):
    copy_example(ws, "hip")
    out = ws.bazel("test", "//examples/...", families("none"), "--show_result=0", status=0)
    assert "SKIPPED" in out
    nowhere = f"--repo_env=AMDGPU_LLVM_PATH={tmp_path}"
    assert "//examples/hip:saxpy" in ws.bazel("cquery", "//examples/...", nowhere)
    assert f"no clang in {tmp_path}/bin" in ws.error("//examples/hip", nowhere)


def test_another_runtime(ws):
    stub = 'cc_library(name = "stub", srcs = ["stub.c"], visibility = ["//visibility:public"])\n'
    runtime = '["@amdgpu_targets//amdgpu/hip:runtime"]'
    ws.write(
        "own/BUILD.bazel",
        CC + stub + f'cc_binary(name = "own", srcs = ["main.c"], deps = {runtime})',
    )
    ws.write("own/stub.c", "int hipInit(unsigned flags) { return 42; }\n")
    ws.write(
        "own/main.c", "#include <hip/hip_runtime_api.h>\nint main(void) { return hipInit(0); }\n"
    )
    ws.bazel("build", "//own", "--@amdgpu_targets//:hip_runtime=//own:stub")
    assert subprocess.run([ws.path / "bazel-bin/own/own"]).returncode == 42


def test_clangd_checks_the_examples_clean(ws, llvm):
    for name in ("blit", "hip", "languages"):
        copy_example(ws, name)
    foreign = {"directory": "/", "file": "/host.cc", "command": "cc host.cc"}
    database = ws.path / "compile_commands.json"
    database.write_text(json.dumps([foreign]))
    bazel = shlex.join(map(str, ws.command))
    for gpu, pattern in (("gfx1100", "//examples/blit/..."), ("gfx942", "//examples/...")):
        ws.bazel("run", TOOL, "--", "compile-commands", gpu, pattern, "--bazel", bazel)

    *ours, last = json.loads(database.read_text())
    assert last == foreign
    targets = {
        e["file"].rpartition("/")[2]: [w for w in e["arguments"] if "=gfx" in w] for e in ours
    }
    assert len(targets) == len(ours)
    assert (targets["grid.c"], targets["main.hip"]) == (["-mcpu=gfx942"], ["--offload-arch=gfx942"])
    assert targets["saxpy.h"] == ["--offload-arch=gfx942"]
    assert targets["wave.cl"] == ["-mcpu=gfx90a"]  # its library's own `families` lack gfx942
    for entry in ours:
        run(llvm / "bin/clangd", f"--check={entry['file']}", "--check-locations=false", cwd="/")
