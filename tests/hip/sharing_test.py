"""Which GPUs share work, and what each of them gets."""

import json
from pathlib import Path

import pytest

from tests.support import CodeObject, run, tool

HERE = Path("tests/hip")


def manifest(library):
    return json.loads((HERE / f"{library}.manifest.json").read_text())


def work(library, source):
    return manifest(library)["work"][f"tests/hip/{source}"]


def file_of(library, source, gpu):
    return HERE / f"_objs/{library}/tests/hip/{source}.{gpu}.hsaco"


def test_gpus_with_the_same_text_share_a_front_end():
    gpus = ["gfx900", "gfx906", "gfx1100", "gfx1101", "gfx1102", "gfx1151", "gfx1153"]
    assert work("variants", "variants.hip") == {
        "front_ends": [gpus[:1], gpus[1:2], gpus[2:4], gpus[4:5], gpus[5:]],
        "back_ends": [[gpu] for gpu in gpus],
        "one_stage": {},
        "precompiled": [],
    }


def test_each_gpu_has_its_own_code_object_under_its_own_label(cli):
    entries = json.loads(cli("inspect", HERE / "variants", "--json").out)["entries"]
    assert not [e for e in entries if "generic" in e["label"] or e["mislabelled"]]
    assert (HERE / "variants").read_bytes().count(b"amdhsa.kernels") == len(entries) == 7


def test_a_generic_that_is_named_is_built():
    ((entry,),) = manifest("generic")["sources"].values()
    assert entry["code_object"] == "gfx11-generic"
    assert {"gfx1100", "gfx1151"} < set(entry["gpus"])


def test_a_select_keeps_gpus_apart():
    assert work("chosen", "chosen.hip")["front_ends"] == [["gfx1100"], ["gfx1101"]]


def test_a_gpu_in_exact_shares_nothing():
    assert work("exact", "math.hip")["back_ends"] == [["gfx1030", "gfx1031"], ["gfx1032"]]


@pytest.mark.parametrize("gpu", ["gfx942", "gfx1201"])
def test_hip_fp8_converts_in_hardware(gpu):
    # The opcode of v_cvt_pk_fp8_f32 in a VOP3 word, from AMD's instruction set manuals.
    opcode = {"gfx942": 0xD2A2, "gfx1201": 0xD769}[gpu].to_bytes(2, "little")
    text = CodeObject(file_of("fp8", "to8.hip", gpu)).sections[".text"]
    assert opcode in [text[at + 2 : at + 4] for at in range(0, len(text), 4)]


def test_sources_that_a_device_library_refuses():
    def code(source):
        return CodeObject(file_of("unchanged", source, "gfx1100"))

    assert code("picky.hip").kernels == {"picky"}
    assert "_ZL5table" in code("static_var.hip").exported
    assert code("twin_a.hip").kernels == code("twin_b.hip").kernels == {"_ZL1kPi"}
    assert code("twin_a.hip").sections[".text"] != code("twin_b.hip").sections[".text"]


@pytest.mark.parametrize("gpu", ["gfx1030", "gfx1031", "gfx1032"])
def test_shared_or_exact_it_is_what_the_typed_command_writes(gpu, tmp_path):
    clang = Path(tool("clang-22"))
    rocm = clang.parents[1]
    run(
        *(clang, "-O3", "-xhip", "-c", HERE / "math.hip", "-o", tmp_path / "plain"),
        *(f"--offload-arch={gpu}", "--offload-device-only", "--no-gpu-bundle-output"),
        *(f"--rocm-path={rocm}", f"--rocm-device-lib-path={rocm}/lib/amdgcn/bitcode"),
        *(
            "--no-default-config",
            "--sysroot=/",
            "--hip-version=6.4.0",
            "-D__AMDGCN_WAVEFRONT_SIZE=32",
        ),
        "-cuid=@@//tests/hip:exact:tests/hip/math.hip",
    )
    assert file_of("exact", "math.hip", gpu).read_bytes() == (tmp_path / "plain").read_bytes()


@pytest.mark.parametrize(
    ("stem", "processor", "kernel"),
    [
        ("_objs/compressed.library/tests/hip/variants.hip.gfx906", "gfx906", "_ZL6kernelPi"),
        ("rdc_main.library.gfx1100", "gfx1100", "_Z10low_kernelPi"),
    ],
)
def test_listings_show_the_code_that_each_gpu_gets(stem, processor, kernel):
    assembly, ir = ((HERE / f"{stem}.{end}").read_text() for end in ("s", "ll"))
    assert f".amdhsa_kernel {kernel}" in assembly
    assert f"amdhsa--{processor}" in assembly
    assert f'"target-cpu"="{processor}"' in ir
    assert f'"{kernel}"' in (HERE / f"{stem}.resources.json").read_text()


@pytest.mark.parametrize("gpu", ["gfx1030", "gfx1031"])
def test_a_listing_assembles_to_the_code_that_a_shared_build_ships(gpu, tmp_path):
    shipped = file_of("exact", "math.hip", gpu)
    clang = Path(tool("clang-22"))
    target = ["--no-default-config", "--target=amdgcn-amd-amdhsa", f"-mcpu={gpu}", "-nogpulib"]
    run(clang, *target, "-c", shipped.with_suffix(".s"), "-o", tmp_path / "k.o")
    run(clang.with_name("ld.lld"), "-shared", tmp_path / "k.o", "-o", tmp_path / "k.hsaco")
    listed, built = CodeObject(tmp_path / "k.hsaco"), CodeObject(shipped)
    assert (listed.flags, listed.code) == (built.flags, built.code)
    assert built.code
