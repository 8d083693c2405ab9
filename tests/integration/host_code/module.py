"""Puts the sources of this folder into a module, and chooses its `cc` toolchain."""

from pathlib import Path

from tests.integration.workspace import families

LOADS = """
load("@amdgpu_targets//amdgpu:hip.bzl", "hip_binary", "hip_library", "hip_test")
load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")
"""


def call(rule, **attrs):
    return f"{rule}({', '.join(f'{key} = {value!r}' for key, value in attrs.items())})"


def copy_sources(ws, build_file='exports_files(glob(["*"]))'):
    for file in Path(__file__).parent.iterdir():
        if file.is_file():
            ws.write(f"host/{file.name}", file.read_bytes())
    ws.write("host/BUILD.bazel", build_file)


def toolchain_flags(compiler, ws, llvm):
    if compiler == "gcc":
        return [families("gfx1100")]
    # Without conda's configuration, this clang uses the machine's C and C++ libraries.
    script, clang = ws.folder / "clang", max(llvm.glob("bin/clang-[0-9]*"))
    script.write_text(
        f'#!/bin/sh\nexec {clang} --no-default-config --gcc-toolchain=/usr --sysroot=/ "$@"\n'
    )
    script.chmod(0o755)
    return [families("gfx1100"), f"--repo_env=CC={script}"]
