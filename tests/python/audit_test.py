import json
import tomllib

import pytest

from amdgpu_targets import Compiler
from amdgpu_targets._audit.compare import audit
from amdgpu_targets._clang import Clang
from amdgpu_targets._table.data_files import read_data
from amdgpu_targets._table.table import Table, table
from tests.support import LLVM_RELEASES, tool


def audit_edited(processors, *names):
    edited = Table(processors, {"current": {"all": {}}})
    return audit(edited, Clang(tool("clang-23")), only=names)


@pytest.mark.parametrize("llvm", LLVM_RELEASES)
def test_the_table_agrees_with_clang(cli, llvm):
    done = cli("audit", "--clang", tool(f"clang-{llvm}"), "--json")
    report = json.loads(done.out)
    assert report["disagreements"] == []
    assert (done.status, report["llvm"]) == (0, llvm)
    assert set(report["checked"]) == Compiler.from_release(llvm).processors


def test_it_catches_gfx1170_under_gfx11_generic():
    processors = read_data("processors.toml")
    processors["gfx1170"]["generic"] = "gfx11-generic"
    found = [str(item) for item in audit_edited(processors, "gfx1170").disagreements]
    assert "gfx1170: generic: table gfx11-generic, compiler gfx11-7-generic" in found


def test_it_catches_a_wrong_value_in_every_column():
    wrong = {
        "aliases": ["aldebaran"],
        "isa_version": "9.0.1",
        "elf_mach": 0xF0,
        "generic_version": 1,
        "subarch": "amdgpu9.0b",
        "subarch_aliases": ["amdgpu90"],
        "major_subarch": "amdgpu9",
        "xnack": "marked",
        "sramecc": "none",
        "wave_sizes": [32, 64],
        "wgp_mode": True,
        "lds_bytes": 32768,
        "max_waves_per_eu": 10,
        "sgpr_addressable": 104,
        "vgpr_addressable": 512,
        "agpr_addressable": 0,
        "vgpr_total": 256,
        "vgpr_granule": 4,
        "vgpr_block": 4,
        "lds_granule": 256,
        "features": ["-gws"],
        "backend_features": ["vopd"],
    }
    processors = read_data("processors.toml")
    processors["gfx90a"] |= wrong | {"llvm_since": 24}
    columns = {item.column for item in audit_edited(processors, "gfx90a").disagreements}
    assert columns == {*wrong, "in this LLVM"}


def test_its_entries_for_new_processors_can_be_pasted():
    names = ("gfx950", "gfx13-generic", "gfx1310")
    processors = {k: v for k, v in read_data("processors.toml").items() if k not in names}
    report = audit_edited(processors, *names)
    assert {item.name for item in report.disagreements} == set(names)

    processors |= tomllib.loads("\n".join(report.new_entries.values()))
    assert audit_edited(processors, *names).disagreements == []
    pasted = Table(processors, {"current": {"all": {}}}).processors
    assert all(pasted[name].features == table().processors[name].features for name in names)
