"""What a large repository needs. build_test.py runs the tests that tests/downstream has itself."""

import re
import sys

from tests.integration.workspace import LOAD, families
from tests.support import assert_built, code_objects, run, tool

KERNEL = "__attribute__((amdgpu_kernel)) void k(void) {}\n"
IMPORTS = """
load("@amdgpu_targets//amdgpu:defs.bzl", "amdgpu_bundle", "amdgpu_device_library", "amdgpu_import")
package(default_visibility = ["//visibility:public"])
amdgpu_import(
    name = "prebuilt",
    code_objects = {"gfx11-generic.co": "gfx11-generic", "gfx90a.co": "GFX90A"},
    partial = True,
)
"""


def flag(name, value):
    return f"--@amdgpu_targets//:{name}={value}"


def write_prebuilt(ws, more=""):
    """Makes //prebuilt an import of files that are checked in."""
    ws.write("prebuilt/BUILD.bazel", IMPORTS + more)
    for target_id, version in {"gfx11-generic": 6, "gfx90a": 5, "gfx1100": 5}.items():
        options = [f"-mcpu={target_id}", f"-mcode-object-version={version}", "-nogpulib", "-xc"]
        clang = [tool("clang-22"), "--target=amdgcn-amd-amdhsa", *options]
        run(*clang, "-", "-o", ws.path / f"prebuilt/{target_id}.co", input=KERNEL)


def test_a_generator_is_told_its_target_and_may_give_a_source_an_object_or_a_code_object(ws):
    ws.bazel("build", "//generated:all")
    for kind in ("source", "object", "linked"):
        built = code_objects(ws.path / "bazel-bin/generated", f"from_{kind}")
        assert {name: found.kernels for name, found in built.items()} == {
            "gfx90a:xnack+": {"gfx90a_xnack__on_gfx90a_wave64_v6"},
            "gfx11-generic": {"gfx11_generic_on_gfx11_generic_wave32_v6"},
        }


def test_plugins_export_nothing_of_their_embeds(ws):
    ws.bazel("build", "//plugins:one", "//plugins:two")
    plugins = [ws.path / f"bazel-bin/plugins/lib{name}.so" for name in ("one", "two")]
    exported = run("nm", "--dynamic", "--defined-only", "--just-symbols", plugins[0]).split()
    assert [name for name in exported if not name.startswith("_")] == ["one"]
    script = """
import ctypes, sys
one, two = (ctypes.CDLL(path, ctypes.RTLD_GLOBAL) for path in sys.argv[1:])
print(len({0, one.one(), two.two()}))
"""
    assert run(sys.executable, "-c", script, *plugins) == "3\n"


def test_a_manifest_builds_nothing_else(ws):
    ws.write("kernel.c", "#error built")
    ws.bazel("build", "//:kernels.manifest", "//prebuilt:prebuilt.manifest")
    manifest = ws.json("prebuilt/prebuilt.manifest.json")
    assert manifest["files"]["gfx90a"] == {"file": "prebuilt.gfx90a.hsaco", "gpus": ["gfx90a"]}
    assert manifest["skipped"]["gfx942"] == "has no prebuilt code object"


def test_twelve_thousand_includes(ws):
    includes = '["%s/%d" % ("long" * 20, i) for i in range(12000)]'
    attrs = f'srcs = ["k.c"], hdrs = glob(["*/*/k.h"]), includes = {includes}'
    ws.write("many/BUILD.bazel", f'{LOAD}\namdgpu_device_library(name = "k", {attrs})')
    ws.write(f"many/{'long' * 20}/11999/k.h", KERNEL)
    # Naming a member makes the checks run clang too.
    ws.write("many/k.c", "#include <k.h>\n#ifdef __gfx1100__\n#endif\n")
    assert_built(ws.outputs("//many:k.gfx11-generic"), "k", ["gfx11-generic"], ["k"])


def test_the_command_runs_without_pypi(ws):
    def command(*args, status=0):
        return ws.bazel("run", "@amdgpu_targets//tools:amdgpu-targets", "--", *args, status=status)

    assert command("expand", "gfx1100").endswith("\ngfx11-generic\n")
    ws.write(
        "packed/BUILD.bazel",
        'load("@amdgpu_targets//amdgpu:defs.bzl", "amdgpu_bundle")\n'
        'amdgpu_bundle(name = "packed", library = "//:kernels.gfx90a", compress = True)',
    )
    bundle = ws.outputs("//packed") / "packed.hipfb"
    # bazelw's Python has the packages, and a user's does not.
    ws.write("absent/zstandard.py", "raise ImportError")
    hide = f"--run_under=env PYTHONPATH={ws.path}/absent"
    target = "@amdgpu_targets//tools:amdgpu-targets"
    out = ws.bazel("run", hide, target, "--", "inspect", bundle, status=2)
    assert "needs the Python package zstandard. `pip install" in out


