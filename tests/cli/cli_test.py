import json
import os
import subprocess
import sys

import pytest

import amdgpu_targets as amd
from tests.support import tool

COMMANDS = [
    "expand",
    "list",
    "info",
    "target-id",
    "features",
    "detect",
    "inspect",
    "check",
    "audit",
    "completion",
]


@pytest.mark.parametrize(
    ("args", "out"),
    [
        ("expand gfx1100 gfx90a", "gfx90a\ngfx11-generic"),
        ("expand gfx12-generic --format cmake gfx90a", "gfx90a;gfx12-generic"),
        ("expand gfx101X-dgpu --policy EXACT --format=comma", "gfx1010,gfx1011,gfx1012"),
        ("expand --offload-arch=fiji --format offload-arch", "--offload-arch=gfx803"),
        ("expand dcgpu-all --requires fp8-insts --requires xf32-insts", "gfx942"),
        ("expand gfx1200 gfx1201 --exact gfx1201", "gfx12-generic\ngfx1201"),
        ("target-id amdgcn-amd-amdhsa-unknown-gfx90a:xnack+:sramecc-", "gfx90a:sramecc-:xnack+"),
    ],
)
def test_output(cli, args, out):
    assert cli(*args.split()) == (0, out + "\n", "")


def test_the_plan_as_json(cli):
    assert json.loads(cli("expand", "gfx101X-dgpu", "--json").out) == {
        "selectors": ["gfx101X-dgpu"],
        "gpus": ["gfx1010", "gfx1011", "gfx1012"],
        "code_objects": ["gfx10-1-generic"],
        "skipped": {},
    }


def test_expand_for_an_old_rocm_says_which_version_to_compile(cli):
    done = cli("expand", "gfx1200,gfx1201", "--rocm", "rocm-6.2.4", "--json")
    plan = json.loads(done.out)
    assert (plan["code_objects"], plan["code_object_version"]) == (["gfx1200", "gfx1201"], 5)
    assert done.err == "note: for ROCm 6.2, compile with -mcode-object-version=5\n"


