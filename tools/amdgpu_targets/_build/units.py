"""One source's compile, as amdgpu/private/actions/command.bzl describes it."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import subprocess

# An argument that is longer than Linux allows for a whole command is far past this.
_LONGEST_COMMAND = 100_000

WORKING_FOLDER = "/proc/self/cwd"
_HIP_WRAPPER = "__clang_hip_runtime_wrapper.h"


def run_clang(command: Sequence[str], text: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    import subprocess  # Most checks never start clang.

    if sum(map(len, command)) < _LONGEST_COMMAND:
        return subprocess.run(command, input=text, capture_output=True, check=False)
    import tempfile

    with tempfile.NamedTemporaryFile("w", errors="surrogateescape") as file:
        file.writelines('"{}"\n'.format(re.sub(r'(["\\])', r"\\\1", w)) for w in command[1:])
        file.flush()
        return run_clang([command[0], "@" + file.name], text)


@cache
def _search_folders(command: tuple[str, ...]) -> list[str]:
    lines = os.fsdecode(run_clang([*command, "-E", "-v", "-o", os.devnull, "-"]).stderr)
    listed = lines.partition("search starts here:")[2].partition("End of search list")[0]
    # A folder is missing from this action's sandbox if none of its files is an input.
    folders = re.findall(r"^ (\S.*)$", listed, re.MULTILINE)
    folders += re.findall(r'^ignoring nonexistent directory "(.*)"$', lines, re.MULTILINE)
    return [os.path.normpath(folder) for folder in folders]


def name_macro(target_id: str) -> str:
    """The macro by which a source asks for a processor, such as `__gfx11_generic__`."""
    return f"__{target_id.partition(':')[0].replace('-', '_')}__"


def read_depfile(path: str) -> list[str]:
    """The files that clang read."""
    with open(path, "rb") as file:
        text = os.fsdecode(file.read()).replace("\\\n", " ").partition(": ")[2]
    words = re.findall(r"(?:\\ |\S)+", text.partition("\n")[0])
    paths = [re.sub(r"\\([ #])|\$(\$)", r"\1\2", word) for word in words]
    return [os.path.normpath(path.removeprefix(WORKING_FOLDER + "/")) for path in paths]


class Unit:
    def __init__(self, clang: str, fields: dict[str, Any], contexts: list[dict[str, Any]]) -> None:
        context, inputs = contexts[fields["context"]], contexts[fields["inputs"]]
        for each in (context, inputs):
            each["headers"] = frozenset(each["headers"])  # once for all that share it
        self.clang = clang
        self.source: str = fields["source"]
        self.language: str = fields["language"]
        self.output: str | None = fields["output"]
        self.depfile: str | None = fields["depfile"]
        self.declared = [frozenset([self.source]), context["headers"], inputs["headers"]]
        """Sets of the files and folders that Bazel knows the compile to read."""
        self.copts: list[str] = fields["copts"]
        self.toolchain_options: list[str] = fields["toolchain_options"]
        self._context_options: list[str] = context["options"]
        self._start: list[str] = [clang, *self.toolchain_options]
        self._target_option: str = fields["target_option"]

    @property
    def options(self) -> list[str]:
        """All that the user chose."""
        return self._context_options + self.copts

    def command(self, target_id: str | None, *more: str, source: str | None = None) -> list[str]:
        """The command for a target or the host, without action, output or device libraries."""
        target = [self._target_option + target_id] if target_id else []
        last = ["-x", self.language, source or self.source]
        return [*self._start, *target, *self.options, *more, *last]

    def toolchain_folders(self) -> list[str]:
        """Where clang looks for headers before the user has added anything."""
        # HIP's forced header changes no folder, and would take most of the time.
        start = [os.devnull if word == _HIP_WRAPPER else word for word in self._start]
        return _search_folders((*start, "-x", self.language))


def units_of(request: dict[str, Any], fields: list[dict[str, Any]]) -> list[Unit]:
    units = [Unit(request["clang"], each, request["contexts"]) for each in fields]
    of_toolchain = frozenset(request.get("toolchain_files", ()))
    for unit in units:
        unit.declared.append(of_toolchain)
    return units
