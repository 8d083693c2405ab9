"""The commands, options, exit statuses and JSON keys."""

import io
import json
from types import NoneType

import pytest

from tests.released.shapes import KERNEL, PLAN, PROCESSOR, losses, shape
from tests.support import DATA, run, tool

FILES = {
    "code_object": "tests/released/kernels.gfx11-generic.hsaco",
    "bundle": "tests/released/bundle.hipfb",
    "machines": DATA / "machines",
}

GPU = shape(
    {str: "name kind generation generic note", list: "settings wave_sizes", int: "llvm_since"}
)
GENERIC = shape({str: "name rocm_since", list: "settings gpus gives_up", int: "llvm_since"})
ROCM = shape(
    {
        str: "name source",
        list: "generics runtime_version",
        int: "code_object_version",
        bool: "has_spirv",
    }
)
INFO = PROCESSOR | shape({str: "name", list: "members families", bool: "packed_fp16"})
EXPLAINED = shape(
    {list: "selectors gpus", dict: "gives_up hazards"},
    no_fold={"gfx906": shape({str: "reason source"})},
)
TARGET_ID = shape({str: "target_id full_name processor triple", bool: "sramecc xnack"})
DETECTED = shape({str: "target_id product", list: "notes"})
ENTRY = shape(
    {
        str: "file target_id label",
        int: "bundle code_object_version size",
        bool: "mislabelled",
        NoneType: "problem",
    }
)
INSPECTED = shape(
    {str: "kind", list: "target_ids"},
    entries=[ENTRY],
    kernels=[KERNEL | shape({str: "demangled file", int: "bundle"})],
)
FAILURE = shape({str: "file cause", list: "bundles kernels"})
VERDICT = shape({str: "gpu cause", bool: "runs", list: "code_objects notes"}, failures=[FAILURE])
CHECKED = shape({str: "fix", list: "hip_libraries"}, gpus=[VERDICT])
DISAGREEMENT = shape({str: "name column", NoneType: "table compiler"})
AUDITED = shape({int: "llvm", list: "checked", dict: "new_entries"}, disagreements=[DISAGREEMENT])

# A command line, its exit status, and the shape of its JSON.
ANSWERS = [
    ("expand gfx942:xnack+ --policy exact --rocm 6.4 --clang {clang}", 0, PLAN),
    ("expand gfx900 --requires mai-insts --rocm 6.4", 1, PLAN),
    ("expand gfx906 --explain --rocm 6.4", 0, PLAN | {"explain": {"gfx906": EXPLAINED}}),
    ("list", 0, [GPU]),
    ("list gpus", 0, [GPU]),
    ("list families", 0, [shape({str: "name", list: "gpus"})]),
    ("list generics", 0, [GENERIC]),
    ("list features", 0, [shape({str: "name", list: "processors"})]),
    ("list rocm", 0, [ROCM]),
    ("info Instinct MI300X", 0, INFO),
    ("info sm_90a", 0, shape({str: "name kind virtual_arch description"})),
    ("target-id amdgcn-amd-amdhsa--gfx90a:xnack+:sramecc-", 0, TARGET_ID),
    ("features gfx600 --with -gws", 0, {"feature_string": "", "features": {"gws": False}}),
    ("detect {machines}/rocminfo/override_active.txt", 0, {"gpus": [DETECTED], "messages": []}),
    ("detect {machines}/kfd/cpu_only", 1, {"gpus": [], "messages": [""]}),
    ("inspect {bundle} --kernels", 0, INSPECTED),
    ("check {code_object} {bundle} --gpus gfx1100 --gpus gfx1101", 0, {"gpus": [{"runs": True}]}),
    ("check {bundle} --gpus gfx1100 --rocm 6.2", 1, CHECKED),
    ("check {code_object} --machine {machines}/rocminfo/dgpu_plus_igpu.txt", 1, CHECKED),
    ("audit --clang {small_clang}", 1, AUDITED),
]

