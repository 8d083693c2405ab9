"""The encodings of instructions.toml agree with clang's assembler."""

import itertools
import re
import struct
import subprocess

import pytest

from amdgpu_targets import processor, processors
from amdgpu_targets._build.checks import instructions
from amdgpu_targets._build.requests import UnfoldedGpu
from amdgpu_targets._formats.code_object import CodeObject
from amdgpu_targets._formats.instructions import first_words, stretches
from amdgpu_targets._formats.region import Region
from amdgpu_targets._table.data_files import read_data
from tests.support import LLVM_RELEASES, tool

DATA = read_data("instructions.toml")
ENCODINGS = {
    p.name: entry | {"lengths": DATA["lengths"][entry["lengths"]]}
    for p in processors()
    if (entry := DATA["gpus"].get(p.name) or DATA["hazards"].get(p.fold_hazard))
}


@pytest.fixture(params=[n for n in LLVM_RELEASES if n >= processor("gfx9-4-generic").llvm_since])
def llvm(request):
    return request.param


def assemble(llvm, gpu, lines):
    command = [tool(f"clang-{llvm}"), "--target=amdgcn-amd-amdhsa", "-c", "-xassembler", "-"]
    command += [f"-mcpu={processor(gpu).generic}", "-mcode-object-version=6", "-o", "-"]
    return subprocess.run(
        command, input="\n".join(lines).encode(), capture_output=True, check=False
    )


def functions(llvm, gpu, bodies):
    """An object file with each body as a function, which is named by its text."""
    lines = [f'.type "{b}",@function\n"{b}":\n' + b.replace(" / ", "\n") for b in bodies]
    done = assemble(llvm, gpu, lines)
    assert done.returncode == 0, done.stderr.decode()
    return CodeObject(Region.of(done.stdout))


def accepted(llvm, gpu, lines):
    errors = assemble(llvm, gpu, lines).stderr.decode()
    refused = {int(number) for number in re.findall(r"<stdin>:(\d+):\d+: error", errors)}
    return [line for number, line in enumerate(lines, 1) if number not in refused]


def findings(gpu, code, encodings=ENCODINGS):
    facts = {"name": gpu, "reason": "", "modes": [gpu], "has_own": False}
    return list(
        instructions.check("", code, UnfoldedGpu(encodings=encodings.get(gpu), **facts), False)
    )


def flagged(llvm, gpu, bodies):
    return instructions._holders(functions(llvm, gpu, bodies), ENCODINGS[gpu])


def matrix_instructions():
    """Every name that fits the scheme, with each size of operand that it may have."""
    halves = ["f16", "bf16", "i8"]
    bytes_ = [f"{a}_{b}" for a in ("fp8", "bf8") for b in ("fp8", "bf8")]
    for size, depth, blocks, kind in itertools.product(
        (4, 16, 32), (1, 2, 4, 8, 16, 32, 64), (1, 2, 4, 16), ["f32", "f64", *halves, *bytes_]
    ):
        result = {"i8": "i32", "f64": "f64"}.get(kind, "f32")
        name = f"{result}_{size}x{size}x{depth}{f'_{blocks}b' if blocks > 1 else ''}_{kind}"
        count = size * size * blocks // 64 * (2 if kind == "f64" else 1)
        if 2 <= count <= 32:
            for out in (f"v[0:{count - 1}]", f"a[0:{count - 1}]"):
                yield f"v_mfma_{name} {out}, v40, v42, 0"
                yield f"v_mfma_{name} {out}, v[40:41], v[42:43], 0"
                yield f"v_smfmac_{name} {out}, v[40:41], v[44:47], v50"


def memory_instructions():
    for end, size in itertools.product(("", "_d16", "_d16_hi"), ("u8", "i8", "u16", "i16", "b32")):
        yield f"ds_read_{size}{end} v0, v1 offset:65535"
        yield f"ds_read_{size}{end} v0, v1 gds"
    for end, size in itertools.product(("", "_d16_hi"), ("b8", "b16")):
        yield f"ds_write_{size}{end} v0, v1"
    sizes = ("ubyte", "sbyte", "byte", "short", "ushort", "sshort", "dword")
    names = [size + end for size in sizes for end in ("", "_d16", "_d16_hi")]
    for name in (*names, "format_d16_x", "format_d16_hi_x"):
        yield f"flat_load_{name} v0, v[2:3] glc slc"
        yield f"global_load_{name} v0, v[2:3], off offset:-1"
        yield f"global_store_{name} v[2:3], v0, off"
        yield f"scratch_load_{name} v0, v2, off"
        yield f"buffer_load_{name} v0, v2, s[0:3], 0 offen glc slc"
        yield f"buffer_store_{name} v0, v2, s[0:3], 0 offen"


