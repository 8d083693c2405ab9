import json
import os
import tomllib
from pathlib import Path

import pytest

from amdgpu_targets import Compiler
from amdgpu_targets._audit.compare import audit
from amdgpu_targets._audit.device_libs import DeviceLibs
from amdgpu_targets._audit.front_ends import Macros, Mode
from amdgpu_targets._clang import Clang
from amdgpu_targets._table.data_files import read_data
from amdgpu_targets._table.table import Table, table
from tests.support import FULL, LLVM_RELEASES, tool


@pytest.fixture(scope="module", autouse=True)
def each_compile_runs_once():
    """Most tests here repeat the probes of an earlier one."""
    real, results = Clang.run, {}

    def run(clang, *args, source=""):
        key = (clang.path, args, source)
        if key not in results:
            results[key] = real(clang, *args, source=source)
        return results[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Clang, "run", run)
        yield


def audit_edited(processors, *names, libs=None):
    edited = Table(processors, {"current": {"all": {}}})
    return audit(edited, Clang(tool("clang-23")), only=names, libs=libs)


def device_libs(rocm="toolchain"):
    """The toolchain has its own, even on a machine with no ROCm."""
    root = Path(tool("clang-22")).parents[1]
    if rocm != "toolchain":
        root = Path(os.environ["AMDGPU_TEST_PATH"], f"rocm-{rocm}")
    return next(p for p in (root / "amdgcn/bitcode", root / "lib/amdgcn/bitcode") if p.is_dir())


@pytest.mark.parametrize("llvm", LLVM_RELEASES)
def test_the_table_agrees_with_clang(cli, llvm):
    libs = str(device_libs())
    done = cli("audit", "--clang", tool(f"clang-{llvm}"), "--device-libs", libs, "--json")
    report = json.loads(done.out)
    assert report["disagreements"] == []
    assert (done.status, report["llvm"]) == (0, llvm)
    assert set(report["checked"]) == Compiler.from_release(llvm).processors


def test_it_catches_gfx1170_under_gfx11_generic():
    processors = read_data("processors.toml")
    for name in ("gfx1170", "gfx1171", "gfx1172"):
        processors[name]["generic"] = "gfx11-generic"
    found = [str(item) for item in audit_edited(processors, "gfx1170").disagreements]
    assert "gfx1170: generic: table gfx11-generic, compiler gfx11-7-generic" in found
    assert any(item.endswith("cannot compile the kernels of gfx11-generic") for item in found)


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
    # All that is left is what a person has to word.
    left = audit_edited(processors, *names).disagreements
    assert {(item.name, item.table) for item in left} == {("gfx950", "has no no_fold_reason")}
    pasted = Table(processors, {"current": {"all": {}}}).processors
    assert all(pasted[name].features == table().processors[name].features for name in names)


@pytest.mark.parametrize(
    ("gpu", "text"),
    [
        ("gfx906", "in load_half_1_global, avoids global_load_short_d16_hi"),
        ("gfx950", "in mfma_f64_16x16x4f64, wait states: 19, not"),
    ],
)
def test_it_fails_without_the_reason_why_a_gpu_does_not_fold(gpu, text):
    processors = read_data("processors.toml")
    del processors[gpu]["no_fold_reason"], processors[gpu]["no_fold_source"]
    found = {item.column: item.compiler for item in audit_edited(processors, gpu).disagreements}
    assert text in found["fold's code"]


def test_it_fails_without_a_fold_hazard():
    processors = read_data("processors.toml")
    del processors["gfx1151"]["fold_hazard"]
    found = {d.column: d.compiler for d in audit_edited(processors, "gfx1151").disagreements}
    assert "in overwritten_sample, waits for vmcnt: 3, not 2" in found["fold's code"]
    assert found["fold's features"] == "point-sample-accel, which gfx11-generic lacks"


def test_a_fold_hazard_explains_nothing_else():
    processors = read_data("processors.toml")
    del processors["gfx906"]["no_fold_reason"], processors["gfx906"]["no_fold_source"]
    processors["gfx906"]["fold_hazard"] = "point-sample"
    (found,) = audit_edited(processors, "gfx906").disagreements
    assert "avoids global_load_short_d16_hi" in found.compiler


