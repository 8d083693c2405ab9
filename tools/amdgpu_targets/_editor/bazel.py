"""Asks Bazel for the commands that compile device sources."""

import json
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from .._errors import TargetError

_ASPECT = "//amdgpu/private/rules:compile_commands.bzl%compile_commands"
_FRAGMENT = ".amdgpu_commands.jsonl"
# A path into Bazel's own folders, alone or at the end of an option.
_BAZEL_PATH = re.compile(r"^((?:-(?!D)[\w+-]*?=?)??)(bazel-out|external|\.\.)/")


class Folders(NamedTuple):
    workspace: Path
    execution_root: Path
    output_base: Path

    def resolve(self, word: str) -> str:
        """Makes a path into Bazel's folders absolute, since the next build may remove its links."""

        def absolute(found: re.Match[str]) -> str:
            is_generated = found[2] == "bazel-out"
            root = self.execution_root / found[2] if is_generated else self.output_base / "external"
            return f"{found[1]}{root}/"

        return _BAZEL_PATH.sub(absolute, word)


class Bazel(NamedTuple):
    command: Sequence[str]
    options: Sequence[str]
    module: str

    def _run(self, verb: str, *arguments: str) -> str:
        try:
            done = subprocess.run(
                [*self.command, verb, *self.options, *arguments], stdout=subprocess.PIPE, text=True
            )
        except OSError as error:
            raise TargetError(
                f"cannot run {self.command[0]}: {error.strerror}; name Bazel with --bazel"
            ) from None
        if done.returncode:
            raise TargetError(f"`bazel {verb}` failed, so nothing was written; see its messages")
        return done.stdout

    def folders(self) -> Folders:
        lines = self._run("info", *Folders._fields).splitlines()
        found = dict(line.split(": ", 1) for line in lines)
        return Folders(*(Path(found[name]) for name in Folders._fields))

    def commands(
        self, selector: str, targets: Sequence[str], root: Path
    ) -> Iterator[dict[str, Any]]:
        """Builds the targets' generated sources and headers, and compiles nothing."""
        with tempfile.NamedTemporaryFile() as events:
            self._run(
                "build",
                f"--@{self.module}//:families={selector}",
                f"--@{self.module}//:policy=exact",
                f"--aspects=@{self.module}{_ASPECT}",
                "--output_groups=amdgpu_commands",
                "--norun_validations",
                "--show_result=0",
                f"--build_event_json_file={events.name}",
                "--",
                *targets,
            )
            sets = [json.loads(line).get("namedSetOfFiles", {}) for line in events]
        for file in (file for each in sets for file in each.get("files", ())):
            if file["name"].endswith(_FRAGMENT):
                path = root.joinpath(*file["pathPrefix"], file["name"])
                yield from map(json.loads, path.read_bytes().splitlines())
