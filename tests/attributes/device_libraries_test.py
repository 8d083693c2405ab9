"""The right variant of each device library is linked. A wrong one loads, and computes wrongly."""

import pytest
from elftools.elf.elffile import ELFFile

PRECISE_MATH = {
    "unsafe_math_opt": 0,
    "finite_only_opt": 0,
    "correctly_rounded_sqrt32": 1,
}


def pointed_at(library, pointer, size):
    """The number that an exported pointer points at, once the loader has relocated it."""
    with open(f"tests/attributes/{library}.hsaco", "rb") as file:
        elf = ELFFile(file)
        (symbol,) = elf.get_section_by_name(".dynsym").get_symbol_by_name(pointer)
        relocations = elf.get_section_by_name(".rela.dyn").iter_relocations()
        (address,) = (r["r_addend"] for r in relocations if r["r_offset"] == symbol["st_value"])
        file.seek(next(elf.address_offsets(address)))
        return int.from_bytes(file.read(size), "little")


@pytest.mark.parametrize("language", ["c", "opencl"])
@pytest.mark.parametrize(
    ("library", "isa_version", "wave64"),
    [
        ("default_wave.gfx90a", 9010, 1),
        ("default_wave.gfx1251", 12501, 0),
        ("wave64.gfx1101", 11001, 1),
    ],
)
def test_control_constants(language, library, isa_version, wave64):
    assert pointed_at(library, f"{language}_ISA_version", 4) == isa_version
    switches = PRECISE_MATH | {"wavefrontsize64": wave64}
    assert {name: pointed_at(library, f"{language}_{name}", 1) for name in switches} == switches