def test_every_mfma_is_found(llvm):
    matrix = accepted(llvm, "gfx950", list(matrix_instructions()))
    assert len({line.split()[0] for line in matrix}) == 28
    others = [
        "v_accvgpr_read_b32 v0, a0",
        "v_accvgpr_write_b32 a0, v0",
        "v_pk_mov_b32 v[0:1], v[2:3], v[4:5]",
        "v_dot2_f32_f16 v0, v1, v2, v3",
        "global_load_short_d16_hi v0, v[2:3], off",
    ]
    assert flagged(llvm, "gfx950", matrix + others) == set(matrix)


def test_every_load_into_half_a_register_is_found(llvm):
    memory = accepted(llvm, "gfx906", list(memory_instructions()))
    # LLVM emits the format load with ECC too, and does not count on the other half.
    halves = {line for line in memory if re.search(r"(read|load)_(?!format_d16_x)\w*d16", line)}
    assert len({line.split()[0] for line in halves}) == 31
    assert flagged(llvm, "gfx906", [*memory, "ds_read_b64 v[0:1], v2"]) == halves


def test_every_sample_that_can_be_a_point_sample_is_found(llvm):
    def image(name, data="v0", address="v[4:5]", dmask=1):
        return f"image_{name} {data}, {address}, s[0:7], s[8:11] dmask:{dmask} dim:1D"

    samples = [
        image("sample", address="v4"),
        image("sample", "v[0:3]", "v4", 15) + " glc slc dlc",
        image("sample_l"),
        image("sample_l", address="[v4, v9]"),
        image("sample_lz", address="v4", dmask=8),
    ]
    others = [
        image("sample_b"),
        image("sample_c"),
        image("sample_d", address="v[4:6]"),
        image("gather4", "v[0:3]", "v4"),
        "image_load v0, v4, s[0:7] dmask:1 dim:1D",
    ]
    assert flagged(llvm, "gfx1151", samples + others) == set(samples)


# One of each format and length. X stands for a literal.
FORMATS = """
v_mov_b32 v0, v1; v_mov_b32 v0, X; v_add_f32 v0, X, v1; v_cmp_eq_u32 vcc, X, v1; v_mov_b32 v0, v255
v_mov_b32_sdwa v0, v1; v_add_f32_dpp v0, v1, v2 row_shl:1; v_cmp_eq_u32_sdwa vcc, v0, v1
v_mov_b32 v0, v249; v_madmk_f32 v0, v1, X, v2; v_madak_f32 v0, v1, v2, X; v_fmamk_f32 v0, v1, X, v2
v_fmaak_f32 v0, v1, v2, X; v_madmk_f16 v0, v1, 0x1234, v2; v_madak_f16 v0, v1, v2, 0x1234
v_mac_f16 v0, v1, v2; v_add_u16 v0, v1, v2; v_add_co_u32 v0, vcc, v1, v2; v_fma_f32 v0, v1, v2, v3
v_pk_add_f16 v0, v1, v2; v_interp_p1_f32 v0, v1, attr0.x; s_mov_b32 s0, s1; s_mov_b32 s0, X
s_add_u32 s0, s1, s2; s_add_u32 s0, X, s1; s_add_u32 s0, s1, X; s_cmp_eq_u32 s0, s1
s_cmp_eq_u32 X, s0; s_cmp_eq_u32 s0, X; s_movk_i32 s0, 0xffff; s_waitcnt 0xffff; s_endpgm
s_setreg_imm32_b32 hwreg(1), X; s_setreg_b32 hwreg(1), s0; s_load_dword s0, s[0:1], 0xff
ds_read_b32 v0, v1; flat_load_dword v0, v[0:1]; buffer_load_dword v0, off, s[0:3], 0
tbuffer_load_format_x v0, off, s[0:3], 0; image_load v0, v1, s[0:7] dmask:1; exp mrt0 v0, v0, v0, v0
"""
# From gfx10 on, the second word can ask for a third. D stands for each form of DPP.
GFX11_FORMATS = """
v_mov_b32 v0, v1; v_mov_b32 v0, X; v_cmp_eq_u32 vcc_lo, X, v1; v_mov_b32 v0, v255
v_mov_b32 v0, v1 D; v_fmac_f32 v0, v1, v2; v_fmamk_f32 v0, v1, X, v2; v_fmaak_f32 v0, v1, v2, X
v_fma_f32 v0, v255, v255, v255; v_fma_f32 v0, X, v2, v3; v_fma_f32 v0, v1, X, v3
v_fma_f32 v0, v1, v2, X; v_fma_f32 v0, v1, v2, v3 D; v_fma_mix_f32 v0, v1, v2, v3 D
v_dot4_u32_u8 v0, v1, v2, v3; v_dot4_u32_u8 v0, X, v2, v3; v_dot4_u32_u8 v0, v1, X, v3
v_dot4_u32_u8 v0, v1, v2, X; v_interp_p10_f32 v0, v255, v255, v255; lds_direct_load v0
v_dual_mul_f32 v0, v1, v2 :: v_dual_and_b32 v3, v4, v5
v_dual_mov_b32 v0, X :: v_dual_mov_b32 v3, v4; v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v3, X
v_dual_fmaak_f32 v0, v1, v2, X :: v_dual_mov_b32 v3, v4
v_dual_fmamk_f32 v0, v1, X, v2 :: v_dual_mov_b32 v3, v4; s_setreg_imm32_b32 hwreg(1), X
v_dual_mov_b32 v0, v1 :: v_dual_fmaak_f32 v3, v4, v5, X; s_setreg_b32 hwreg(1), s0
v_dual_mov_b32 v0, v1 :: v_dual_fmamk_f32 v3, v4, X, v5; s_mov_b32 s0, s1; s_mov_b32 s0, X
s_add_u32 s0, s1, s2; s_add_u32 s0, X, s1; s_add_u32 s0, s1, X; s_cmp_eq_u32 X, s0
s_cmp_eq_u32 s0, X; s_movk_i32 s0, 0xffff; s_waitcnt 0xffff; s_load_b32 s0, s[0:1], 0xff
ds_load_b32 v0, v255; global_load_b32 v240, v[2:3], off; buffer_load_b32 v0, off, s[0:3], 0
exp mrt0 v0, v0, v0, v0; image_load v0, v1, s[0:7] dmask:1 dim:1D
image_load v0, [v1, v5], s[0:7] dmask:1 dim:2D; v_fmac_f16 v0.l, v1.l, v2.l
v_fmamk_f16 v0.l, v1.l, 0x1234, v2.l; v_fmaak_f16 v0.l, v1.l, v2.l, 0x1234
v_max_f16 v0.l, v1.l, v2.l
"""
DPP = ("row_shl:1", "dpp8:[0,1,2,3,4,5,6,7]", "dpp8:[0,1,2,3,4,5,6,7] fi:1")
AFFECTED = {
    "gfx906": ("global_load_short_d16_hi v0, v[2:3], off", "0xDC948000"),
    "gfx950": ("v_mfma_f64_16x16x4_f64 v[0:7], v[8:9], v[10:11], 0", "0xD3EE0000"),
    "gfx1151": ("image_sample v0, v4, s[0:7], s[8:11] dmask:1 dim:1D", "0xF06C0100"),
}