def test_build_wide_options_come_first_and_keep_their_commas(ws):
    ws.write(
        "k/BUILD.bazel",
        f"""{LOAD}
amdgpu_library(
    name = "dep", srcs = ["dep.cc", "k.h"], cxxopts = ["-UCXX_LAST", "-DCXX_LAST=own_cxxopt"]
)
amdgpu_device_library(
    name = "k",
    srcs = ["k.c"],
    deps = [":dep", ":shared"],
    copts = ["-ULAST", "-DLAST=own_copt"],
    linkopts = ["--soname=own_linkopt"],
)
cc_library(name = "shared", hdrs = ["k.h"], defines = select({{
    "@amdgpu_targets//amdgpu/compiling:device": ["SIDE=device_side"],
    "//conditions:default": ["SIDE=host_side"],
}}))
cc_library(name = "host", srcs = ["host.c"], deps = [":shared"])
""",
    )
    ws.write("k/k.h", "#define K(name) __attribute__((amdgpu_kernel)) void name(void) {}\n")
    only_cxx = "#ifdef CXX_LAST\n#error\n#endif\n"
    ws.write("k/k.c", f'#include "k.h"\n{only_cxx}K(PICK(a, comma)) K(LAST) K(SIDE)')
    ws.write("k/dep.cc", '#include "k.h"\nextern "C" { K(LAST) K(CXX) K(CXX_LAST) }')
    ws.write(
        "k/host.c",
        "enum { host_side };\nint side = SIDE;\n#if defined LAST || defined CXX\n#error\n#endif",
    )
    ws.bazel(
        "build",
        "//k",
        "//k:host",
        families("gfx90a"),
        *(flag("copt", f"-D{macro}") for macro in ("PICK(x,y)=y", "LAST=wide_copt")),
        *(flag("cxxopt", f"-D{macro}") for macro in ("CXX=wide_cxxopt", "CXX_LAST=lost")),
        flag("linkopt", "--soname=lost"),
        flag("linkopt", "-Wl,--defsym,wide_linkopt=1"),
    )
    kernels = ["comma", "own_copt", "device_side", "wide_copt", "wide_cxxopt", "own_cxxopt"]
    built = assert_built(ws.path / "bazel-bin/k", "k", ["gfx90a"], kernels)["gfx90a"]
    assert "wide_linkopt" in built.symbols
    assert b"own_linkopt" in built.sections[".dynstr"]


def test_the_oldest_rocm_reaches_libraries_imports_and_the_plan(ws):
    files = {f"{name}.co": name for name in ("gfx11-generic", "gfx1100", "gfx90a")}
    write_prebuilt(ws, f'amdgpu_import(name = "both", code_objects = {files}, partial = True)')
    targets = ["//:kernels", "//:kernels.manifest", "//:plan", "//prebuilt:all"]
    ws.bazel("build", *targets, families("gfx1100,gfx1101"), flag("rocm", "6.2"))
    built = ws.path / "bazel-bin"
    assert ws.json("kernels.manifest.json")["code_objects"] == ["gfx1100", "gfx1101"]
    assert (built / "kernels.gfx1101.hsaco").read_bytes()[8] == 3  # ELFABIVERSION_AMDGPU_HSA_V5
    for name in ("kernels.manifest.json", "plan.json"):
        assert ws.json(name)["code_object_version"] == 5
    assert "-mcode-object-version=5" in (built / "plan.txt").read_text()
    both = ws.json("prebuilt/both.manifest.json")
    assert both["code_objects"] == ["gfx1100"]
    assert both["skipped"] == {"gfx1101": "has no prebuilt code object that ROCm 6.2 loads"}


def test_with_no_compiler_only_building_device_code_fails(ws, tmp_path):
    write_prebuilt(
        ws,
        """
genrule(
    name = "made",
    srcs = glob(["*.co"]),
    outs = ["made.hsaco"],
    cmd = "cp prebuilt/$(AMDGPU_TARGET_ID).co $@",
    toolchains = ["@amdgpu_targets//amdgpu/compiling:target"],
)
amdgpu_device_library(name = "generated", srcs = [":made"])
""",
    )
    no_compiler = f"--repo_env=AMDGPU_LLVM_PATH={tmp_path}"
    flags = [no_compiler, families("gfx90a,gfx1100")]
    assert "//:kernels.gfx90a" in ws.bazel("query", "//...", no_compiler)
    assert "//:kernels.gfx90a" in ws.bazel(
        "cquery", "//:kernels.gfx90a + //:bundle + //host:all", *flags
    )

    out = ws.bazel("test", "//:plan", "//prebuilt:all", "//own_rules:all", *flags)
    assert "2 tests pass" in out
    for library in ("prebuilt", "generated"):
        built = ws.outputs(f"//prebuilt:{library}", *flags)
        assert_built(built, library, ["gfx90a", "gfx11-generic"], ["k"])
    assert b"signed for gfx90a" in (ws.path / "bazel-bin/own_rules/bundle.hipfb").read_bytes()

    out = ws.error("--keep_going", "//:kernels", "//:bundle", *flags)
    assert out.count("error: There is no clang in") == 1
    assert "apt install clang" in out


