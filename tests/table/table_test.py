import csv

import pytest

import amdgpu_targets as amd
from amdgpu_targets._table.data_files import read_data
from generator.relations import checked_table
from tests.support import DATA


def test_families_hold_therocks_members():
    with (DATA / "therock_families.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            assert set(row["members"].split(",")) <= set(amd.families()[row["family"]])


def test_families_follow_name_and_kind():
    families = amd.families()
    assert families["gfx101X-dgpu"] == ["gfx1010", "gfx1011", "gfx1012"]
    assert families["gfx101X-all"] == ["gfx1010", "gfx1011", "gfx1012", "gfx1013"]
    assert families["gfx94X-all"] == ["gfx942"]
    assert families["dcgpu-all"][:3] == ["gfx908", "gfx90a", "gfx942"]
    assert {"gfx950", "gfx1250", "gfx1251"} <= set(families["dcgpu-all"])
    assert not {"gfx902", "gfx909", "gfx1013"} & set(families["dgpu-all"])
    assert {"gfx1154", "gfx1170"} <= set(families["igpu-all"])
    assert sorted(families["all"]) == sorted(
        families["dcgpu-all"] + families["dgpu-all"] + families["igpu-all"]
    )
    assert families["all"][0] == "gfx900"


@pytest.mark.parametrize(
    ("name", "facts"),
    [
        ("Tahiti", {"name": "gfx600", "sgpr_total": 512, "sgpr_granule": 8, "packed_fp16": False}),
        ("tonga", {"sgpr_addressable": 96, "sgpr_granule": 16, "max_waves_per_eu": 10}),
        ("mi250x", {"name": "gfx90a", "generation": "CDNA 2", "agpr_addressable": 256}),
        ("gfx1030", {"generation": "RDNA 2", "agpr_addressable": 0, "packed_fp16": True}),
        ("gfx1170", {"generic": "gfx11-7-generic", "llvm_since": 23, "sgpr_granule": 106}),
        ("gfx940", {"elf_mach": 0x40, "replaced_by": "gfx942", "generic": None, "products": ()}),
    ],
)
def test_facts(name, facts):
    assert {key: getattr(amd.processor(name), key) for key in facts} == facts


def test_gfx1250_strict_is_built_only_when_named():
    assert amd.processor("gfx1250-strict").elf_mach == 0xEB
    assert not any("gfx1250-strict" in gpus for gpus in amd.families().values())
    assert list(amd.plan("gfx1250-strict").code_objects) == ["gfx1250-strict"]
    with pytest.raises(amd.TargetError, match="needs LLVM 24"):
        amd.plan("gfx1250-strict", compiler=amd.Compiler.from_release(23))


def test_twins_are_not_inherited():
    entry = {"kind": "dgpu", "like": "gfx1201", "llvm_since": 24}
    entry |= {"isa_version": "12.0.35", "elf_mach": 0xF0}
    table = checked_table(
        read_data("processors.toml") | {"gfx120z": entry}, read_data("families.toml")
    )
    twins = [table.processors[name].twin_of for name in ("gfx1200", "gfx1201", "gfx120z")]
    assert twins == [None, "gfx1200", None]


def test_no_product_names_two_gpus():
    for p in amd.processors():
        assert all(amd.processor(product) == p for product in p.products)


def test_other_offload_architectures():
    assert amd.offload_arch("sm_21")[:3] == ("sm_21", "nvidia", "compute_20")
    assert amd.offload_arch("sm_90a").virtual_arch == "compute_90a"
    assert amd.offload_arch("aruba")[:2] == ("cayman", "r600")
    assert amd.offload_arch("fiji")[:3] == ("gfx803", "amdgcn", "compute_amdgcn")
    assert amd.offload_arch("amdgcnspirv").virtual_arch == "compute_amdgcn"
    assert amd.offload_arch("bmg_g21").virtual_arch is None
    assert amd.offload_arch("gfx940") is None
    assert amd.is_pseudo_target("generic-hsa")
    assert not amd.is_pseudo_target("gfx9-generic")


def test_a_new_gpu_is_one_entry():
    entry = {"kind": "igpu", "generic": "gfx12-generic", "llvm_since": 24}
    entry |= {"isa_version": "12.0.35", "elf_mach": 0xF0}
    table = checked_table(
        read_data("processors.toml") | {"gfx120z": entry}, read_data("families.toml")
    )
    joined = [name for name, gpus in table.families.items() if "gfx120z" in gpus]
    assert joined == ["all", "igpu-all", "gfx120X-all"]
    assert table.processors["gfx120z"].features == table.processors["gfx12-generic"].features


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("gfx1101", {"elf_mach": 0x41}, "elf_mach 0x41 already belongs to gfx1100"),
        ("gfx1101", {"aliases": ["fiji"]}, "fiji already belongs to gfx803"),
        ("gfx1101", {"features": ["-dpp"]}, "its generic gfx11-generic has dpp"),
        ("gfx1101", {"wave_sizes": [32]}, "has wavefrontsize64"),
        ("gfx1101", {"features": ["-mai-insts"]}, "does not inherit"),
        ("gfx1101", {"generic": "gfx11"}, "gfx11, is not in the table"),
        ("gfx1101", {"generic": "gfx1100"}, "must be one"),
        ("gfx1101", {"like": "gfx1101"}, "circle"),
        ("gfx1101", {"twin_of": "gfx1102"}, "must be the first GPU of the set"),
        ("gfx1032", {"twin_of": "gfx1031"}, "must be the first GPU of the set"),
        ("gfx1030", {"twin_of": "gfx10-3-generic"}, "twins are GPUs"),
        ("gfx1151", {"twin_of": "gfx1150"}, "no twin of gfx1150: see vgpr_total"),
        ("gfx906", {"fold_hazard": "point-sample"}, "only a GPU that folds"),
        ("gfx900", {"xnack": "none"}, "has xnack"),
        ("gfx9999", {"like": "gfx900"}, "needs kind, llvm_since, isa_version, elf_mach"),
    ],
)
def test_a_fault_names_its_entry(name, change, cause):
    processors = read_data("processors.toml")
    processors.setdefault(name, {}).update(change)
    with pytest.raises(amd.TargetError, match=f"table entry {name}: .*{cause}"):
        checked_table(processors, read_data("families.toml"))


