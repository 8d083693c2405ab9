"""The rule reference, which Stardoc renders.

Stardoc loads the rules, and they load the generated table. So the page cannot be a dependency of
regen, which must run while that table is broken. Instead, regen asks Bazel for it afterwards.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

from amdgpu_targets import TargetError

PATH = "docs/rules.md"
_TARGET = "//tools/reference"


def _started_by(output_base: Path) -> list[str]:
    """The Bazel that runs this program. It tells only its server, which writes a log."""
    log = output_base / "java.log"
    text = log.read_text(encoding="utf-8", errors="replace") if log.exists() else ""
    programs = re.findall(r"--binary_path=(.*?), --", text)
    install_base = f"--install_base={(output_base / 'install').resolve()}"
    return [programs[-1], install_base] if programs else []


def _bazel(root: Path) -> list[str]:
    named = [os.environ["BAZEL"]] if os.environ.get("BAZEL") else []
    any_bazel = [shutil.which("bazel") or str(root.resolve() / "bazelw")]
    # `bazel run` starts a program inside its output base. Naming that keeps to the same server.
    output_base, inside, _ = os.getcwd().rpartition("/execroot/")
    started_in = os.environ.get("BUILD_WORKSPACE_DIRECTORY")
    if inside and started_in and root.samefile(started_in):
        command = named or _started_by(Path(output_base)) or any_bazel
        return [*command, f"--output_base={output_base}"]
    return named or any_bazel


def render(root: Path) -> str:
    def bazel(*arguments: str) -> str:
        command = [*_bazel(root), *arguments]
        try:
            done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
        except OSError as error:
            raise TargetError(f"{PATH} needs Bazel; name it in $BAZEL: {error}") from None
        if done.returncode:
            raise TargetError(f"cannot build {_TARGET} for {PATH}:\n{done.stderr.rstrip()}")
        return done.stdout.strip()

    bazel("build", "--noshow_progress", _TARGET)
    page = bazel("cquery", "--output=files", _TARGET)
    return Path(bazel("info", "execution_root"), page).read_text(encoding="utf-8")
