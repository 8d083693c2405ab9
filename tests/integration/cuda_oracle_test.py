"""nvcc says what a CUDA source means. The converted source must mean the same, with each HIP."""

import re
import shutil
from pathlib import Path

import pytest

from tests.integration.cuda import compilers, oracle
from tests.integration.cuda.compilers import ROCMS
from tests.integration.cuda.expressions import LABELLED, ON_BOTH, ON_DEVICE

SOURCES = Path(__file__).with_name("cuda")
AS_NVCC = {"arch": 800, "version": [12, 6, 0]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return Path(shutil.copytree(SOURCES, tmp_path_factory.mktemp("cuda") / "sources"))


@pytest.fixture(scope="module")
def host(folder):
    source = oracle.host_source(folder, ON_BOTH)
    return source, dict(zip(ON_BOTH, oracle.nvcc_on_host(source), strict=True))


@pytest.fixture(scope="module")
def device(folder, host):
    """Where nvcc leaves a value to the GPU, its host code gives it."""
    source, wanted = oracle.device_source(folder, ON_DEVICE), {}
    otherwise = {expression: value for expression, (_, value) in host[1].items()} | LABELLED
    for expression, (kind, value) in zip(ON_DEVICE, oracle.nvcc_on_device(source), strict=True):
        wanted[expression] = kind, otherwise.get(expression) if value is None else value
    return source, wanted


@pytest.fixture(scope="module")
def printed(folder):
    return compilers.run(compilers.nvcc(folder / "prints.cu"))


@pytest.fixture(scope="module")
def ptx(folder):
    return compilers.nvcc(folder / "kernels.cu", "-ptx").read_text()


@pytest.mark.parametrize("rocm", ROCMS)
def test_host_code_prints_the_same(folder, printed, rocm):
    converted = compilers.hipify(folder / "prints.cu", rocm, **AS_NVCC)
    assert "0.75 5000000000" in printed
    assert compilers.run(compilers.host_program(converted, rocm)) == printed


@pytest.mark.parametrize("rocm", ROCMS)
def test_host_expressions_have_the_same_type_and_value(host, rocm):
    source, wanted = host
    assert dict(zip(ON_BOTH, oracle.ours_on_host(source, rocm), strict=True)) == wanted


@pytest.mark.parametrize(("rocm", "gpu"), [(ROCMS[0], "gfx942"), (ROCMS[1], "gfx1100")])
def test_device_expressions_have_the_same_type_and_value(device, rocm, gpu):
    source, wanted = device
    found = dict(zip(ON_DEVICE, oracle.ours_on_device(source, rocm, gpu), strict=True))
    assert {key: found[key][0] for key in found} == {key: wanted[key][0] for key in found}
    folded = [key for key in found if None not in (found[key][1], wanted[key][1])]
    assert {key: found[key] for key in folded} == {key: wanted[key] for key in folded}
    assert len(folded) > 0.95 * len(found)
    assert found["min(7, 64u) / 2 * 2"][1] == 6


@pytest.mark.parametrize(("rocm", "gpu"), [(rocm, "gfx942") for rocm in ROCMS])
def test_kernels_keep_their_meaning(folder, ptx, rocm, gpu):
    converted = compilers.hipify(folder / "kernels.cu", rocm, **AS_NVCC)
    as_pytorch = ["-D__HIP_NO_HALF_CONVERSIONS__", "-D__HIP_NO_HALF_OPERATORS__"]
    ir = compilers.device_ir(converted, rocm, gpu, "-Wall", "-Wextra", "-Werror", *as_pytorch)
    kernels = dict(re.findall(r"(?s)amdgpu_kernel void @(\w+)(.*?)\n}", ir))
    assert "WARP_SZ" in ptx
    assert re.search(r", 800;", ptx)
    assert "store i32 832," in kernels["architecture"]
    assert "mul.rn.f32" in ptx
    assert re.findall(r"= (f\w+(?: contract)?) ", kernels["unfused"]) == ["fmul", "fadd"]
    assert re.search(r"(?s)ballot.i64.* and i32 %\w+, 32\n.* lshr i64", kernels["votes"])