@pytest.mark.parametrize(
    ("group", "name", "value", "cause"),
    [
        ("current", "gfx140X-all", {"pattern": "gfx140?"}, "no current GPU"),
        ("current", "gfx110x-ALL", {}, "already belongs to gfx110X-all"),
        ("retired", "old", ["gfx907"], "unknown member gfx907"),
    ],
)
def test_a_fault_names_its_family(group, name, value, cause):
    families = read_data("families.toml")
    families[group][name] = value
    with pytest.raises(amd.TargetError, match=f"table entry {name}: .*{cause}"):
        checked_table(read_data("processors.toml"), families)


@pytest.mark.parametrize(
    ("name", "entry", "message"),
    [
        ("gfx1", {"lds": 1}, "unknown key `gfx1.lds`; there are like, generic, "),
        ("gfx1", {"lds_bytes": "64K"}, "`gfx1.lds_bytes` is '64K', and must be a whole number"),
        ("gfx1", {"lds_bytes": 64.0}, "`gfx1.lds_bytes` is 64.0, and must be a whole number"),
        ("gfx1", {"lds_bytes": True}, "`gfx1.lds_bytes` is True, and must be a whole number"),
        ("gfx1", {"wave_sizes": [64, 32]}, "`gfx1.wave_sizes` is [64, 32], and must be [32] or "),
        ("gfx1", {"wave_sizes": [32.0]}, "`gfx1.wave_sizes[0]` is 32.0, and must be a whole"),
        ("gfx1", {"xnack": "on"}, "`gfx1.xnack` is 'on', and must be 'selectable' or 'marked' or"),
        ("gfx1", {"products": ["A", 'a "b"']}, "`gfx1.products[1]` is 'a \"b\"', and must be text"),
        ("gfx1", {"subarch": "a\n"}, "`gfx1.subarch` is 'a\\n', and must be text like "),
        ("gfx1", 1, "`gfx1` is 1, and must be a section"),
        ("GFX1", {}, "in `GFX1`, the name must be text like [a-z0-9]"),
    ],
)
def test_a_value_of_the_wrong_form_names_its_file_and_key(name, entry, message):
    with pytest.raises(amd.TargetError) as raised:
        checked_table({name: entry}, read_data("families.toml"))
    assert str(raised.value).startswith(f"processors.toml: {message}")


def test_a_family_of_the_wrong_form_gets_an_example():
    with pytest.raises(amd.TargetError, match=r"families.toml: `current.mine` is .* such as {patt"):
        checked_table(read_data("processors.toml"), {"current": {"mine": ["gfx900"]}})