# A full audit is slow. This clang lists one processor, so it also disagrees with the table.
SMALL_CLANG = """#!/bin/sh
case "$*" in *"-triple amdgcn-amd-amdhsa -target-cpu ?"*)
  echo "note: valid target CPU values are: gfx900" >&2; exit 1
esac
exec "{}" "$@"
"""
# It notes its arguments, and builds nothing.
NOTING_BAZEL = """#!/bin/sh
echo "$@" >> "{0}/words"
printf '%s: {0}\\n' workspace execution_root output_base
"""


@pytest.fixture
def command(cli, tmp_path):
    small = tmp_path / "clang"
    small.write_text(SMALL_CLANG.format(tool("clang-22")))
    small.chmod(0o755)
    names = FILES | {"clang": tool("clang-22"), "small_clang": small}
    return lambda line: cli(*(word.format(**names) for word in line.split()))


@pytest.mark.parametrize(("line", "status", "keys"), ANSWERS, ids=[row[0] for row in ANSWERS])
def test_json_and_status(command, line, status, keys):
    done = command(f"{line} --json")
    assert done.status == status, done.err
    assert losses(keys, json.loads(done.out)) == []


@pytest.mark.parametrize(
    ("line", "out"),
    [
        ("expand gfx1100 gfx90a", "gfx90a\ngfx11-generic"),
        ("expand gfx1100 gfx90a --format lines --policy generic", "gfx90a\ngfx11-generic"),
        ("expand gfx1100 gfx90a --format cmake --policy exact", "gfx90a;gfx1100"),
        ("expand gfx1100 gfx90a --format comma", "gfx90a,gfx11-generic"),
        ("expand gfx90a --format offload-arch", "--offload-arch=gfx90a"),
        ("target-id gfx90a:xnack+:sramecc-", "gfx90a:sramecc-:xnack+"),
        ("inspect {code_object}", "gfx11-generic"),
        ("expand gfx120X-all --exact gfx1201", "gfx12-generic\ngfx1201"),
        ("expand gfx1100 --rocm 6.2", "gfx1100"),
    ],
)
def test_text_that_scripts_read(command, line, out):
    assert command(line)[:2] == (0, out + "\n")


@pytest.mark.parametrize("file", ["code_object", "bundle"])
def test_kinds_of_file(cli, file):
    assert json.loads(cli("inspect", FILES[file], "--json").out)["kind"] == file.replace("_", " ")


@pytest.mark.parametrize("line", ["detect -", "check {code_object} --machine -"])
def test_a_dash_is_standard_input(command, monkeypatch, line):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"gfx1101\n")))
    done = command(line)
    assert (done.status, done.out.split()[0]) == (0, "gfx1101")


@pytest.mark.parametrize(
    "line",
    [
        "expand gfx0",
        "list nothing",
        "info gfx0",
        "target-id gfx0",
        "features gfx0",
        "detect /no/such/file",
        "inspect /no/such/file",
        "check {code_object} --gpus gfx0",
        "audit --clang /no/such/file",
    ],
)
def test_bad_input_is_status_2(command, line):
    done = command(line)
    assert (done.status, done.out, bool(done.err)) == (2, "", True)


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completion(command, shell):
    done = command(f"completion {shell}")
    assert (done.status, "amdgpu-targets" in done.out) == (0, True)


def test_the_options_of_compile_commands(command, tmp_path):
    bazel = tmp_path / "bazel"
    bazel.write_text(NOTING_BAZEL.format(tmp_path))
    bazel.chmod(0o755)
    command(f"compile-commands gfx1100 //k/... --option=--config=x --bazel {bazel} --module gpu")
    words = (tmp_path / "words").read_text()
    assert [word for word in ("//k/...", "--config=x", "@gpu//") if word not in words] == []


def test_the_bazel_target_runs_and_audit_takes_device_libs():
    assert "--device-libs PATH" in run("tools/amdgpu-targets", "audit", "--help")