def test_native_is_every_gpu_of_the_topology(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("AMDGPU_KFD_TOPOLOGY", str(tmp_path))
    monkeypatch.setenv("HIP_VISIBLE_DEVICES", "0")
    assert f"{tmp_path} lists no GPU" in cli("expand", "native").err
    for node, version in enumerate([0, 110001, 90010, 110001]):
        (tmp_path / f"nodes/{node}").mkdir(parents=True)
        (tmp_path / f"nodes/{node}/properties").write_text(f"gfx_target_version {version}\n")
    assert cli("expand", "--", "--offload-arch=Native").lines == ["gfx90a", "gfx11-generic"]
    assert cli("expand", "gfx908;native", "--exact=native").lines == ["gfx908", "gfx90a", "gfx1101"]


def test_none_is_yes(cli):
    assert cli("expand", "None") == (0, "", "")


def test_expand_follows_a_real_compiler(cli):
    done = cli("expand", "dcgpu-all", "--clang", tool("clang-19"))
    assert (done.status, done.lines) == (0, ["gfx908", "gfx90a", "gfx942"])
    assert done.err.count("warning") == 1
    assert "gfx950, gfx1250, gfx1251: needs LLVM 22" in done.err


def test_expand_warns_of_what_clang_would_refuse(cli):
    args = ("expand", "--policy", "generic", "--format", "offload-arch")
    assert "cannot go into one clang command" in cli(*args, "gfx900,gfx902:xnack+").err
    assert "-mcode-object-version=6" in cli(*args, "gfx1100", "--clang", tool("clang-19")).err


def test_a_closed_pipe_keeps_the_answer(cli, monkeypatch):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe:
        monkeypatch.setattr("sys.stdout", pipe)
        assert cli("expand", "gfx900", "--requires", "mai-insts", "--json").status == 1


def test_an_empty_plan_is_no(cli):
    assert cli("expand", "gfx900", "--requires", "mai-insts")[:2] == (1, "")


def test_explain(cli):
    out = cli("expand", "gfx9-4-generic", "--explain").out
    assert all(text in out for text in ("selected by gfx9-4", "fp8-insts", "LDS above 64 KiB"))
    assert "gfx950 may compute wrong results: " in out


@pytest.mark.parametrize("gpu", ["gfx906", "gfx950"])
def test_why_a_gpu_does_not_fold_is_shown(cli, gpu):
    reason, source = amd.processor(gpu).no_fold_reason, amd.processor(gpu).no_fold_source
    assert cli("expand", gpu, "--explain").lines[3:] == [
        f"  {gpu} does not fold: {reason}",
        f"    source: {source}",
    ]
    explained = json.loads(cli("expand", gpu, "--explain", "--json").out)["explain"]
    assert explained[gpu]["no_fold"] == {gpu: {"reason": reason, "source": source}}
    info = " ".join(cli("info", gpu).out.split())
    assert f"no_fold_reason {reason} no_fold_source {source}" in info


@pytest.mark.parametrize(
    ("form", "printed"),
    [
        ("cmake", "gfx1100;gfx12-generic"),
        ("offload-arch", "--offload-arch=gfx1100 --offload-arch=gfx12-generic"),
    ],
)
def test_a_list_for_clang_has_only_the_generics_that_were_named(cli, form, printed):
    assert cli("expand", "gfx1100,gfx12-generic", "--format", form).lines == [printed]


@pytest.mark.parametrize("form", ["cmake", "comma", "offload-arch"])
def test_a_folded_list_for_a_compiler_says_what_folding_can_change(cli, form):
    done = cli("expand", "gfx110X-all,gfx12-generic", "--format", form, "--policy", "generic")
    assert (done.status, len(done.lines)) == (0, 1)
    assert done.err.startswith("note: folding into gfx11-generic can change")
    assert "--policy exact" in done.err
    assert cli("expand", "gfx110X-all", "--format", form, "--policy", "exact").err == ""


@pytest.mark.parametrize(
    ("selection", "is_noted"),
    [
        ("gfx942", True),
        ("gfx9-4-generic", True),
        ("gfx942,gfx950:xnack+", True),
        ("gfx942,gfx950", False),
        ("gfx942:xnack+,gfx950:xnack+", False),
    ],
)
def test_a_list_says_where_a_gpu_would_load_code_that_is_wrong_for_it(cli, selection, is_noted):
    err = cli("expand", selection, "--format", "cmake", "--policy", "generic").err
    assert ("gfx950 would load gfx9-4-generic" in err) == is_noted


def test_a_fold_hazard_is_shown_where_the_gpu_folds(cli):
    assert "gfx1151 must not fold if the code has an image sample: " in (
        cli("expand", "gfx1151", "--explain").out
    )
    explained = json.loads(cli("expand", "gfx1151,gfx1100", "--explain", "--json").out)["explain"]
    assert list(explained["gfx11-generic"]["hazards"]) == ["gfx1151"]
    advice = "--exact gfx1150,gfx1151,gfx1152"
    folded = ("expand", "gfx115X-all", "--format=cmake", "--policy=generic")
    assert f"image sample, add {advice};" in cli(*folded).err
    assert "image sample" not in cli(*folded, *advice.split()).err


def test_info(cli):
    facts = json.loads(cli("info", "Instinct", "MI250X", "--json").out)
    assert (
        facts.items()
        >= {
            "name": "gfx90a",
            "generic": None,
            "isa_version": "9.0.10",
            "elf_mach": 0x3F,
            "wave_sizes": [64],
            "subarch": "amdgpu9.0a",
        }.items()
    )
    assert "compute_80" in cli("info", "sm_80").out


def test_an_override_may_start_with_a_minus(cli):
    assert cli("features", "gfx900", "--with", "-dpp").out.endswith(",+wavefrontsize64,-dpp\n")


@pytest.mark.parametrize("what", ["gpus", "families", "generics", "features", "rocm"])
def test_list_shows_the_rows_of_its_json(cli, what):
    names = [row["name"] for row in json.loads(cli("list", what, "--json").out)]
    assert [line.split()[0] for line in cli("list", what).lines[1:]] == names


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("", "COMMAND"),
        ("expnad all", "expand"),
        ("expand", "no target is selected"),
        ("expand all --policy fast", "generic"),
        ("expand all --clang /no/such/clang", "cannot run clang"),
        ("expand all --clang /bin/true", "is not clang"),
        ("expand all --rocm new", "no ROCm version"),
        ("expand all --exact gfx11", "exact: 'gfx11'"),
        ("info gfx110X-all", "is a family"),
        ("info gfx942:xnack+", "name its processor, gfx942"),
        ("target-id GFX90A", "lower case"),
        ("target-id gfx940", "gfx942"),
        ("features gfx900 --with +wavefrontsize32", "only wave64"),
        ("inspect /no/such/file", "No such file"),
        ("detect /no/such/file", "No such file"),
    ],
)
def test_bad_input(cli, args, message):
    done = cli(*args.split())
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err


@pytest.mark.parametrize("command", COMMANDS)
def test_help(cli, capsys, command):
    with pytest.raises(SystemExit, match="0"):
        cli(command, "--help")
    assert "--json" in capsys.readouterr().out


def test_expand_imports_nothing_heavy():
    script = (
        "from amdgpu_targets._cli.main import main; main(['expand', 'all']); print(*sys.modules)"
    )
    command = [sys.executable, "-S", "-c", f"import sys; sys.path[:] = {sys.path}; {script}"]
    loaded = set(subprocess.check_output(command, text=True).split())
    assert "gfx11-generic" in loaded
    assert not loaded & {"elftools", "zstandard", "subprocess", "dataclasses", "json"}
