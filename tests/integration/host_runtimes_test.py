"""The `cc` toolchain links and measures what our clang compiled, with no help from the user."""

import gzip
import json
import re
import subprocess
import tarfile
from collections import Counter

import pytest

from tests.integration.host_code.module import LOADS, copy_sources, toolchain_flags
from tests.integration.workspace import families, installed
from tests.support import CodeObject, run

COMPILERS = pytest.mark.parametrize("compiler", ["gcc", "clang"])

MIXED = """
OMP = ["-fopenmp"]
cc_library(name = "cc", srcs = ["mixed_cc.cc"], hdrs = ["mixed.h"], copts = OMP, linkopts = OMP)
hip_library(name = "hip", srcs = ["mixed.hip", "kernel.h"], copts = OMP, deps = [":cc"])
cc_test(name = "static", srcs = ["mixed_main.cc"], deps = [":hip"], linkstatic = True)
cc_test(name = "dynamic", srcs = ["mixed_main.cc"], deps = [":hip"])
cc_shared_library(name = "shared", deps = [":hip"])
cc_test(name = "via_shared", srcs = ["mixed_main.cc"], dynamic_deps = [":shared"], deps = [":hip"])
hip_binary(name = "plain", srcs = ["probe.cc", "kernel.h"])
"""


@COMPILERS
def test_mangling_bf16_and_one_openmp_runtime(ws, llvm, compiler):
    copy_sources(ws, LOADS + MIXED)
    tests = [f"//host:{name}" for name in ("static", "dynamic", "via_shared")]
    flags = toolchain_flags(compiler, ws, llvm)
    out = ws.bazel("test", "--test_output=all", *flags, *tests, "//host:plain")
    assert out.count("\n256 3\n") == len(tests), out
    assert "libomp" not in run("readelf", "-d", ws.path / "bazel-bin/host/plain")


COUNTED = """
hip_library(
    name = "counted",
    srcs = ["counted.hip", "counted.c", "kernel.h", "empty.hip"],
    hdrs = ["counted.h"],
    local_defines = ["FACTOR=2"],
)
exports_files(["counted_main.hip"])
sh_binary(name = "merge", srcs = ["merge.sh"])
"""
ELSEWHERE = """
hip_library(name = "uncounted", srcs = ["uncounted.hip"])
hip_test(name = "test", srcs = ["//host:counted_main.hip"], deps = [":uncounted", "//host:counted"])
"""


def coverage(ws, *flags):
    """Runs the test twice, and returns the files that Bazel gives its merger."""
    copy_sources(ws, 'package(default_visibility = ["//visibility:public"])'.join([LOADS, COUNTED]))
    (ws.path / "host/merge.sh").chmod(0o755)
    ws.write("host/empty.hip", "")
    ws.write("other/BUILD.bazel", LOADS + ELSEWHERE)
    ws.write("other/uncounted.hip", "int uncounted() { return 1; }")
    mergers = [f"--coverage_{kind}_generator=//host:merge" for kind in ("output", "report")]
    twice = """--run_under=/bin/sh -c '"$0" && "$0"'"""
    ws.bazel("coverage", "//other:test", "--instrumentation_filter=//host", twice, *mergers, *flags)
    with tarfile.open(ws.path / "bazel-testlogs/other/test/coverage.dat") as tar:
        return {each.name[2:]: tar.extractfile(each).read() for each in tar if each.isfile()}


def test_gcov_counts_the_lines_of_host_code(ws):
    files, counts = coverage(ws, families("gfx1100")), Counter()
    for name in [name for name in files if name.endswith(".gcov.json.gz")]:
        for source in json.loads(gzip.decompress(files[name]))["files"]:
            for line in source["lines"]:
                counts[source["file"], line["line_number"]] += line["count"]
    sources = ["host/counted.c", "host/counted.h", "host/counted.hip"]
    expected = {
        (source, number): int(line.rpartition(" ")[2])
        for source in sources
        for number, line in enumerate((ws.path / source).read_text().splitlines(), 1)
        if "// runs" in line
    }
    assert {line: counts.get(line) for line in expected} == expected
    listed = {name for name in files["manifest"].decode().split() if not name.endswith(".gcno")}
    assert listed == {*sources, "host/empty.hip", "host/kernel.h"}
    assert not [name for name in files if "uncounted" in name]
    assert "prefer" not in (ws.path / "bazel-testlogs/other/test/test.log").read_text()

    def device_code(*flags):
        ws.bazel("build", "//host:counted", "--output_groups=code_objects", *flags)
        return next((ws.path / "bazel-bin/host").rglob("counted.hip.*.hsaco")).read_bytes()

    measured = ["--collect_code_coverage", "--instrumentation_filter=//host"]
    assert device_code(families("gfx1100"), *measured) == device_code(families("gfx1100"))


