"""Which GPUs share a compile, and what each of them gets."""

import json
from pathlib import Path

import pytest

from tests.support import CodeObject, expected_flags, run, tool

HERE = Path("tests/hip")


def groups(library, source):
    manifest = json.loads((HERE / f"{library}.manifest.json").read_text())
    return [(g["code_object"], g["gpus"]) for g in manifest["sources"][f"tests/hip/{source}"]]


def file_of(library, source, gpu):
    return HERE / f"_objs/{library}/tests/hip/{source}.{gpu}.hsaco"


def test_gpus_with_the_same_text_share_their_generic():
    assert groups("variants", "variants.hip") == [
        ("gfx9-generic", ["gfx900", "gfx906"]),
        ("gfx11-generic", ["gfx1100", "gfx1101"]),
        ("gfx1102", ["gfx1102"]),
        ("gfx11-generic", ["gfx1151", "gfx1153"]),
    ]


def test_the_program_holds_shared_bytes_once_and_names_no_generic(cli):
    entries = json.loads(cli("inspect", HERE / "variants", "--json").out)["entries"]
    assert not [e for e in entries if "generic" in e["label"] or e["mislabelled"]]
    assert (HERE / "variants").read_bytes().count(b"amdhsa.kernels") == 4


def test_a_select_keeps_gpus_apart():
    assert groups("chosen", "chosen.hip") == [(gpu, [gpu]) for gpu in ("gfx1100", "gfx1101")]


@pytest.mark.parametrize("source", ["needs_fp8.hip", "tests_for_fp8.hip", "asks_later.hip"])
def test_each_gpu_falls_back_to_its_own_compile(source):
    assert groups("fallbacks", source) == [(gpu, [gpu]) for gpu in ("gfx942", "gfx950")]
    for gpu in ("gfx942", "gfx950"):
        assert CodeObject(file_of("fallbacks", source, gpu)).flags == expected_flags(gpu)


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


@pytest.mark.parametrize("gpu", ["gfx1030", "gfx1031"])
def test_exact_is_plain_clang_byte_for_byte(gpu, tmp_path):
    assert (gpu, [gpu]) in groups("exact", "math.hip")
    clang = Path(tool("clang-22"))
    rocm = clang.parents[1]
    run(
        *(clang, "-O3", "-ffast-math", "-xhip", "-c", HERE / "math.hip", "-o", tmp_path / "plain"),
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
        ("_objs/compressed.library/tests/hip/variants.hip.gfx906", "gfx9-generic", "_ZL6kernelPi"),
        ("rdc_main.library.gfx1100", "gfx1100", "_Z10low_kernelPi"),
    ],
)
def test_listings_show_the_code_that_each_gpu_gets(stem, processor, kernel):
    assembly, ir = ((HERE / f"{stem}.{end}").read_text() for end in ("s", "ll"))
    assert f".amdhsa_kernel {kernel}" in assembly
    assert f"amdhsa--{processor}" in assembly
    assert f'"target-cpu"="{processor}"' in ir
    assert f'"{kernel}"' in (HERE / f"{stem}.resources.json").read_text()
