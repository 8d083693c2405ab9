"""Follows what docs/migrating.md says of XLA's sources."""

import re

from tests.integration.workspace import ROOT, families
from tests.support import CodeObject

PAGE = (ROOT / "docs/migrating.md").read_text()
BUILD = """
load("@amdgpu_targets//amdgpu:hip.bzl", "hip_binary")
hip_binary(name = "moved.so", srcs = ["moved.cu.cc"], deps = ["//rocm"], linkshared = True, {})
"""
# It uses `threadIdx` before it includes anything.
SOURCE = """
extern "C" __global__ void halve(float* values) { values[threadIdx.x] /= 2; }
#include "rocm/include/hip/hip_fp16.h"
__half zero;
"""


def test_a_source_of_xla_builds_unchanged_and_flushes_denormals(ws, tmp_path):
    listing = re.search(r"(?s)# rocm/BUILD\.bazel\n(.*?)```", PAGE)[1]
    ws.write("rocm/BUILD.bazel", 'load("@rules_cc//cc:defs.bzl", "cc_library")\n' + listing)
    ws.write("xla/BUILD.bazel", BUILD.format(re.search(r"wrapper adds . `(copts.*?)`", PAGE)[1]))
    ws.write("xla/moved.cu.cc", SOURCE)
    (library,) = ws.outputs("//xla:moved.so", families("gfx942")).iterdir()
    data = library.read_bytes()
    (tmp_path / "k.hsaco").write_bytes(data[data.index(b"\x7fELF\2\1\1\x40") :])
    float_denorm_mode_32 = CodeObject(tmp_path / "k.hsaco").descriptors["halve"][50] & 3
    assert float_denorm_mode_32 == 0
