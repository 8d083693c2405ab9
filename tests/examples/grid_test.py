"""The blit example numbers its work-items right when the last workgroup is partial.

Its IR for the GPU is compiled for the host, with functions in place of the intrinsics.
"""

import re

import pytest

from tests.support import run, tool


def for_the_host(ir):
    ir = re.sub(r"(?m)^(target|attributes) .*| addrspace\(4\)| #\d+", "", ir)
    return re.sub(r"@llvm\.amdgcn\.([\w.]+)", lambda m: "@host_" + m[1].replace(".", "_"), ir)


@pytest.mark.parametrize("version", [19, 22, 23])
def test_each_work_item_has_its_own_index(tmp_path, version):
    clang = [tool(f"clang-{version}"), "--no-default-config", "-w"]
    device = ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib", "-ffreestanding", "-O2"]
    ir = run(*clang, *device, "-S", "-emit-llvm", "examples/blit/grid.c", "-o", "-")
    run(*clang, "-c", "-fPIC", "-xir", "-", "-o", tmp_path / "grid.o", input=for_the_host(ir))
    run(tool("cc"), "tests/examples/dispatch.c", tmp_path / "grid.o", "-o", tmp_path / "run")
    assert run(tmp_path / "run").split() == [str(index) for index in range(100)]