def test_each_entry_is_tested():
    assert {processor(gpu).fold_hazard or gpu for gpu in AFFECTED} == {
        *DATA["gpus"],
        *DATA["hazards"],
    }
    assert all(processor(gpu).no_fold_reason for gpu in DATA["gpus"])


def formats(llvm, gpu, literal):
    if gpu != "gfx1151":
        return accepted(llvm, gpu, re.split("; |\n", FORMATS.strip().replace("X", literal)))
    lines = re.split("; |\n", GFX11_FORMATS.strip().replace("X", literal))
    lines = list({re.sub(" D$", f" {dpp}", line): None for line in lines for dpp in DPP})
    # Clang 23 names the half of a register, and clang 22 does not.
    return lines if llvm >= 23 else [line.replace(".l", "") for line in lines]


@pytest.mark.parametrize("gpu", AFFECTED)
def test_lengths_and_literals(llvm, gpu):
    instruction, literal = AFFECTED[gpu]
    lines = formats(llvm, gpu, literal)
    assert len(lines) >= 35
    for line, data in stretches(functions(llvm, gpu, [f"{line} / s_nop 3" for line in lines])):
        expected = {struct.unpack_from("<I", data)[0], 0xBF800003}
        assert first_words(data, ENCODINGS[gpu]["lengths"]) == expected, line
    followed = [f"{line} / {instruction}" for line in lines]
    assert flagged(llvm, gpu, lines + followed) == set(followed)


@pytest.mark.parametrize("gpu", AFFECTED)
def test_data_is_passed_over_and_code_without_a_symbol_is_not(llvm, gpu):
    instruction, literal = AFFECTED[gpu]
    table = ["s_endpgm", ".type t,@object", "t:", f".long {literal}, 0xFF", ".size t, 8"]
    without, holding = (
        CodeObject(Region.of(assemble(llvm, gpu, table + more).stdout))
        for more in ([], [instruction])
    )
    assert not findings(gpu, without)
    assert "in a function without a symbol" in findings(gpu, holding)[0].text


def test_a_gpu_without_encodings_always_gets_a_warning(llvm):
    (found,) = findings("gfx906", functions(llvm, "gfx906", ["s_endpgm"]), encodings={})
    assert "may be affected" in found.text
    assert not found.is_error
