"""Programs that once built wrongly, or not at all. Each is a package of programs/.

One build takes all of them, and one more takes those that need flags.
"""

import itertools
import json
import re
import shutil
import subprocess

import pytest

from tests.integration.cases import by_package
from tests.integration.workspace import ROOT, families
from tests.support import CodeObject

PROGRAMS = ROOT / "tests/integration/programs"
GPU = families("gfx1100")
WITH_FLAGS = ["action_env", "copt_folder_stale", "copt_xarch", "external_runfiles", "per_file_copt"]
WITH_FLAGS += ["parse_headers_launch"]
_COPIES = itertools.count()


def with_programs(server):
    ws = server.reset()
    ws.module('bazel_dep(name = "bazel_skylib")')
    shutil.copytree(PROGRAMS, ws.path, dirs_exist_ok=True)
    return ws


class Built:
    """The messages and the files of one build, which later builds leave alone."""

    def __init__(self, ws, packages, *flags):
        targets = [f"//{package}:all" for package in packages]
        out = ws.bazel("build", "-k", "--show_result=0", GPU, *flags, *targets, status=None)
        assert re.search(r"INFO: \d+ process", out), out
        self.printed = by_package(out, rf"\b({'|'.join(packages)})[:/]")
        self.folder = ws.folder / f"programs{next(_COPIES)}"
        for package in packages:
            if (built := ws.path / "bazel-bin" / package).exists():
                ignore = shutil.ignore_patterns("*.runfiles")
                shutil.copytree(built, self.folder / package, ignore=ignore, symlinks=False)
        (self.folder / "_solib_k8").symlink_to((ws.path / "bazel-bin/_solib_k8").resolve())

    def output_of(self, program):
        assert (self.folder / program).exists(), self.printed[program.partition("/")[0]]
        return subprocess.run([self.folder / program], capture_output=True, text=True).stdout

    def code(self, package, target, source, gpu="gfx1100"):
        path = self.folder / f"{package}/_objs/{target}/{package}/{source}.{gpu}.hsaco"
        assert path.exists(), self.printed[package]
        return CodeObject(path)

    def value(self, *place, section=".data"):
        return int.from_bytes(self.code(*place).sections[section][:4], "little")

    def failed(self, package):
        """The targets that Bazel names in its errors."""
        named = re.findall(
            r"(?:from target |Analysis of target ')//\w+:(\w+)", self.printed[package]
        )
        return set(named)


@pytest.fixture(scope="module")
def built(server):
    packages = [path.name for path in PROGRAMS.iterdir() if path.name not in WITH_FLAGS]
    return Built(with_programs(server), packages, "--output_groups=+manifest")


@pytest.fixture(scope="module")
def with_flags(server):
    ws = with_programs(server)
    flags = [
        "--copt=-fwrapv",
        "--copt=-fno-strict-aliasing",
        "--copt=-ffp-contract=off",
        "--copt=-DBOTH=5",
    ]
    flags += [f"--action_env=CPLUS_INCLUDE_PATH={PROGRAMS}/action_env/site"]
    flags += [
        "--per_file_copt=per_file_copt/main.cc$@-DROWS=8",
        r"--per_file_copt=\.hip$@-DBY_END=2",
    ]
    flags += [r"--per_file_copt=//per_file_copt:named\.hip@-DNAMED=3"]
    flags += ["--per_file_copt=copt_xarch/@-Xarch_gfx90a,-DTILE=99"]
    flags += [
        "--per_file_copt=copt_folder_stale/@-Icopt_folder_stale/site",
        "--spawn_strategy=local",
    ]
    flags += ["--process_headers_in_dependencies", "--features=external_include_paths"]
    flags += ["--incompatible_auto_exec_groups", "--@amdgpu_targets//:verify"]
    return Built(ws, [*WITH_FLAGS, "copt_wrapv"], *flags)


@pytest.mark.parametrize(
    ("program", "printed"),
    [
        ("forced_header/app", "retries 3, streams 4\n"),
        ("host_wave/app", "host: wave 32, warpSize 32, sizeof(Args) 136\n"),
        ("two_selections/halves", "7002\n"),
        ("abi_compat/plain", "42 2\n"),
        ("abi_compat/app", "42 2\n"),
        ("cc_attributes/cc", "fastbuild 3 4 6 7 9 11 10 12 9 14 11 9 8 13 15\n"),
        ("cc_attributes/hip", "fastbuild 3 4 6 7 9 11 10 12 9 14 11 9 8 13 15\n"),
    ],
)
def test_a_program_prints(built, program, printed):
    assert built.output_of(program) == printed


