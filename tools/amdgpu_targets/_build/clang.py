"""Runs clang, and reads what it says of its own work."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from typing import IO, TYPE_CHECKING

if TYPE_CHECKING:
    import subprocess

# Well below what Linux allows for one argument, and for a whole command.
_LONGEST_COMMAND = 100_000
_QUOTED = r'"([^"\\]*(?:\\.[^"\\]*)*)"'

HIP_WRAPPER = "__clang_hip_runtime_wrapper.h"


class ClangError(Exception):
    """A tool failed, and has said why."""

    def __init__(self, printed: bytes) -> None:
        self.printed = printed


def quoted(word: str) -> str:
    """As clang reads it in a file of options, and in assembly."""
    return '"{}"'.format(re.sub(r'(["\\])', r"\\\1", word))


def run_clang(
    command: Sequence[str], text: bytes = b"", output: IO[bytes] | None = None
) -> subprocess.CompletedProcess[bytes]:
    import subprocess  # Most checks never start clang.

    if sum(map(len, command)) < _LONGEST_COMMAND:
        pipe = subprocess.PIPE
        return subprocess.run(command, input=text, stdout=output or pipe, stderr=pipe, check=False)
    import tempfile

    with tempfile.NamedTemporaryFile("w", errors="surrogateescape") as file:
        file.writelines(quoted(word) + "\n" for word in command[1:])
        file.flush()
        return run_clang([command[0], "@" + file.name], text, output)


def run_or_fail(command: Sequence[str], text: bytes = b"") -> tuple[bytes, bytes]:
    """Returns its output and its warnings."""
    done = run_clang(command, text)
    if done.returncode:
        silent = os.fsencode(f"error: {command[0]} ended with {done.returncode}\n")
        raise ClangError(done.stderr or silent)
    return done.stdout, done.stderr


def run_keeping_ir(command: Sequence[str], folder: str) -> tuple[bytes, bytes]:
    """Runs a compile by clang's driver that ends in `-o FILE`, and has it print its IR on the way.

    Returns:
        The IR before any pass, and the warnings.
    """
    asked = ("-print-before-pass-number=1", "-print-module-scope", f"-ir-dump-directory={folder}")
    options = [word for option in asked for word in ("-mllvm", option)]
    _, warnings = run_or_fail([*command, *for_cc1(options)])
    for name in os.listdir(folder):
        if name.endswith(".ll"):
            with open(os.path.join(folder, name), "rb") as file:
                return file.read(), warnings
    # No pass has run, or a cache such as ccache has answered.
    return unoptimized_ir(command[:-2]), warnings


def unoptimized_ir(command: Sequence[str]) -> bytes:
    """Runs only the front end of a compile by clang's driver."""
    action = ["-w", "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", "-"]
    return run_or_fail([*command, *action])[0]


def for_cc1(options: Iterable[str]) -> list[str]:
    return [word for option in options for word in ("-Xclang", option)]


def _words(line: str) -> list[str]:
    words = re.findall(_QUOTED, line)
    return [re.sub(r"\\(.)", r"\1", word) if "\\" in word else word for word in words]


def driver_jobs(command: Sequence[str]) -> tuple[list[list[str]], bytes]:
    """The commands that clang's driver would run, or none if it fails; and its warnings."""
    done = run_clang([*command, "-###"])
    lines = os.fsdecode(done.stderr).split("\n")
    if done.returncode or any(re.match(r"\S+: error: ", line) for line in lines):
        return [], b""
    jobs = [_words(line) for line in lines if line.startswith(' "')]
    warnings = (line + "\n" for line in lines if re.match(r"\S+: warning: ", line))
    return jobs, os.fsencode("".join(warnings))


def depfile_options(path: str) -> list[str]:
    """For `clang -cc1`."""
    return ["-dependency-file", path, "-MT", "output", "-sys-header-deps"]


def read_depfile(path: str) -> list[str]:
    """The files that clang read."""
    with open(path, "rb") as file:
        text = os.fsdecode(file.read()).replace("\\\n", " ").partition(": ")[2]
    words = re.findall(r"(?:\\ |\S)+", text.partition("\n")[0])
    return [re.sub(r"\\([ #])|\$(\$)", r"\1\2", word) for word in words]


def read_file(path: str) -> bytes:
    """As `Path.read_bytes`, whose import would slow the start of every action."""
    with open(path, "rb") as file:
        return file.read()


def write_depfile(path: str, files: Iterable[str]) -> None:
    words = [re.sub(r"([ #])", r"\\\1", name).replace("$", "$$") for name in sorted(files)]
    with open(path, "wb") as file:
        file.write(os.fsencode(" ".join(["output:", *words]) + "\n"))


def name_macro(target_id: str) -> str:
    """The macro by which a source asks for a processor, such as `__gfx11_generic__`."""
    return f"__{target_id.partition(':')[0].replace('-', '_')}__"