def test_with_clang_the_notes_and_counts_are_in_its_own_format(ws, llvm):
    """Only llvm-cov reads that, so this compares them with those of the C source."""
    files = coverage(ws, *toolchain_flags("clang", ws, llvm))
    for end in ("gcno", "gcda"):
        c, hip = (
            next(data for name, data in files.items() if name.endswith(f"counted.{kind}.{end}"))
            for kind in ("pic", "hip")
        )
        assert hip[:8] == c[:8]


SANITIZED = """
[
    hip_library(
        name = policy,
        srcs = ["probe.cc", "kernel.h"],
        copts = ["-fsanitize=address"],
        families = ["gfx942:xnack+"],
        policy = policy,
    )
    for policy in ["generic", "exact"]
]
"""


def test_device_asan_needs_a_library_that_fits_clang(ws, llvm):
    """Plain clang 22 cannot link the asanrtl.bc of Debian's ROCm 6.4, and links that of 7.2."""
    copy_sources(ws, LOADS + SANITIZED)
    ws.module(f'amdgpu.local(path = "{llvm}", rocm_path = "{installed("rocm-6.4")}")')
    out = ws.error("//host:all", "--keep_going")
    assert out.count("needs an asanrtl.bc that fits this clang") == 2, out

    ws.module(f'amdgpu.local(path = "{llvm}", rocm_path = "{installed("rocm-newest")}")')
    ws.bazel("build", "//host:all", "--output_groups=+code_objects")
    shared, plain = (
        CodeObject(next((ws.path / "bazel-bin/host/_objs" / policy).rglob("*.hsaco")))
        for policy in ("generic", "exact")
    )
    assert "__asan_report_store4" in plain.symbols
    assert shared.sections[".text"] == plain.sections[".text"]


def test_every_action_gets_the_exec_properties(ws):
    target = 'hip_binary(name = "big", srcs = ["probe.cc"], exec_properties = {"memory": "64G"})'
    copy_sources(ws, LOADS + target)
    query = 'mnemonic("Hip.*|CppLink", filter("//host:", deps(//host:big)))'
    actions = re.split(r"(?m)^action ", ws.bazel("aquery", query, families("gfx1100")))[1:]
    assert len(actions) > 3
    assert [action for action in actions if "memory: 64G" not in action] == []


def test_an_option_that_clang_cannot_follow_is_named_and_can_be_skipped(ws):
    copy_sources(ws, LOADS + 'hip_library(name = "k", srcs = ["probe.cc", "kernel.h"])')
    build = ["//host:k", families("gfx1100"), "--copt=-fstack-check", "--copt=-fharden-compares"]
    skip = "--@amdgpu_targets//:skip_copt"
    assert "remove -fstack-check from its options; clang ignores it" in ws.error(*build)
    out = ws.error(*build, f"{skip}=-fstack-check")
    assert "unknown argument: '-fharden-compares'" in out
    assert f"{skip}=OPTION" in out
    ws.bazel("build", *build, f"{skip}=-fstack-check", f"{skip}=-fharden-*")


def test_what_is_skipped_of_gccs_options_means_nothing_to_clang(ws, llvm):
    listed = "".join(run("gcc", f"--help={kind}") for kind in ("common", "optimizers", "c++"))
    names = set(re.findall(r"(?m)^  -f([\w-]*\w=?)", listed))
    options = {f"-f{name}1" for name in names if name.endswith("=")}
    options |= {f"-f{no}{name}" for name in names if "=" not in name for no in ("", "no-")}
    copy_sources(ws, LOADS + 'hip_library(name = "k", srcs = ["mixed.hip"])')
    query = ["mnemonic(HipCompileHost, //host:k)", "--include_param_files", families("gfx1100")]
    options = {each for each in options if not each.startswith(("-fnon-call-", "-fstack-check"))}
    kept = ws.bazel("aquery", *query, *[f"--copt={option}" for option in sorted(options)])
    skipped = {each for each in options if f'"{each}"' not in kept}
    assert 100 < len(skipped) < len(options) / 2

    def driver(*more):
        command = [max(llvm.glob("bin/clang-[0-9]*")), "-###", "-O2", "-c", "-xc++", "/dev/null"]
        return subprocess.run([*command, *more], capture_output=True, text=True).stderr

    usual, refused = driver(), driver(*skipped)
    taken = [each for each in skipped if f"'{each}'" not in refused]
    assert [each for each in taken if driver(each) != usual] == []
