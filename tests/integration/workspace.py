"""A copy of the downstream module, and a Bazel server for it."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LOCAL_OVERRIDE = f'local_path_override(module_name = "amdgpu_targets", path = "{ROOT}")'
EXTENSION = 'amdgpu = use_extension("@amdgpu_targets//amdgpu:extensions.bzl", "amdgpu")'
LOAD = 'load("@amdgpu_targets//amdgpu:defs.bzl", "amdgpu_device_library", "amdgpu_library")'
# A test's server does not live long enough to repay the JVM's optimizing compiler.
# SHA-256 is slow without that compiler, and a toolchain has hundreds of megabytes to hash.
SHORT_LIVED = (
    "--host_jvm_args=-XX:TieredStopAtLevel=1",
    "--host_jvm_args=-XX:+UseSerialGC",
    "--digest_function=BLAKE3",
)


def families(selection):
    return f"--@amdgpu_targets//:families={selection}"


def installed(name):
    """A folder or a program that tools/bootstrap installed for CI."""
    return Path(os.environ["AMDGPU_TEST_PATH"], name).resolve(strict=True)


class Workspace:
    def __init__(self, folder, bazel=(ROOT / "bazelw",), flags=(), env=None, startup=SHORT_LIVED):
        self.folder = folder
        self.path = folder / "module"
        self.command = [*bazel, f"--output_base={folder}/out", *startup]
        self.flags = flags
        self.env = os.environ | (env or {})
        self.path.mkdir(parents=True)

    def reset(self, source=ROOT / "tests/downstream"):
        for child in self.path.iterdir():
            shutil.rmtree(child) if child.is_dir() and not child.is_symlink() else child.unlink()
        ignore = shutil.ignore_patterns("bazel-*", "*.lock")
        shutil.copytree(source, self.path, dirs_exist_ok=True, ignore=ignore)
        self.module()
        return self

    def module(self, *lines, override=LOCAL_OVERRIDE):
        """Rewrites MODULE.bazel, with more lines that may use `amdgpu`."""
        text = (ROOT / "tests/downstream/MODULE.bazel").read_text()
        text = text[: text.index("local_path_override")]
        self.write("MODULE.bazel", "\n".join([text, override, EXTENSION if lines else "", *lines]))

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_bytes(text.encode() if isinstance(text, str) else text)

    def bazel(self, verb, *args, status=0):
        """Returns all that Bazel printed."""
        done = subprocess.run(
            [*self.command, verb, *self.flags, "--noshow_progress", *args],
            cwd=self.path,
            env=self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert status in (None, done.returncode), done.stdout
        return done.stdout

    def error(self, *args):
        return self.bazel("build", *args, status=1)

    def outputs(self, *args):
        """Builds one target, and returns a folder with only its files."""
        files = re.findall(r"^  (bazel-bin/\S+)$", self.bazel("build", *args), re.MULTILINE)
        folder = self.folder / "outputs"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for file in files:
            shutil.copy(self.path / file, folder)
        return folder

    def build_tool(self, *args):
        """Builds the program that the checks run, and returns its main file."""
        out = self.bazel("build", "@amdgpu_targets//amdgpu/private/toolchain:build_tool", *args)
        return self.path / re.search(r"^  (\S+/build_tool\.py)$", out, re.MULTILINE)[1]

    def spawns(self, *args):
        """Builds, and returns the actions that were not up to date."""
        log = self.folder / "spawns.json"
        self.bazel("build", f"--execution_log_json_file={log}", *args)
        return json.loads("[" + log.read_text().replace("}{", "},{") + "]")

    def json(self, name):
        return json.loads((self.path / "bazel-bin" / name).read_text())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.bazel("clean", "--expunge")
