"""Follows the README and the tutorial, as a reader would, in an empty folder."""

import re
import shlex

import pytest

from tests.integration.workspace import ROOT

TOOL = ["run", "@amdgpu_targets//tools:amdgpu-targets", "--"]
FILE_NAME = re.compile(r"(?:#|//) ([\w./]+)(, continued)?\n")


def run_session(ws, session):
    """Runs each command, and looks for the lines that follow it in what it printed."""
    for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", session, re.MULTILINE):
        program, *words = shlex.split(command)
        status = 1 if " no  " in shown else 0
        printed = ws.bazel(*{"bazel": [], "amdgpu-targets": TOOL}[program], *words, status=status)
        wanted = "(?s:.*)".join(map(re.escape, re.split(r"\.\.\.|\n", shown)))
        assert re.search(wanted, printed), printed
        yield command


@pytest.mark.parametrize(
    ("page", "fewest"), [("README.md", 3), ("docs/tutorial.md", 8), ("docs/cuda.md", 1)]
)
def test_each_step_gives_what_the_page_shows(server, tmp_path, page, fewest):
    (tmp_path / "app.hip").write_text(
        "#include <hip/hip_runtime.h>\n__global__ void k() {}\nint main() {}\n"
    )
    (tmp_path / "fill.c").write_text("__attribute__((amdgpu_kernel)) void fill(void) {}\n")
    ws, ran = server.reset(tmp_path), []
    for kind, text in re.findall(r"```(\w+)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL):
        if named := FILE_NAME.match(text):
            before = (ws.path / named[1]).read_text() if named[2] else ""
            ws.write(named[1], before + text.replace("../amdgpu_targets", str(ROOT)))
        elif kind == "console":
            ran += run_session(ws, text)
        else:
            assert kind in ("sh", "text"), f"this listing has no file name: {text}"
    assert len(ran) >= fewest