def test_it_catches_a_feature_that_only_the_generic_has(monkeypatch):
    data = read_data("llvm.toml")
    del data["harmless_differences"]["generic"]["user-sgpr-init16-bug"]
    monkeypatch.setattr("amdgpu_targets._audit.kinship.read_data", lambda _: data)
    (found,) = audit_edited(read_data("processors.toml"), "gfx1102", "gfx1103").disagreements
    assert (found.name, found.column) == ("gfx1103", "fold's features")
    assert found.compiler == "no user-sgpr-init16-bug, which gfx11-generic has"


@pytest.mark.parametrize("llvm", LLVM_RELEASES)
def test_a_generic_lacks_only_the_macros_of_its_settings(llvm):
    macros = Macros(Clang(tool(f"clang-{llvm}")))
    xnack, sramecc = "__amdgcn_feature_xnack__", "__amdgcn_feature_sramecc__"
    cases = [("gfx900", "", set()), ("gfx900", ":xnack-", {xnack}), ("gfx1010", ":xnack+", {xnack})]
    if llvm >= table().processors["gfx9-4-generic"].llvm_since:
        cases += [("gfx942", ":sramecc-", {sramecc})]
        cases += [("gfx942", ":sramecc+:xnack+", {sramecc, xnack})]
    for gpu, settings, expected in cases:
        generic = table().processors[gpu].generic
        for language in ("c", "cl", "hip"):
            assert macros.differing(gpu, generic, Mode(language, settings)) == expected


def test_it_catches_a_generic_with_other_macros():
    processors = read_data("processors.toml")
    processors["gfx1100"]["generic"] = "gfx10-3-generic"
    processors["gfx1100"]["like"] = "gfx11-generic"
    found = {d.column: d.compiler for d in audit_edited(processors, "gfx1100").disagreements}
    modes = ("c", "cl", "hip", "hip wave64")
    expected = [f"in {mode}, other macros (__GFX10__, __GFX11__)" for mode in modes]
    assert found["fold's macros"].split("; ") == expected


@pytest.mark.parametrize(
    ("gpu", "first", "text"),
    [
        ("gfx1011", "gfx1010", "other features (dot1-insts, "),
        ("gfx1200", "gfx1100", "in hip, other macros (__GFX11__, __GFX12__); "),
    ],
)
def test_it_catches_gpus_that_cannot_share_a_front_end(gpu, first, text):
    processors = read_data("processors.toml")
    processors[gpu] |= {"like": first, "generic": processors[first]["generic"], "features": []}
    found = {d.column: d for d in audit_edited(processors, gpu).disagreements}
    assert found["front end"].table == f"that of {first}"
    assert found["front end"].compiler.startswith(text)


def test_it_catches_false_twins():
    processors = read_data("processors.toml")
    false = {"gfx90c": "gfx900", "gfx1101": "gfx1100", "gfx1153": "gfx1150"}
    for name, first in (false | {"gfx1154": "gfx1150"}).items():
        processors[name]["twin_of"] = first
    libs = DeviceLibs(Clang(tool("clang-23")), device_libs())
    found = audit_edited(processors, *false, libs=libs).disagreements
    assert [(item.name, item.column) for item in found] == [(name, "twin_of") for name in false]
    assert found[0].compiler.startswith("other device library code (__ockl_fdot2, ")
    assert found[1].compiler == "other features (user-sgpr-init16-bug); other bytes"
    assert found[2].compiler == "other features (point-sample-accel); other bytes"


@pytest.mark.parametrize("rocm", ["toolchain", "newest"] if FULL else ["toolchain"])
def test_the_device_libraries_treat_twins_alike(rocm):
    libs = DeviceLibs(Clang(tool("clang-23")), device_libs(rocm))
    versions = {name: p.isa_version for name, p in table().processors.items()}
    for p in table().current:
        assert not p.twin_of or libs.telling_apart(p.isa_version, versions[p.twin_of]) == []
    # A range of versions, a switch and a comparison.
    assert "__ockl_dm_dealloc" in libs.telling_apart("9.0.10", "9.4.2")
    assert "__ocml_acosh_f32" in libs.telling_apart("8.0.1", "8.0.3")
    assert "__ockl_image_sample_1D" in libs.telling_apart("9.0.8", "9.0.10")


def test_a_folder_without_device_libraries_is_refused(cli, tmp_path):
    done = cli("audit", "--clang", tool("clang-23"), "--device-libs", str(tmp_path))
    assert done.status == 2
    assert f"{tmp_path} has no device libraries" in done.err
