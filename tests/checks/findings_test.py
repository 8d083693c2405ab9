"""What the checks say of each library of BUILD.bazel, and whether they would fail its build."""

import struct
from pathlib import Path

import pytest

from amdgpu_targets import processor
from tests.support import code_objects

HERE = Path("tests/checks")
EXACT = 'Add `exact = ["gfx1101"]`'
OTHER_CODE = ("error", "on gfx1101 it has other code in the kernel k", EXACT)
D16 = ("warning", "(d16) in pair", processor("gfx906").no_fold_reason)
SILENT = ()
EXPECTED = {
    "constant": OTHER_CODE,
    "constant_exact": SILENT,
    "constant_named": ("warning", *OTHER_CODE[1:]),
    "emptied_named": ("error", "leaves the kernel k empty", EXACT),
    "layout": OTHER_CODE,
    "pragma_operator": OTHER_CODE,
    "pragma_pack": OTHER_CODE,
    "pragma_same": SILENT,
    "pragma_unroll": OTHER_CODE,
    "refused": ("error", "does not compile the same way", EXACT),
    "string": OTHER_CODE,
    "top_level_assembly": ("error", "top-level assembly", EXACT),
    "hip_only": ("error", "unsafeAtomicMax", 'exact = ["gfx942"]'),
    "hip_and_own": ("error", "has other code in the kernel k, ", 'exact = ["gfx942"]'),
    "hip_steered": (*OTHER_CODE, "through atomicAdd"),
    "launch_bounds": ("error", "launch bounds", 'exact = ["gfx942"]'),
    "d16_own": SILENT,
    "d16_own_with_ecc": SILENT,
    "d16_own_in_one_mode": (*D16, "Select gfx906:sramecc+:xnack+ too"),
    "d16_same_mode": SILENT,
    "d16_unselected": (*D16, "Select gfx906 too"),
    "d16_imported": (*D16, "Add a file for gfx906"),
    "mfma_own": SILENT,
    "mfma_unselected": ("warning", "(MFMA) in f16, f64", processor("gfx950").no_fold_reason),
    "sample_folded": ("error", "an image sample in k", 'Add `exact = ["gfx1151"]`'),
    "sample_named": ("warning", "wrong results on gfx1151, gfx1152:"),
    "sample_unselected": ("warning", "on gfx1150, gfx1151, gfx1152:", "and select them"),
    "sample_imported": ("warning", "Add a file for each"),
    "sample_exact": SILENT,
    "unaffected": SILENT,
    "assembly_callee": ("error", "calls f, which needs 201"),
    "object_callee": ("error", "calls f, which", "f_object.o as source, assembly or bitcode"),
    "hidden_kernel": ("error", "ir_hidden is missing"),
    "option_file": ("error", "-ffast-math in", "Move it to `copts`"),
    "other_version": ("error", "has code object version 5"),
    "mislabelled": ("error", "is for gfx90a"),
    "undeclared_header": ("error", "undeclared inclusion", "/dev/null"),
}


def test_every_library_has_an_expectation():
    assert {path.stem for path in HERE.glob("findings/_checks/*.checked")} == set(EXPECTED)


@pytest.mark.parametrize("name", EXPECTED)
def test_findings(name):
    files = [
        HERE / f"findings/_checks/{name}.checked",
        *HERE.glob(f"findings/_checks/{name}.folds/*.checked"),
    ]
    records = [path.read_text().splitlines() for path in files]
    messages = [line for lines in records for line in lines[:-1]]
    assert any(lines[-1] != "status 0" for lines in records) == ("error" in EXPECTED[name][:1])
    assert [message.partition(":")[0] for message in messages] == list(EXPECTED[name][:1]), messages
    for words in EXPECTED[name][1:]:
        assert words in messages[0]


def words_of(library, target_id, kernel):
    code = code_objects(HERE, library)[target_id].code[kernel]
    return [word for (word,) in struct.iter_unpack("<I", code)]


def waits_after(words, opcode):
    """The wait states from an MFMA to the addition that reads its result. `s_nop N` is N + 1."""
    (start,) = [i for i, word in enumerate(words) if word >> 16 == 0xD380 + opcode]
    waits, rest = 0, iter(words[start + 2 :])
    for word in rest:
        if word >> 16 == 0xD280 or word >> 25 == 1:  # v_add_f64, v_add_f32
            return waits
        waits += (word & 15) + 1 if word >> 16 == 0xBF80 else 1
        if word >> 30 == 3:
            next(rest)
    raise AssertionError("nothing reads the result")


@pytest.mark.parametrize(
    ("kernel", "opcode", "generic", "own"), [("f64", 0x6E, 11, 19), ("f16", 0x4D, 7, 8)]
)
def test_gfx950_gets_its_longer_waits(kernel, opcode, generic, own):
    assert waits_after(words_of("mfma_own", "gfx9-4-generic", kernel), opcode) == generic
    assert waits_after(words_of("mfma_own", "gfx950", kernel), opcode) == own


def test_gfx906_gets_no_load_into_half_a_register():
    def loads(target_id):
        words = words_of("d16_own", target_id, "pair")
        return {word >> 18 & 0x7F for word in words if word >> 26 == 0x37}

    load_ushort, load_short_d16_hi = 18, 37
    assert load_short_d16_hi in loads("gfx9-generic")
    assert load_ushort in loads("gfx906")
    assert max(loads("gfx906")) < 32
