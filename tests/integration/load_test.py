"""amdgpu_load_test, as another module uses it."""

import pytest

from tests.integration.workspace import families
from tests.loading.gpus import KNOWN
from tests.loading.releases import RELEASES
from tests.support import tool

BUILD = """
load("@amdgpu_targets//amdgpu:defs.bzl", "amdgpu_import", "amdgpu_load_test")
amdgpu_load_test(name = "t", library = "{library}", gpus = {gpus})
"""
SELECTION = families("gfx90a:xnack+,gfx950,gfx1100,gfx600")


def outcome(ws, library, gpus, *flags, status=0, more=""):
    ws.write("loads/BUILD.bazel", BUILD.format(library=library, gpus=gpus) + more)
    out = ws.bazel("test", "//loads:t", "--test_output=all", SELECTION, *flags, status=status)
    return " ".join(out.split())


@pytest.mark.parametrize(
    ("library", "found"),
    [
        ("//:kernels", "of kernels.gfx11-generic.hsaco, in ROCr and HIP"),
        ("//:bundle", "of bundle.hipfb, in HIP"),
    ],
)
def test_it_passes_in_the_sandbox_without_root(ws, library, found):
    flags = ["--strategy=TestRunner=linux-sandbox", "--sandbox_fake_username"]
    out = outcome(ws, library, ["GFX90A:xnack+; gfx1152"], *flags)
    assert f"gfx1152 loaded 1 kernel {found}" in out
    assert "gfx90a:sramecc-:xnack+ loaded" in out
    assert "loads on 3 of 3 simulated GPUs" in out


def test_each_gpu_that_fails_is_named(ws):
    out = outcome(ws, "//:kernels", ["gfx90a:sramecc+", "gfx950", "gfx1100", "gfx600"], status=3)
    assert "xnack- FAILED gfx90a:sramecc+:xnack- cannot load gfx90a:xnack+. Add gfx90a" in out
    assert "gfx600 NOT TESTED ROCr does not know this GPU" in out
    is_known = "gfx950" in KNOWN[RELEASES[0]]
    assert is_known or "gfx950:sramecc+:xnack+ NOT TESTED HIP does not know this GPU" in out
    assert f"loads on {6 if is_known else 2} of 8 simulated GPUs" in out


def test_a_prebuilt_file_that_hides_its_kernel_from_hip_fails(ws, llvm):
    more = f"""
genrule(
    name = "make",
    srcs = ["k.c", "hide.map"],
    outs = ["k.hsaco"],
    cmd = "{llvm}/bin/clang-22 --target=amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib $(location k.c)"
        + " -Wl,--version-script=$(location hide.map) -o $@",
)
amdgpu_import(name = "prebuilt", code_objects = {{":k.hsaco": "gfx1100"}}, partial = True)
"""
    ws.write("loads/k.c", "__attribute__((amdgpu_kernel)) void lost(void) {}")
    ws.write("loads/hide.map", "{ global: *.kd; local: *; };")
    flag = "--@amdgpu_targets//:checks=off"
    out = outcome(ws, ":prebuilt", ["gfx1100"], flag, status=3, more=more)
    assert "gfx1100 FAILED HIP does not find 1 kernel of" in out
    assert ": lost (hipErrorNotFound)" in out


def test_the_users_host_options_do_not_break_the_simulator(ws):
    flags = ["-fvisibility=hidden", "-Wextra", "-Werror", "-D_FILE_OFFSET_BITS=64"]
    out = outcome(ws, "//:kernels", ["gfx1100"], "-c", "opt", *(f"--copt={f}" for f in flags))
    assert "loads on 1 of 1 simulated GPU." in out


def test_a_toolchain_from_labels_needs_the_runtime_and_says_so(ws, llvm):
    ws.module('register_toolchains("//loads:own")')
    more = """
load("@amdgpu_targets//amdgpu:toolchain.bzl", "amdgpu_toolchain")
amdgpu_toolchain(
    name = "own",
    clang = "clang-22",
    lld = "lld",
    llvm_version = 22,
    rocm_libraries = glob(["*.so"], allow_empty = True),
)
"""
    for name in ("clang-22", "lld"):
        ws.write(f"loads/{name}", f'#!/bin/sh\nexec "{llvm}/bin/{name}" "$@"\n')
        (ws.path / "loads" / name).chmod(0o755)
    out = outcome(ws, "//:kernels", ["gfx1100"], status=3, more=more)
    assert "NOT TESTED: the AMDGPU toolchain has no libhsa-runtime64.so" in out

    for name in ("libamdhip64.so", "libhsa-runtime64.so"):
        (ws.path / "loads" / name).symlink_to(llvm / "lib" / name)
    assert "//:kernels loads on 1 of 1" in outcome(ws, "//:kernels", ["gfx1100"], more=more)


