"""The ways in which people get the module and the package. These use the last commit."""

import json
import os
import shutil
import sys
import tarfile
from pathlib import Path

import pytest

from tests.integration.workspace import LOAD, ROOT, Workspace, families
from tests.support import assert_built, run, tool

SELECTION = families("gfx110X-all,gfx90a,gfx942:xnack+")
IDS = ["gfx90a", "gfx9-4-generic:xnack+", "gfx11-generic"]
GENERATED_SOURCE = f"""{LOAD}
genrule(name = "tool", outs = ["tool.sh"], cmd = "touch $@")
genrule(name = "source", outs = ["made.c"], tools = [":tool"], cmd = "touch $@")
amdgpu_device_library(name = "made", srcs = [":source"])
"""


def assert_builds(ws, *flags):
    assert_built(ws.outputs("//:kernels", *flags or [SELECTION]), "kernels", IDS, ["number_lanes"])


def test_git_override(ws):
    commit = run("git", "rev-parse", "HEAD", cwd=ROOT).strip()
    where = f'remote = "{ROOT.as_uri()}", commit = "{commit}"'
    ws.module(override=f'git_override(module_name = "amdgpu_targets", {where})')
    assert_builds(ws)


def test_archive_override(ws, tmp_path):
    printed = run(ROOT / "tools/release_archive.sh", tmp_path)
    (archive,) = tmp_path.iterdir()
    ws.module(override=printed[printed.index("archive_override") :])
    assert_builds(ws)

    source = json.loads((ROOT / ".bcr/source.template.json").read_text())
    version = archive.name.removesuffix(".tar.gz").partition("-")[2]
    fill = {"REPO": "amdgpu_targets", "VERSION": version, "OWNER": "", "TAG": ""}
    assert source["url"].format(**fill).endswith(archive.name)
    with tarfile.open(archive) as tar:
        assert (
            source["strip_prefix"].format(**fill) + "/tests/downstream/MODULE.bazel"
            in tar.getnames()
        )


def test_another_repo_name(ws):
    for path in [*ws.path.rglob("*.bazel"), *ws.path.rglob("*.bzl")]:
        text = path.read_text().replace("@amdgpu_targets", "@gpu")
        path.write_text(
            text.replace(
                'dep(name = "amdgpu_targets"', 'dep(repo_name = "gpu", name = "amdgpu_targets"'
            )
        )
    flag = SELECTION.replace("@amdgpu_targets", "@gpu")
    assert_builds(ws, flag)
    ws.bazel("test", "//...", flag)


def test_bazel_9(tmp_path):
    bazel = Path(tool("bazel-9"))
    (install_base,) = (
        path for path in bazel.parents[1].glob("share/bazel/install/*") if path.is_dir()
    )
    flags = ["--sandbox_add_mount_pair=/tmp"]  # as bazelw does
    if debian := os.environ["AMDGPU_TEST_DEBIAN"]:
        # Debian's rules_cc has no CcInfo on Bazel 9, so host code is not built here.
        trees = Path(debian, "usr/share/bazel")
        modules = {
            "bazel_features": trees / "tools/features",
            "bazel_skylib": trees / "tools/skylib",
            "platforms": trees / "tools/platforms",
            "rules_cc": ROOT / "tests/integration/rules_cc_stand_in",
            "rules_license": trees / "rules/license",
            "rules_shell": trees / "rules/shell",
        }
        for name in (
            "apple_support",
            "buildozer",
            "protobuf",
            "rules_java",
            "rules_python",
            "zlib",
        ):
            modules[name] = tmp_path / name
            modules[name].mkdir()
            (modules[name] / "MODULE.bazel").write_text(f'module(name = "{name}")')
        flags += [f"--override_module={name}={path}" for name, path in modules.items()]
        flags += [
            f"--registry=file://{debian}/registry",
            "--lockfile_mode=off",
            "--incompatible_autoload_externally=",
        ]
    command = (bazel, f"--install_base={install_base}")
    with Workspace(
        tmp_path / "nine", command, flags, {"JAVA_HOME": f"{bazel.parents[1]}/lib/jvm"}
    ) as ws:
        ws.reset()
        assert "release 9." in ws.bazel("info", "release")
        assert_builds(ws)
        assert "1 test passes" in ws.bazel("test", "//:all", "//:kernels.gfx90a", SELECTION)
        assert "did you mean gfx110X-all?" in ws.error("//:kernels", families("gfx110X-al"))
        ws.write("made/BUILD.bazel", GENERATED_SOURCE)
        assert ws.bazel("cquery", "deps(//made)", SELECTION).count("//made:tool (") == 1


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_pip_install(tmp_path, source):
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    pip, package = tmp_path / "venv/bin/pip", f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
        (package,) = tmp_path.glob("*.whl")
    run(pip, "install", package)
    command = tmp_path / "venv/bin/amdgpu-targets"
    assert run(command, "expand", "gfx1100", cwd="/") == "gfx11-generic\n"
    assert "code object" in run(command, "inspect", "--help", cwd="/")


def test_work_on_the_module_itself(tmp_path):
    with Workspace(tmp_path) as ws:
        for name in run("git", "ls-files", cwd=ROOT).splitlines():
            (ws.path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, ws.path / name)
        assert "1 failed" in ws.bazel("test", "//tests:fails_on_purpose", status=3)
        assert "gfx11-generic" in ws.bazel(
            "run", "//tools:amdgpu-targets", "--", "expand", "gfx1100"
        )

        table = ws.path / "amdgpu/target_map.bzl"
        good = table.read_text()
        table.write_text(good.replace("65536", "65535", 1))
        out = ws.bazel("test", "//tests/golden:generated_files_test", status=3)
        assert "Run: bazel run //tools:regen" in out
        for damage in (lambda: table.write_text("<<<<<<< HEAD"), table.unlink):
            damage()
            ws.bazel("run", "//tools:regen", "--", "--check", status=1)
            ws.bazel("run", "//tools:regen")
            assert table.read_text() == good
