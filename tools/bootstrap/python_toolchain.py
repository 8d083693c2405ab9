"""Makes bazelw's Python the toolchain of Debian's rules_python, which cannot download one."""

from __future__ import annotations

import shlex
import shutil
from pathlib import Path

_BUILD = """\
load("//python:defs.bzl", "py_runtime", "py_runtime_pair")

py_runtime(name = "runtime", interpreter = "python3", python_version = "PY3")

py_runtime_pair(name = "runtimes", py3_runtime = ":runtime")

toolchain(name = "bazelw", toolchain = ":runtimes", toolchain_type = "//python:toolchain_type")
"""
# This rules_python is older than the module requires, and takes only PY3 as a `python_version`.
_PY_BINARY = """\
def py_binary(python_version = None, **attrs):
    native.py_binary(**attrs)
"""


def register(rules_python: Path, interpreter: Path, folder: Path) -> None:
    """Copies rules_python into `folder` with the toolchain added, and writes `bazelrc`."""
    module = shutil.copytree(rules_python, folder / "module")
    (module / "bazelw").mkdir()
    (module / "bazelw/python3").symlink_to(interpreter)
    (module / "bazelw/BUILD.bazel").write_text(_BUILD)
    (module / "python/py_binary.bzl").unlink()
    (module / "python/py_binary.bzl").write_text(_PY_BINARY)
    text = (module / "MODULE.bazel").read_text()
    (module / "MODULE.bazel").write_text(
        text.replace("register_toolchains(", 'register_toolchains("//bazelw", ')
    )
    override = shlex.quote(f"--override_module=rules_python={module}")
    (folder / "bazelrc").write_text(f"common {override}\n")