def test_it_is_skipped_while_amdgpu_is_off(ws):
    other = 'sh_test(name = "other", srcs = ["other.sh"])'
    ws.write("loads/BUILD.bazel", BUILD.format(library="//:kernels", gpus=["gfx1100"]) + other)
    ws.write("loads/other.sh", "#!/bin/sh\n")
    (ws.path / "loads/other.sh").chmod(0o755)
    assert "//loads:t SKIPPED" in " ".join(
        ws.bazel("test", "//loads:all", families("none")).split()
    )


def test_a_mistyped_gpu_is_an_error(ws):
    assert "gpus: " in outcome(ws, "//:kernels", ["gfx11000"], status=1)


LINKED = """
load("@amdgpu_targets//amdgpu:hip.bzl", "hip_binary", "hip_library")
load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_shared_library")
hip_library(name = "kernels", srcs = ["k.hip"], alwayslink = True)
hip_binary(name = "app", srcs = ["main.c"], deps = [":kernels"])
cc_binary(name = "extension.so", srcs = ["extension.c"], deps = [":kernels"], linkshared = True)
cc_shared_library(name = "shared", deps = [":kernels"])
"""
KERNELS = """
#include <hip/hip_runtime.h>
__global__ void everywhere() {}
#if !defined(__gfx1101__) || !defined(LOSE)
__global__ void picky() {}
__device__ int counter;
int* used_by_the_host() { return &counter; }
#endif
"""


@pytest.fixture
def linked(ws):
    ws.write("loads/k.hip", KERNELS)
    ws.write("loads/main.hip", "int main() {}")
    ws.write("loads/main.c", "int main() { return 1; }")
    ws.write("loads/extension.c", "extern int _Py_NoneStruct; int f() { return _Py_NoneStruct; }")

    def load(library, *flags, status=0, more=""):
        gpus = ["gfx1100", "gfx1101"]
        flags = families(",".join(gpus)), *flags
        return outcome(ws, library, gpus, *flags, status=status, more=LINKED + more)

    return load


@pytest.mark.parametrize("target", ["app", "extension.so", "shared"])
def test_it_starts_each_kind_of_linked_file(linked, target):
    assert "gfx1101 loaded 2 kernels and 1 variable" in linked(f":{target}")


def test_a_name_that_only_the_host_has_fails_it_unless_it_is_optional(linked):
    flags = "--@amdgpu_targets//:copt=-DLOSE", "--@amdgpu_targets//:checks=off"
    more = """
hip_binary(name = "other", deps = [":kernels"], srcs = ["main.hip"], optional_kernels = ["*"])
hip_binary(name = "meant", srcs = ["k.hip", "main.c"], optional_kernels = ["picky", "counter"])
"""
    out = linked(":other", *flags, status=3, more=more)
    assert "gfx1101 FAILED other registers what HIP misses: _Z5pickyv, counter (" in out
    assert "loads on 1 of 2" in out
    assert "gfx1101 loaded 1 kernel of meant" in linked(":meant", *flags, more=more)


def test_a_library_that_is_not_in_the_runfiles_fails_it(linked):
    more = """
cc_binary(name = "libaside.so", srcs = ["main.c"], linkshared = True,
          linkopts = ["-Wl,-soname,libaside.so"])
hip_binary(name = "needy", srcs = ["main.c"], deps = [":kernels"],
           additional_linker_inputs = [":libaside.so"],
           linkopts = ["-Wl,--no-as-needed", "$(location :libaside.so)"])
"""
    assert "the loader does not find libaside.so" in linked(":needy", status=3, more=more)


def test_with_a_stub_for_the_runtime_it_loads_the_bundles(ws, linked):
    names = ["RegisterFatBinary", "UnregisterFatBinary", "RegisterFunction", "RegisterVar"]
    names = [f"__hip{name}" for name in [*names, "PopCallConfiguration"]] + ["hipLaunchKernel"]
    ws.write("loads/stub.c", "".join(f"void {name}() {{}}" for name in names))
    more = 'cc_library(name = "stub", srcs = ["stub.c"], visibility = ["//visibility:public"])'
    out = linked(":app", "--@amdgpu_targets//:hip_runtime=//loads:stub", more=more)
    assert "its bundles are loaded, and it is not started" in out
    assert "loads on 2 of 2" in out


def test_it_runs_on_a_users_python_3_9(ws, linked):
    ws.module('bazel_dep(name = "rules_python")', 'register_toolchains("//old:toolchain")')
    ws.write(
        "old/BUILD.bazel",
        f"""
load("@rules_python//python:defs.bzl", "py_runtime", "py_runtime_pair")
py_runtime(name = "runtime", interpreter_path = "{tool("python-3.9")}", python_version = "PY3")
py_runtime_pair(name = "pair", py3_runtime = ":runtime")
toolchain(name = "toolchain", toolchain = ":pair",
          toolchain_type = "@rules_python//python:toolchain_type")
""",
    )
    for library in (":extension.so", "//:kernels"):
        assert "loads on 2 of 2" in linked(library)
    assert "python3.9" in (ws.path / "bazel-bin/loads/t.sh").read_text()
