"""Programs, libraries and object files, for Linux and Windows."""

import json
import struct

import pytest

from tests.cli.shipped import make
from tests.cli.shipped.make import WINDOWS, code_object, hip_object, with_sections

AMD = "amdgcn-amd-amdhsa"


def bitcode(gpu):
    return code_object(gpu, "-c", "-emit-llvm")


def answers(done):
    return [line.split()[1] for line in done.lines if not line.startswith("fix:")]


@pytest.mark.parametrize(
    "link", [None, ["-shared", "-Wl,/noentry"], ["-Wl,/entry:start,/subsystem:console"]]
)
@pytest.mark.parametrize("options", [(), ("--offload-compress",)])
def test_windows_objects_dlls_and_programs(on, link, options):
    data = hip_object("gfx1100", "gfx1151", options=(WINDOWS, *options))
    data = make.windows_image(data, *link) if link else data
    assert on("inspect", data) == (0, "gfx1100\ngfx1151\n", "")
    assert answers(on("check", data, "--gpus", "gfx1151,gfx1201")) == ["yes", "no"]


def test_a_windows_object_with_very_many_sections(on):
    more = "".join(f'.section .s{n}, "r"\n' for n in range(66_000))
    fat_binary = make.bundle({"gfx1100": code_object("gfx1100")})
    data = with_sections({".hip_fatbin": fat_binary}, WINDOWS, more=more)
    assert data.startswith(b"\0\0\xff\xff")
    assert on("inspect", data).lines == ["gfx1100"]


@pytest.mark.parametrize("target", [(), (WINDOWS,)])
@pytest.mark.parametrize("style", ["sections", 1, 2])
def test_unlinked_rdc_objects(on, style, target):
    if style == "sections":
        sections = {
            f"__CLANG_OFFLOAD_BUNDLE__hip-{AMD}--gfx90a": bitcode("gfx90a"),
            "__CLANG_OFFLOAD_BUNDLE__host-x86_64-unknown-linux-gnu-": b"\0",
        }
    else:
        images = {("nvptx64-nvidia-cuda", "sm_80"): b"ptx", (AMD, "gfx90a"): bitcode("gfx90a")}
        sections = {".llvm.offloading": make.offload_binary(images, style)}
    data = make.static_archive([("rdc.o", with_sections(sections, *target))])
    done = on("inspect", data)
    assert (done.status, done.lines) == (0, ["gfx90a"])
    assert "bitcode that is not yet linked" in done.err
    done = on("check", data, "--gpus", "gfx90a")
    assert (done.status, len(done.lines)) == (1, 1)
    assert "the gfx90a code is bitcode that is not yet linked" in done.out


@pytest.mark.parametrize("version", [1, 2])
def test_linked_images_as_openmp_keeps_them(on, version):
    images = {(AMD, ""): code_object("gfx90a"), (AMD, "gfx1100"): code_object("gfx1100")}
    binary = make.offload_binary(images, version)
    for data in (binary, with_sections({".llvm.offloading": binary}, "-shared")):
        assert answers(on("check", data, "--gpus", "gfx90a,gfx1100,gfx942")) == ["yes", "yes", "no"]


def test_each_embed_of_a_stripped_program_has_to_serve_the_gpu(on):
    first = {gpu: code_object(gpu) for gpu in ("gfx90a:xnack+", "gfx1030")}
    data = make.program_with_embeds(
        {"old": first, "new": {"gfx11-generic": code_object("gfx11-generic")}}
    )
    assert on("inspect", data) == (0, "gfx90a:xnack+\ngfx1030\ngfx11-generic\n", "")
    done = on("check", data, "--gpus", "gfx1030,gfx1152")
    assert answers(done) == ["no", "no"]
    assert ("the embed new:" in done.lines[0], "the embed old:" in done.lines[1]) == (True, True)


def test_an_embed_is_not_held_to_what_hip_finds(on):
    data = make.program_with_embeds({"a": {"gfx11-generic": code_object("gfx11-generic")}})
    done = on("check", data, "--gpus", "gfx1152", "--rocm", "6.4")
    assert done == (0, "gfx1152  yes  gfx11-generic\n", "")


def test_embeds_of_the_first_release_are_told_apart_by_a_repeated_id(on):
    both = {gpu: code_object(gpu) for gpu in ("gfx90a", "gfx1100")}
    data = make.program_with_embeds({"a": both, "b": {"gfx90a": both["gfx90a"]}}, names_them=False)
    assert answers(on("check", data, "--gpus", "gfx90a,gfx1100")) == ["yes", "no"]


def test_an_embed_and_hip_in_one_program(on):
    code = code_object("gfx1100")
    sections = {
        ".rodata": code + b"gfx1100\0",
        ".hip_fatbin": make.bundle({"gfx90a": code_object("gfx90a")}),
    }
    entries = json.loads(on("inspect", with_sections(sections), "--json").out)["entries"]
    assert [(e["bundle"], e["target_id"]) for e in entries] == [(0, "gfx90a"), (1, "gfx1100")]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (lambda: with_sections({".rodata": code_object("gfx1100")}), "no .hip_fatbin"),
        (lambda: with_sections({".rdata": b"text"}, WINDOWS), "no .hip_fatbin"),
        (lambda: with_sections({}, more='.section .hip_fatbin, "a", @nobits'), "has no data"),
        (lambda: hip_object("gfx1100", options=(WINDOWS,))[:5000], "truncated"),
        (lambda: hip_object("gfx1100", options=("-flto",)), "is LLVM bitcode"),
        (lambda: b"MZ is also how this text starts" * 9, "neither an ELF file nor"),
        (lambda: struct.pack("<4sIQQQ", b"\x10\xff\x10\xad", 3, 32, 32, 0), "version 3"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(on, data, message):
    done = on("inspect", data())
    assert (done.status, done.out) == (2, "")
    assert message in done.err
