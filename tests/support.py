"""Finds tools, and reads code objects without the product's own readers."""

import functools
import os
import runpy
import shutil
import subprocess
from pathlib import Path

from elftools.elf.elffile import ELFFile

import amdgpu_targets
from amdgpu_targets._table.data_files import read_data

DATA = Path("tests/data")

# `bazel test` takes a sample. .ci/run repeats the tests that have the tag `matrix` with everything.
FULL = os.environ.get("AMDGPU_TEST_MATRIX") == "full"
_AUDITED = [int(release) for release in read_data("llvm.toml")["releases"]]
LLVM_RELEASES = _AUDITED if FULL else _AUDITED[-1:]


def tool(name):
    path = os.pathsep.join(filter(None, map(os.environ.get, ("AMDGPU_TEST_PATH", "PATH"))))
    found = shutil.which(name, mode=os.F_OK, path=path)
    assert found, f"this test needs {name}: run it with ./bazelw, or put it in $AMDGPU_TEST_PATH"
    return os.path.realpath(found)


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def typed_selections(which):
    cases = runpy.run_path(str(DATA / "selections.bzl"))[which]
    return {text.encode("latin-1").decode(): expected for text, expected in cases.items()}


def audited_processors():
    """Those that an audited compiler has. The table also has some from a later LLVM."""
    newest = max(map(int, read_data("llvm.toml")["releases"]))
    return [p for p in amdgpu_targets.processors() if p.llvm_since <= newest]


@functools.cache
def every_target_id(signs=("", "+", "-"), generics=True):
    """Each current, audited processor with each way to give its settings one of `signs`."""
    result = []
    for p in audited_processors():
        if not p.replaced_by and (generics or not p.is_generic):
            ids = [p.name]
            for name in p.settings:
                ids = [f"{done}:{name}{sign}" if sign else done for done in ids for sign in signs]
            result += ids
    return result


def expected_flags(target_id):
    name, *settings = target_id.split(":")
    p = amdgpu_targets.processor(name)
    flags = p.elf_mach | p.generic_version << 24
    for setting, shift in (("xnack", 8), ("sramecc", 10)):
        if getattr(p, setting) != "none":
            flags |= (
                3 if f"{setting}+" in settings else 2 if f"{setting}-" in settings else 1
            ) << shift
    return flags


class CodeObject:
    def __init__(self, path):
        with open(path, "rb") as file:
            elf = ELFFile(file)
            assert (elf["e_machine"], elf["e_type"]) == ("EM_AMDGPU", "ET_DYN")
            self.flags = elf["e_flags"]
            self.sections = {section.name: section.data() for section in elf.iter_sections()}
            self.symbols = {s.name for s in elf.get_section_by_name(".symtab").iter_symbols()}
            dynamic = list(elf.get_section_by_name(".dynsym").iter_symbols())[1:]
            self.exported = {symbol.name for symbol in dynamic}
            self.descriptors, self.code = {}, {}
            for symbol in dynamic:
                if symbol.name.endswith(".kd"):
                    file.seek(next(elf.address_offsets(symbol["st_value"])))
                    self.descriptors[symbol.name.removesuffix(".kd")] = file.read(64)
                elif symbol["st_info"]["type"] == "STT_FUNC":
                    file.seek(next(elf.address_offsets(symbol["st_value"])))
                    self.code[symbol.name] = file.read(symbol["st_size"])
        self.kernels = set(self.descriptors)
        assert {f"{kernel}.kd" for kernel in self.kernels} <= self.symbols

    def wave_size(self, kernel):
        return 32 if self.descriptors[kernel][57] & 4 else 64

    def vgpr_blocks(self, kernel):
        return (self.descriptors[kernel][48] & 0x3F) + 1


def code_objects(folder, library):
    """A library's code objects in a folder, by the target ID in their file names."""
    paths = Path(folder).glob(f"{library}.*.hsaco")
    return {
        path.suffixes[-2][1:]
        .replace("-xnack", ":xnack")
        .replace("-sramecc", ":sramecc"): CodeObject(path)
        for path in paths
    }


def assert_built(folder, library, target_ids, kernels):
    """Exactly these code objects exist, and each is what its name says."""
    built = code_objects(folder, library)
    assert {name: found.flags for name, found in built.items()} == {
        name: expected_flags(name) for name in target_ids
    }
    assert all(found.kernels == set(kernels) for found in built.values())
    return built
