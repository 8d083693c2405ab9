"""Our figures for a kernel are those that LLVM reports when it compiles it."""

import random
import re
import subprocess

import pytest

from amdgpu_targets import processors
from amdgpu_targets._formats.code_object import CodeObject
from amdgpu_targets._formats.region import Region
from amdgpu_targets._formats.resources import resources
from tests.support import LLVM_RELEASES, tool

KERNELS = 48
REMARKS = {
    "occupancy": r"Occupancy \[waves/SIMD\]",
    "sgprs": r"(?:Total)?SGPRs",
    "lds_bytes": r"LDS Size \[bytes/block\]",
    "scratch_bytes": r"ScratchSize \[bytes/lane\]",
}


def kernel(number, p, rng):
    """One that is often limited by a single thing, so that no limit hides behind another."""
    registers = [f"v{rng.randrange(256) if rng.random() < 0.3 else 0}"]
    if rng.random() < 0.3:
        registers.append(f"s{rng.randrange(30, min(p.sgpr_addressable - 8, 100))}")
    if p.agpr_addressable and rng.random() < 0.2:
        registers.append(f"a{rng.randrange(256)}")
    head, body = "", [f'call void asm sideeffect "", "~{{{name}}}"()' for name in registers]
    if rng.random() < 0.5:
        size = p.lds_bytes // rng.randrange(1, 40) - rng.randrange(64)
        head = f"@lds{number} = addrspace(3) global [{size} x i8] poison\n"
        body.append(f"store volatile i8 1, ptr addrspace(3) @lds{number}")

    largest = rng.choice([32, 64, 96, 128, 192, 256, 256, 320, 512, 768, 1024])
    if len(registers) > 1 or registers != ["v0"]:
        largest = min(largest, 256)  # a larger workgroup could not have the registers
    is_fixed = rng.random() < 0.25
    attributes = f'"amdgpu-flat-work-group-size"="{largest if is_fixed else 1},{largest}"'
    if rng.random() < 0.15:
        attributes += f' "amdgpu-waves-per-eu"="2,{rng.randrange(2, 8)}"'
    if is_fixed:
        attributes += f" !reqd_work_group_size !{{i32 {largest}, i32 1, i32 1}}"
    lines = [f"{head}define amdgpu_kernel void @k{number}() {attributes} {{", *body, "ret void }\n"]
    return "\n".join(lines)


def records_mode(p):
    """LLVM 23 marks every gfx13 kernel as in CU mode, whichever it was compiled for."""
    return "gfx13-insts" not in p.backend_features


def cases():
    for llvm in LLVM_RELEASES:
        for p in processors():
            if p.llvm_since <= llvm <= (p.llvm_until or llvm):
                modes = [f"wavefrontsize{size}" for size in p.wave_sizes]
                if p.wgp_mode and records_mode(p):
                    modes.append("cumode")
                yield from (pytest.param(llvm, p, m, id=f"{llvm}-{p.name}-{m}") for m in modes)


@pytest.mark.parametrize(("llvm", "p", "mode"), list(cases()))
def test_figures_agree_with_llvm(llvm, p, mode):
    rng = random.Random(f"{llvm} {p.name} {mode}")
    source = "".join(kernel(number, p, rng) for number in range(KERNELS))
    source += f'!llvm.ident = !{{!0}}\n!0 = !{{!"clang version {llvm}.1.0"}}\n'
    version = 6 if p.is_generic or not records_mode(p) else rng.choice([4, 5, 6])
    command = [tool(f"clang-{llvm}"), "-cc1", "-triple", "amdgcn-amd-amdhsa", "-target-cpu", p.name]
    command += ["-target-feature", f"+{mode}", "-mllvm", f"--amdhsa-code-object-version={version}"]
    command += ["-Rpass-analysis=kernel-resource-usage", "-emit-obj", "-x", "ir", "-o", "-", "-"]
    done = subprocess.run(command, input=source.encode(), capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()

    found = resources(CodeObject(Region.of(done.stdout)), p._asdict())
    assert len(found) == KERNELS
    for key, remark in REMARKS.items():
        reported = re.findall(rf" {remark}: (\d+)", done.stderr.decode())
        assert [getattr(kernel, key) for kernel in found] == list(map(int, reported)), key
