"""The audit of twins on the back end of AMD's fork. AMD's wheels hold libLLVM, and no clang."""

import functools
import re
import subprocess
import sys
from pathlib import Path

import pytest

from amdgpu_targets._audit import programs
from amdgpu_targets._audit.backend import features_by_inlining
from amdgpu_targets._audit.kinship import is_renamed_copy
from amdgpu_targets._table.data_files import read_data
from amdgpu_targets._table.table import table
from tests.support import tool

# ROCm's release -> its LLVM, and how many GPUs there are the twin of an earlier one.
RELEASES = {"7.0": (20, 14), "7.2": (22, 14), "10.0": (23, 16)}


class Fork:
    def __init__(self, rocm):
        self.rocm = rocm
        self.compiled = functools.cache(self.compile)
        listing = self.run("help").stderr.decode()
        self.processors = re.findall(r"^  (gfx\S+) +- Select", listing, re.MULTILINE)
        self.features = features_by_inlining(listing, self.optimize, self.processors)

    def run(self, *command, source=""):
        script = Path(__file__).with_name("libllvm.py")
        argv = [sys.executable, script, tool(f"amd-libllvm-{self.rocm}"), *command]
        done = subprocess.run(argv, input=source.encode(), capture_output=True, check=False)
        assert done.returncode == 0, done.stderr.decode()
        return done

    def optimize(self, source):
        return self.run("optimize", source=source).stdout.decode()

    def compile(self, name, features):
        return self.run("compile", name, source=programs.module(features)).stdout

    def differences(self, twin_name, first_name):
        twin, first = (table().processors[name] for name in (twin_name, first_name))
        found = set(self.features[twin.name] ^ self.features[first.name])
        own, shared = (self.compiled(p.name, first.capabilities) for p in (twin, first))
        if not is_renamed_copy(own, twin, shared, first):
            found.add("other bytes")
        return found


@pytest.fixture(scope="module", params=RELEASES)
def fork(request):
    return Fork(request.param)


def test_twins_get_the_same_code(fork):
    llvm, count = RELEASES[fork.rocm]
    assert int(fork.run("version").stdout) == llvm
    assert llvm in read_data("llvm.toml")["twins_audited"]
    twins = [p for p in table().current if p.twin_of and p.name in fork.processors]
    found = {p.name: fork.differences(p.name, p.twin_of) for p in twins}
    assert {name: some for name, some in found.items() if some} == {}
    assert len(twins) == count


def test_gpus_that_are_no_twins_differ(fork):
    assert fork.differences("gfx1101", "gfx1100") == {"user-sgpr-init16-bug", "other bytes"}
    # None of the kernels shows this difference.
    assert {"fma-mix-insts", "mad-mix-insts"} <= fork.differences("gfx904", "gfx900")