@pytest.mark.parametrize(
    "package",
    [
        *("same_asm_twice", "srcloc_collides", "late_immediate", "rdc_chain", "deps_once"),
        *("current_repo_binary", "location_data", "srcs_shared_object"),
    ],
)
def test_a_package_builds_in_silence(built, package):
    assert built.printed[package] == ""
    assert list((built.folder / package).iterdir())


@pytest.mark.parametrize(
    ("package", "targets", "messages"),
    [
        ("wrapper_lost_error", {"three"}, ["reference to __host__ function '__throw_out_of_range"]),
        ("variable_in_data", {"k"}, ["host code uses the variable weights, which this GPU's"]),
        (
            "host_wave",
            {
                "mixed",
                "linked_wider",
                "launches",
                "launches_with_debug_info",
                "by_option",
                "in_data",
                "in_own_folder",
            },
            [
                "(gfx1100): argument 1 of",
                "264 bytes in host code and 136 on",
                "(gfx1100): the host code of host_wave/launch.hip depends on the wave size",
                "lanes.hip depends on the wave size, in lanes (_Z5lanesv). It is compiled for 32",
            ],
        ),
        ("import_skips", {"k"}, ["//import_skips:k has no file for gfx1100", "partial = True"]),
        ("inline_constant", {"app"}, ["the inline variable gain is in two sources", "rdc = True"]),
        (
            "two_selections",
            {"lacking", "variants"},
            [
                "is built for gfx1100, and its dep //two_selections:only_mi300 has no code",
                "//two_selections:halves has no code for gfx1100",
                'too_large: families["mi300"] also holds the code of //two_selections:halves',
            ],
        ),
        (
            "template_requires",
            {"app"},
            ["the kernel zero (_Z4zeroIfEvPT_) is in two libraries", "/matrix/", "/portable/"],
        ),
        (
            "rdc_two_copies",
            {"diamond", "split"},
            ["ids.hip is in two device links", "host code of //rdc_two_copies:gain is in a shared"],
        ),
    ],
)
def test_only_the_wrong_targets_fail(built, package, targets, messages):
    assert built.failed(package) == targets, built.printed[package]
    assert [words for words in messages if words not in built.printed[package]] == []


def test_ir_that_llvm_cannot_read_takes_one_stage(built):
    (work,) = json.loads((built.folder / "late_immediate/k.manifest.json").read_text())[
        "work"
    ].values()
    assert work["one_stage"] == {"gfx1100": "LLVM cannot read its IR back"}


@pytest.mark.parametrize("gpu", ["gfx1200", "gfx1201"])
def test_an_option_for_one_gpu_may_end_in_its_name(built, gpu):
    text = built.code("xarch_folder", "k", "k.hip", gpu).sections[".text"]
    assert int(gpu[3:]).to_bytes(4, "little") in text


@pytest.mark.parametrize(("gpu", "units"), [("gfx1100", 96), ("gfx1101", 60)])
def test_each_gpu_has_only_its_own_inputs_and_deps(built, gpu, units):
    assert built.value("shared_inputs", "by_folder", "by_folder.hip", gpu) == units
    assert built.value("deps_once", "outer", "units.hip", gpu) == units


def test_both_halves_see_the_programs_selection(built):
    code = built.code("two_selections", "halves.library", "halves.hip", "gfx942")
    assert (7002).to_bytes(4, "little") in code.sections[".text"]


def test_a_note_says_once_what_costs_the_savings(built):
    notes = sorted(re.findall(r"(?m)^note: (.*)", built.printed["notes"]))
    assert [note.partition(", so")[0] for note in notes] == [
        "//notes:fast: clang runs with -ffp-contract=fast, which fast math implies",
        "//notes:unknown: clang runs with -fno-builtin-expf",
    ]
    assert "-ffp-contract=fast-honor-pragmas" in notes[0]
    assert "ERROR" not in built.printed["notes"]