def test_an_import_that_is_not_what_it_says(ws):
    cases = {
        "processor": ({"gfx1100.co": "gfx90a"}, "gfx1100.co is for gfx1100"),
        "setting": ({"gfx90a.co": "gfx90a:xnack+"}, "gfx90a.co is for xnack in any mode"),
        "text": ({"BUILD.bazel": "gfx90a"}, "cannot read prebuilt/BUILD.bazel"),
        "typo": ({"gfx90a.co": "gfx90q"}, "code_objects[gfx90a.co]: 'gfx90q'"),
        "twice": ({"gfx90a.co": "gfx90a", "gfx1100.co": "gfx90a"}, "are both gfx90a; keep one"),
        "library": ({"//:kernels": "gfx90a"}, "code_objects[//:kernels]: it gives 2 files"),
    }
    write_prebuilt(
        ws,
        "\n".join(
            f'amdgpu_import(name = "{name}", code_objects = {files}, partial = True)'
            for name, (files, _) in cases.items()
        )
        + '\namdgpu_import(name = "far", code_objects = {"gfx90a.co": "gfx90a"}, families = "fiji")'
        + '\namdgpu_bundle(name = "bundle", library = ":processor")',
    )
    flags = ["--keep_going", families("gfx90a,gfx1100")]
    out = ws.error("//prebuilt:all", *flags)
    assert [message for _, message in cases.values() if message not in out] == [], out
    assert "no file of `code_objects` runs on gfx803" in out
    assert cases["processor"][1] in ws.error("//prebuilt:bundle", *flags)


def test_none_fetches_nothing_and_leaves_everything_green(ws):
    absent = f'urls = ["file:///no/such.tar"], sha256 = "{"0" * 64}"'
    module = [
        f"amdgpu.archive({absent})",
        'fetch = use_repo_rule("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")',
        f'fetch(name = "absent", {absent})',
    ]
    ws.write(
        "llvm/BUILD.bazel",
        """
load("@amdgpu_targets//amdgpu:defs.bzl", "amdgpu_import")
load("@amdgpu_targets//amdgpu:toolchain.bzl", "amdgpu_toolchain")
amdgpu_toolchain(name = "llvm", clang = "@absent//:clang", lld = "@absent//:lld", llvm_version = 22)
amdgpu_import(name = "downloaded", code_objects = {"@absent//:k.hsaco": "gfx90a"})
""",
    )
    for more in ([], ['register_toolchains("//llvm")']):
        ws.module(*module, *more)
        out = ws.bazel("test", "//...", families("none"))
        assert dict(re.findall(r"^(//\S+) .*(PASSED|SKIPPED)", out, re.MULTILINE)) == {
            "//:fleet_test": "SKIPPED",
            "//host:host_test": "PASSED",
            "//own_rules:coverage_test": "SKIPPED",
            "//own_rules:signed_test": "SKIPPED",
            "//plugins:dynamic_test": "PASSED",
            "//plugins:shared_test": "PASSED",
        }
    for library in ("kernels", "generated/from_source", "llvm/downloaded"):
        assert ws.json(f"{library}.manifest.json")["files"] == {}
    assert "device code is off" in ws.error("//:kernels.gfx90a", families("none"))


def test_path_mapping_and_the_sibling_layout(ws):
    ws.write("other/MODULE.bazel", 'module(name = "other")\nbazel_dep(name = "amdgpu_targets")')
    ws.write(
        "other/BUILD.bazel",
        f"""{LOAD}
genrule(name = "made", outs = ["include/made.h"], cmd = "echo '#define NAME made' > $@")
amdgpu_library(
    name = "other", hdrs = [":made"], includes = ["include"], visibility = ["//visibility:public"]
)
""",
    )
    ws.module(
        'bazel_dep(name = "other")', 'local_path_override(module_name = "other", path = "other")'
    )
    build = (ws.path / "BUILD.bazel").read_text()
    ws.write("BUILD.bazel", build.replace('deps = [":support"]', 'deps = [":support", "@other"]'))
    includes = '#include <made.h>\n#include "include/made.h"\n'
    ws.write("kernel.c", includes + KERNEL.replace(" k(", " NAME("))
    mapping = [
        "--experimental_output_paths=strip",
        "--modify_execution_info=CppCompile=+supports-path-mapping",
    ]
    for flags in (mapping, ["--experimental_sibling_repository_layout"]):
        ws.bazel("test", "//host:host_test", "//:kernels", families("gfx1100"), *flags)
        built = ws.outputs("//:kernels", families("gfx1100"), *flags)
        assert_built(built, "kernels", ["gfx11-generic"], ["made"])
