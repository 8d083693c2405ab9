"""Stand-ins for other `cc` toolchains. They have those toolchains' options, and real compilers."""

import os
import re
import subprocess

from tests.integration.workspace import installed

CLANGS, LIBCXX, SYSROOT = "cc/lib/clang/18", "cc/clang/18/libcxx", "cc/gcc/sysroot"
# Each name's options, as its own sources give them. None lists its folders for Bazel.
HERMETIC = {
    "toolchains_llvm": [
        *(f"--sysroot={SYSROOT}", "-resource-dir", CLANGS, "-idirafter", f"{CLANGS}/include"),
        *("-nostdinc++", "-cxx-isystem", LIBCXX),
    ],
    "llvm": [
        *("--sysroot=/dev/null", "-nostdlibinc", "-isystem", LIBCXX),
        *("-isystem", f"{SYSROOT}/usr/include"),
        *("-Xclang", "-internal-isystem", "-Xclang", f"{CLANGS}/include"),
    ],
    "rules_ml_toolchain": [
        *("-nostdinc", "-nostdinc++", f"-isystem {LIBCXX}", f"-isystem {CLANGS}/include"),
        f"-isystem {SYSROOT}/usr/include",
    ],
    "rule_based": [f"--sysroot={SYSROOT}", "-stdlib++-isystem", LIBCXX],
}
# Like rules_ml_toolchain's, this wrapper splits options. The machine's own g++ links.
CLANG = """#!/bin/bash
[[ " $* " == *" -c "* ]] || exec /usr/bin/g++ "$@" -Lcc/lib -l:libc++.a -l:libc++abi.a
words=()
for word; do
  [[ $word == "-isystem "* ]] && words+=(-isystem "${word#* }") || words+=("$word")
done
exec cc/bin/clang-18 --no-default-config -no-canonical-prefixes "${words[@]}"
"""
CROSS_GCC = """#!/bin/sh
export LD_LIBRARY_PATH={folder}/usr/lib/x86_64-linux-gnu
exec {folder}/usr/bin/aarch64-linux-gnu-{tool} {options} "$@"
"""
TOOLCHAIN = """
cc_toolchain_config(
    name = "{name}.config",
    abi_libc_version = "",
    abi_version = "",
    host_system_name = "",
    target_libc = "",
    toolchain_identifier = "",
    tool_paths = {{n: "/usr/bin/" + n for n in TOOLS}}
        | {{"gcc": "cc.sh"}},
    {config}
)
cc_toolchain(name = "{name}.tools", toolchain_config = "{name}.config", {files})
toolchain(
    name = "{name}",
    toolchain = "{name}.tools",
    toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
    target_compatible_with = ["@platforms//cpu:{cpu}"],
)
"""
START = """
load("@bazel_tools//tools/cpp:unix_cc_toolchain_config.bzl", "cc_toolchain_config")

TOOLS = ["ar", "cpp", "gcov", "ld", "llvm-cov", "nm", "objcopy", "objdump", "strip"]
filegroup(name = "files", srcs = glob(["**"]))
platform(name = "arm", constraint_values = ["@platforms//cpu:aarch64", "@platforms//os:linux"])
"""
# The C++ library's types cross between the two compilers, and a kernel needs clang's HIP wrappers.
USES = {
    "BUILD.bazel": """
load("@amdgpu_targets//amdgpu:hip.bzl", "hip_test")
load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(name = "word", srcs = ["word.cc"], linkstatic = True)
hip_test(name = "uses", srcs = ["uses.hip"], deps = [":word"])
""",
    "word.cc": '#include <string>\nstd::string word() { return "four"; }\n',
    "uses.hip": """#include <hip/hip_runtime.h>
#include <complex>
#include <string>
std::string word();
__global__ void square(std::complex<float>** z) { z[0] = new std::complex<float>(*z[1] * *z[1]); }
int main() { return word().size() != 4; }
""",
}


def _toolchain(name, cpu, config):
    kinds = ("all", "compiler", "dwp", "linker", "objcopy", "strip")
    files = ", ".join(f'{kind}_files = ":files"' for kind in kinds)
    attributes = ", ".join(f"{key} = {value!r}" for key, value in config.items())
    return TOOLCHAIN.format(name=name, cpu=cpu, config=attributes, files=files)


def _write_script(ws, name, text):
    ws.write(name, text)
    (ws.path / name).chmod(0o755)


def add_hermetic(ws, llvm):
    """The package //cc, with clang 18 and libc++ as files of the build; and a program in //uses."""
    prefix = installed("clang-18").parents[1]
    links = {"cc/bin/clang-18": prefix / "bin/clang-18", CLANGS: prefix / "lib/clang/18"}
    links |= {LIBCXX: prefix / "include/c++/v1"}
    links |= {f"{SYSROOT}/usr/include": llvm / "x86_64-conda-linux-gnu/sysroot/usr/include"}
    loaded = subprocess.run(["ldd", prefix / "bin/clang-18"], capture_output=True, text=True).stdout
    names = [*re.findall(rf"(\S+) => {prefix}/", loaded), "libc++.a", "libc++abi.a"]
    links |= {f"cc/lib/{name}": prefix / "lib" / name for name in names}
    for link, target in links.items():
        (ws.path / link).parent.mkdir(parents=True, exist_ok=True)
        (ws.path / link).symlink_to(target)
    _write_script(ws, "cc/cc.sh", CLANG)

    config = {"compiler": "clang", "cpu": "k8", "target_system_name": "x86_64-unknown-linux-gnu"}
    toolchains = [
        _toolchain(name, "x86_64", config | {"compile_flags": options})
        for name, options in HERMETIC.items()
    ]
    ws.write("cc/BUILD.bazel", START + "".join(toolchains))
    for name, text in USES.items():
        ws.write(f"uses/{name}", text)


def add_cross(ws):
    """The package //cc, with Debian's GCC for aarch64 under two vague names of its target."""
    folder = installed("aarch64-gcc")
    script = CROSS_GCC.format(folder=folder, tool="g++", options=f"--sysroot={folder}")
    _write_script(ws, "cc/cc.sh", script)
    asked = [ws.path / "cc/cc.sh", "-E", "-v", "-xc++", os.devnull]
    listed = subprocess.run(asked, capture_output=True, text=True).stderr
    folders = [os.path.normpath(path) for path in re.findall(r"(?m)^ (/\S+)$", listed)]
    config = {"compiler": "gcc", "cpu": "aarch64", "builtin_sysroot": str(folder)}
    config |= {"cxx_builtin_include_directories": folders}
    toolchains = [
        _toolchain(name, "aarch64", config | {"target_system_name": name})
        for name in ("local", "aarch64")
    ]
    ws.write("cc/BUILD.bazel", START + "".join(toolchains))
