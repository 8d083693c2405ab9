"""Holds our own readers equal to pyelftools, msgpack and clang."""

import contextlib
import io
import re
from pathlib import Path

import msgpack
import pytest
from elftools.elf.elffile import ELFFile
from hypothesis import given
from hypothesis import strategies as st

from amdgpu_targets import TargetError
from amdgpu_targets._formats import bitcode, elf, messagepack
from amdgpu_targets._formats.code_object import CodeObject
from amdgpu_targets._formats.region import Region
from tests import support
from tests.support import run, tool

BUILT = sorted(Path("examples/languages").glob("languages.*.hsaco"))
SOURCE = """
__attribute__((noinline, used)) static int hidden(int x) { return x * x; }
int elsewhere(int);
__attribute__((weak)) int plain(int x) { return hidden(x) + elsewhere(x); }
__attribute__((amdgpu_kernel)) void kernel_é(int* p) { *p = plain(*p); }
"""
EDITS = st.lists(st.tuples(st.integers(0, 20_000), st.binary(min_size=1, max_size=8)), max_size=4)


def clang(path, version, *options):
    run(tool(f"clang-{version}"), "-nogpulib", "-xc", "-", "-o", path, *options, input=SOURCE)
    return path.read_bytes()


def damaged(data, edits):
    data = bytearray(data)
    for offset, noise in edits:
        offset %= len(data)
        data[offset : offset + len(noise)] = noise
    return bytes(data)


@pytest.mark.parametrize("triple", ["i386-linux", "x86_64-linux", "mips-linux", "s390x-linux"])
def test_sections_in_each_class_and_byte_order(tmp_path, triple):
    data = clang(tmp_path / "o", 22, "-c", f"--target={triple}", "-w")
    ours, theirs = elf.Elf(Region.of(data)), ELFFile(io.BytesIO(data))
    assert ours.header.flags == theirs["e_flags"]
    assert len(ours.sections) == theirs.num_sections()
    for section in list(theirs.iter_sections())[1:]:
        found = ours.find_section(section.name)
        assert (found.offset, found.size) == (section["sh_offset"], section["sh_size"])


@pytest.mark.parametrize("path", BUILT, ids=lambda path: path.name)
def test_symbols_metadata_and_descriptors(path):
    data = path.read_bytes()
    ours, theirs = CodeObject(Region.of(data)), ELFFile(io.BytesIO(data))
    for kind, name in ((elf.SHT_SYMTAB, ".symtab"), (elf.SHT_DYNSYM, ".dynsym")):
        assert [(s.name, s.value, s.size, s.type == elf.STT_FUNC) for s in ours.symbols(kind)] == [
            (s.name, s["st_value"], s["st_size"], s["st_info"]["type"] == "STT_FUNC")
            for s in theirs.get_section_by_name(name).iter_symbols()
        ]
    notes = theirs.get_section_by_name(".note").iter_notes()
    assert ours.metadata == [msgpack.unpackb(note["n_descdata"]) for note in notes]

    other = support.CodeObject(path)
    assert set(ours.kernels) == other.kernels
    assert {name: ours.descriptor(kd)[:2] for name, kd in ours.descriptors().items()} == {
        name: (other.wave_size(name), other.vgpr_blocks(name)) for name in other.kernels
    }


def test_relocations(tmp_path):
    data = clang(tmp_path / "o", 22, "-c", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx90a")
    expected = [
        (section["sh_info"], row["r_offset"], row["r_info_sym"])
        for section in ELFFile(io.BytesIO(data)).iter_sections("SHT_RELA")
        for row in section.iter_relocations()
    ]
    assert list(elf.Elf(Region.of(data)).relocations()) == expected != []


@given(
    st.recursive(
        st.none()
        | st.booleans()
        | st.integers(-(2**63), 2**64 - 1)
        | st.floats(allow_nan=False)
        | st.text()
        | st.binary()
        | st.sampled_from(["x" * 300, b"x" * 70_000, "x" * 70_000, [0] * 20]),
        lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
        max_leaves=20,
    )
)
def test_messagepack(value):
    assert messagepack.unpack(msgpack.packb(value)) == value


@pytest.mark.parametrize("data", [b"", b"\xc1", b"\xdd\xff\xff\xff\xff", b"\x91" * 5000 + b"\0"])
def test_bad_messagepack(data):
    with pytest.raises(TargetError, match="MessagePack"):
        messagepack.unpack(data)


@pytest.mark.parametrize("version", [19, 22, 23])
def test_bitcode_says_what_its_text_says(tmp_path, version):
    options = ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx1010:xnack+", "-mwavefrontsize64", "-g"]
    text = clang(tmp_path / "ll", version, "-S", "-emit-llvm", *options).decode()
    found = bitcode.functions(clang(tmp_path / "bc", version, "-c", "-emit-llvm", *options))
    assert {f.name: (f.is_kernel, f.is_external) for f in found} == {
        "hidden": (False, False),
        "plain": (False, True),
        "kernel_é": (True, True),
    }
    features = re.search(r'"target-features"="(.*?)"', text)[1]
    assert {(f.processor, ",".join(f.features)) for f in found} == {("gfx1010", features)}


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    path = tmp_path_factory.mktemp("bitcode") / "bc"
    return clang(path, 22, "-c", "-emit-llvm", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx900")


@given(EDITS)
def test_damaged_bitcode_is_read_or_refused(module, edits):
    with contextlib.suppress(TargetError):
        assert all(isinstance(f.name, str) for f in bitcode.functions(damaged(module, edits)))


@given(EDITS)
def test_a_damaged_code_object_is_read_or_refused(edits):
    with contextlib.suppress(TargetError):
        found = CodeObject(Region.of(damaged(BUILT[0].read_bytes(), edits)))
        assert all(isinstance(name, str) for name in found.kernels)
        assert all(found.descriptor(symbol).vgpr_blocks for symbol in found.descriptors().values())