def test_copt_reaches_kernels_as_copts_does(built, with_flags):
    without = built.code("copt_wrapv", "k", "wraps.hip").code
    expected = built.code("copt_wrapv", "control", "wraps.hip").code
    assert with_flags.code("copt_wrapv", "k", "wraps.hip").code == expected
    assert [kernel for kernel in expected if without[kernel] == expected[kernel]] == []


def test_an_option_after_xarch_is_for_that_gpu_alone(with_flags):
    assert with_flags.value("copt_xarch", "k", "k.hip") == 16


@pytest.mark.parametrize(
    ("program", "printed"),
    [
        ("action_env/plain", "7\n"),
        ("action_env/app", "7\n"),
        ("per_file_copt/plain", "8\n"),
        ("per_file_copt/app", "8\n"),
        ("per_file_copt/selecting", "8\n"),
        ("per_file_copt/by_alias", "8\n"),
        ("per_file_copt/by_label", "3 2\n"),
        ("per_file_copt/selecting_by_label", "3 2\n"),
        ("parse_headers_launch/app", ""),
    ],
)
def test_flags_do_what_they_do_for_cc(with_flags, program, printed):
    assert with_flags.output_of(program) == printed


def test_a_gpus_select_takes_away_only_the_hosts_own_value(with_flags):
    assert with_flags.value("copt_xarch", "selecting", "k.hip") == 5


def test_per_file_copt_reaches_kernels(with_flags):
    assert with_flags.value("per_file_copt", "by_label.library", "named.hip") == 3


def test_a_folder_from_a_flag_is_not_trusted(with_flags):
    assert with_flags.printed["copt_folder_stale"].count("undeclared inclusion") == 2


def test_external_headers_give_no_warning(with_flags):
    assert with_flags.printed["external_runfiles"] == ""
    assert (with_flags.folder / "external_runfiles/libapp.a").exists()


def test_data_and_shared_objects_are_found_at_run_time(server):
    ws = with_programs(server)
    assert "PASSED" in ws.bazel("test", "//location_data:app", GPU)
    assert "found" in ws.bazel("run", "//current_repo_binary:app", GPU)
    ws.bazel("run", "//srcs_shared_object:app", GPU)


@pytest.mark.parametrize(("program", "last"), [("app", "app.library"), ("plain", "level2")])
def test_a_program_links_its_device_code_once(server, program, last):
    ws = with_programs(server)
    source = (PROGRAMS / "rdc_chain/level.hip").read_text()
    ws.write("rdc_chain/level.hip", source.replace("+ 1", f"+ {len(program)}"))
    links = [
        s for s in ws.spawns(f"//rdc_chain:{program}", GPU) if s["mnemonic"] == "HipDeviceLink"
    ]
    assert [link["targetLabel"].rpartition(":")[2] for link in links] == [last]


def test_a_dep_has_two_configurations_and_a_generator_runs_in_one(server):
    ws = with_programs(server)
    listed = ws.bazel("cquery", "filter(':leaf$', deps(//deps_once:outer))", GPU)
    assert listed.count("//deps_once:leaf (") == 2
    ws.write(
        "deps_once/BUILD.bazel",
        (PROGRAMS / "deps_once/BUILD.bazel").read_text().replace("touch", ": >"),
    )
    ws.write("deps_once/k.c", "__attribute__((amdgpu_kernel)) void edited(void) {}")
    ran = [spawn["mnemonic"] for spawn in ws.spawns("//deps_once:outer", GPU)]
    assert (ran.count("Genrule"), ran.count("AmdgpuCheck")) == (1, 1)


def test_a_select_on_the_gpu_in_a_dep_is_an_error_that_names_the_dep(server):
    names = {"direct": "direct", "exporting": "exporting.hip_exports", "grouped": "either"}
    names |= {"tuned": "tuned", "named": "named"}
    ws = with_programs(server)
    for name, named in names.items():
        out = ws.error(f"//deps_once:above_{name}", GPU)
        assert "a dep or a generator of a HIP target uses @amdgpu_targets//amdgpu/compiling" in out
        assert re.search(rf"//deps_once:{named}\b", out), out


def test_pch_is_refused_with_its_replacement(ws):
    load = 'load("@amdgpu_targets//amdgpu:hip.bzl", "hip_library")'
    ws.write("old/BUILD.bazel", f'{load}\nhip_library(name = "k", pch = "common.h")')
    assert "//old:k: remove `pch`; a precompiled header can change" in ws.error("//old:k")
