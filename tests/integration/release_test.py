"""The ways in which people get the module and the package. These use the last commit."""

import json
import re
import shutil
import subprocess
import sys
import tarfile

import pytest

from tests.integration.workspace import ROOT, SHORT_LIVED, Workspace, families
from tests.support import assert_built, run

SELECTION = families("gfx110X-all,gfx90a,gfx942:xnack+")
IDS = ["gfx90a", "gfx9-4-generic:xnack+", "gfx11-generic"]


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


def test_release_notes(tmp_path):
    clone = tmp_path / "clone"
    run("git", "clone", "--quiet", ROOT, clone)
    (clone / "MODULE.bazel").write_text('module(\n    version = "1.2.3",\n)\n')
    commit = ["git", "-c", "user.name=test", "-c", "user.email=test", "commit", "-qam", "Release"]

    def notes(tag, changelog):
        (clone / "CHANGELOG.md").write_text(changelog)
        run(*commit, "--allow-empty", cwd=clone)
        command = [clone / "tools/release_notes.sh", tag, "https://example.com/v", tmp_path]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    changelog = "## Unreleased\nlater\n## 1.2.3\n### Gains\nnew\n## 1.2.2\nold\n"
    good = notes("v1.2.3", changelog).stdout
    assert good.endswith('/v/amdgpu_targets-1.2.3.tar.gz"],\n)\n```\n### Gains\nnew\n')
    assert 'urls = ["https://example.com/v/' in good
    for done, cause in (
        (notes("v1.2.2", changelog), "MODULE.bazel has another version"),
        (notes("v1.2.3", "## Unreleased\nnew\n"), "CHANGELOG.md has no section 1.2.3"),
    ):
        assert (done.returncode, done.stdout, cause in done.stderr) == (1, "", True)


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


def test_a_users_stardoc_runs_on_a_file_that_loads_ours(ws):
    ws.module('bazel_dep(name = "stardoc", version = "0.8.1")')
    public = [path.stem for path in (ROOT / "amdgpu").glob("*.bzl")]
    assert {"defs", "hip", "target_map"} < set(public)
    rules = []
    for name in public:
        source = (ROOT / f"amdgpu/{name}.bzl").read_text()
        symbol = re.search(r"^([A-Za-z]\w*) = ", source, re.MULTILINE)[1]
        load = f'load("@amdgpu_targets//amdgpu:{name}.bzl", "{symbol}")'
        ws.write(f"docs/{name}.bzl", f'{load}\ndef mine():\n    """Uses {name}."""\n')
        files = f'input = "{name}.bzl", out = "{name}.md"'
        rules.append(
            f'stardoc(name = "{name}", {files}, deps = ["@amdgpu_targets//amdgpu:{name}"])'
        )
    load = 'load("@stardoc//stardoc:stardoc.bzl", "stardoc")'
    ws.write("docs/BUILD.bazel", "\n".join([load, *rules]))
    ws.bazel("build", "//docs:all")
    for name in public:
        assert f"Uses {name}." in (ws.path / f"bazel-bin/docs/{name}.md").read_text()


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
    with Workspace(tmp_path, startup=()) as ws:
        # regen starts Bazel too, which would replace a server that has other options.
        ws.write("user.bazelrc", " ".join(["startup", *SHORT_LIVED]))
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
        reference = ws.path / "docs/rules.md"
        page = reference.read_text()
        reference.unlink()
        for damage in (lambda: table.write_text("<<<<<<< HEAD"), table.unlink):
            damage()
            ws.bazel("run", "//tools:regen", "--", "--check", status=1)
            ws.bazel("run", "//tools:regen")
            assert (table.read_text(), reference.read_text()) == (good, page)

        golden = ws.path / "tests/golden/expected/fp8.json"
        plan = golden.read_text()
        golden.write_text("{}")
        out = ws.bazel("test", "//tests/golden:update_tests", status=3)
        assert "//tests/golden:update\n" in out
        ws.bazel("run", "//tests/golden:update")
        assert golden.read_text() == plan
