"""`check` gives a plain yes for exactly the files that the real HIP loads."""

import pytest

from amdgpu_targets._simulator.probe import Module, Status
from tests.cli.shipped import make
from tests.cli.shipped.make import (
    KERNEL,
    bundle,
    clang,
    code_object,
    compress,
    folder,
    with_undefined,
)
from tests.loading.releases import RELEASES
from tests.loading.simulated import load_on

KINDS = ["hip", "hipv4", "hcc", "openmp", "sycl"]
TRIPLES = [
    "amdgcn-amd-amdhsa",
    "amdgcn-amd-amdhsa-unknown",
    "amdgcn-amd-amdhsa-llvm",
    "amdgcn-amd-amdpal-",
    "amdgpu11.00-amd-amdhsa-",
]


def bundles(code):
    labels = [f"{kind}-amdgcn-amd-amdhsa--gfx1100" for kind in KINDS]
    labels += [f"hipv4-{triple}-gfx1100" for triple in TRIPLES]
    plain = {label: bundle({label: code}) for label in labels}
    plain["a skipped label first"] = bundle({labels[-1]: code, "gfx1100": code})
    for count in (50, 100):
        others = {f"openmp-nvptx64-amd-cuda--sm_{n}": b"" for n in range(count)}
        plain[f"{count} entries"] = bundle({"gfx1100": code, **others})
    files = plain | {f"compressed {name}": compress(data, 2, 1) for name, data in plain.items()}
    for version in (1, 2, 3):
        for method in (0, 1):
            # Format 1 states no total, so HIP reads past its end.
            data = compress(bundle({"gfx1100": code}), version, method) + bytes(len(code))
            files[f"format {version}, method {method}"] = data
    return files


def code_objects(code):
    only_descriptors = ["-nogpulib", "-Wl,--version-script=map", "-xc"]
    target = ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx1100"]
    return {
        "undefined function": with_undefined("int helper(int)", "helper(1)"),
        "undefined variable": with_undefined("extern int value", "value"),
        "undefined and weak": with_undefined("extern __attribute__((weak)) int value", "value"),
        "undefined and unused": with_undefined('asm(".globl value")', "1"),
        "no segments": code[:56] + bytes(2) + code[58:],
        "no metadata": code.replace(b"AMDGPU\0", b"OTHER.\0"),
        "hidden function": clang(
            KERNEL, *target, *only_descriptors, files={"map": b"{ global: *.kd; local: *; };"}
        ),
        "offload binary": make.offload_binary({("amdgcn-amd-amdhsa", "gfx1100"): code}, 1),
    }


@pytest.mark.parametrize("release", RELEASES)
def test_check_agrees_with_hip(cli, tmp_path, release):
    code = code_object("gfx1100")
    files = bundles(code) | code_objects(code)
    folder(tmp_path, files)
    results = load_on("gfx1100", release, [Module(tmp_path / name, ["one"]) for name in files])
    loads = {n: r["HIP"].status == Status.LOADED for n, r in zip(files, results, strict=True)}
    said = {n: cli("check", tmp_path / n, "--gpus", "gfx1100", "--rocm", release) for n in files}
    assert {name: done.out == "gfx1100  yes  gfx1100\n" for name, done in said.items()} == loads
    assert set(loads.values()) == {True, False}
