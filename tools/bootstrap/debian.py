"""Downloads from Debian without root, and unpacks Bazel modules to stand in for a registry."""

from __future__ import annotations

import json
import platform
import re
import shlex
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

SUITE = "forky"
TRUST = "signed-by=/usr/share/keyrings/debian-archive-keyring.gpg"

# Module -> its package, and its folder under usr/share/bazel.
MODULES = {
    "bazel_features": ("bazel-features", "tools/features"),
    "bazel_lib": ("bazel-lib", "tools/bazel_lib"),
    "bazel_skylib": ("bazel-skylib", "tools/skylib"),
    "platforms": ("bazel-platforms", "tools/platforms"),
    "rules_cc": ("bazel-rules-cc", "rules/cc"),
    "rules_java": ("bazel-rules-java", "rules/java"),
    "rules_license": ("bazel-rules-license", "rules/license"),
    "rules_proto": ("bazel-rules-proto", "rules/proto"),
    "rules_python": ("bazel-rules-python", "rules/python"),
    "rules_shell": ("bazel-rules-shell", "rules/shell"),
    "stardoc": ("bazel-stardoc", "tools/stardoc"),
}
# Bazel refuses to override a module that nothing depends on, and users do not depend on these.
# So a registry offers them, as the version that MODULE.bazel, or bazel_lib's, asks for.
OPTIONAL_MODULES = {"bazel_lib": "3.7.1", "rules_shell": "0.4.1", "stardoc": "0.8.1"}
# Bazel names these, but loads nothing from them here.
EMPTY_MODULES = ["apple_support", "buildozer", "protobuf", "zlib"]

# Later releases of rules_cc have this target, and our `bzl_library` needs it with them.
_CORE_RULES = 'bzl_library(name = "core_rules", srcs = [":bzl_srcs"])\n'

# Stardoc's `java_binary` needs Java toolchains that cannot be downloaded. Bazel's own Java runs it.
_STARDOC_BUILD = """\
load("@bazel_skylib//rules:write_file.bzl", "write_file")

package(default_visibility = ["//visibility:public"])

exports_files(glob(["templates/**"]))

write_file(name = "renderer", out = "renderer.sh", content = {script!r}, is_executable = True)
"""


def mirror() -> str | None:
    """The mirror that apt takes Debian from, or None on another system."""
    if not shutil.which("apt-get") or platform.freedesktop_os_release()["ID"] != "debian":
        return None
    fields = "$(REPO_URI) $(COMPONENT) $(RELEASE)"
    query = ["apt-get", "indextargets", "--no-release-info", "--format", fields]
    lines = subprocess.run(query, check=True, capture_output=True, text=True).stdout
    sources = set(re.findall(r"^(\S+/debian/) main (\S+)$", lines, re.MULTILINE))
    # Vendors name their folders so too, but serve one suite, where Debian also has its updates.
    suites = Counter(uri for uri, _ in sorted(sources))
    return max(suites, key=lambda uri: (".debian.org/" in uri, suites[uri]), default=None)


class Apt:
    """apt with a state of its own, so that nothing is installed. The last suite is preferred."""

    def __init__(self, uri: str, suites: list[str], folder: Path) -> None:
        self._folder = folder
        self._state = state = folder / "apt"
        for name in ("lists/partial", "archives/partial", "parts"):
            (state / name).mkdir(parents=True)
        (state / "status").touch()
        sources = [f"deb [{TRUST}] {uri} {suite} main\n" for suite in suites]
        (state / "sources.list").write_text("".join(sources))
        self._options = [
            "-qq",
            f"-oDir::Etc::SourceList={state}/sources.list",
            f"-oDir::Etc::SourceParts={state}/parts",
            f"-oDir::State::Lists={state}/lists",
            f"-oDir::State::status={state}/status",
            f"-oDir::Cache={state}",
            "-oAcquire::Languages=none",
            "-oAPT::Sandbox::User=root",
        ]
        subprocess.run(["apt-get", *self._options, "update", "--error-on=any"], check=True)
        self._options.append(f"--target-release={suites[-1]}")

    def __enter__(self) -> Apt:
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self._state)

    def numbers(self, start: str) -> list[int]:
        """The numbers that follow `start` in the names of packages, such as 23 for `lld-`."""
        command = ["apt-cache", *self._options, "pkgnames", start]
        names = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        return sorted({int(n) for n in re.findall(rf"^{start}(\d+)$", names, re.MULTILINE)})

    def get(self, *request: str) -> None:
        """Puts the .deb files that `apt-get download` or `apt-get install` takes in the folder."""
        command = ["apt-get", *self._options, "--download-only", "--no-install-recommends"]
        subprocess.run([*command, *request], check=True, cwd=self._state / "archives")
        for deb in self._state.glob("archives/*.deb"):
            deb.rename(self._folder / deb.name)


def field(folder: Path, package: str, name: str) -> str:
    """A field of a downloaded package's description, such as `Depends`."""
    command = ["dpkg-deb", "--field", str(next(folder.glob(f"{package}_*.deb"))), name]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def unpack(debs: Iterable[Path], folder: Path) -> None:
    for deb in debs:
        subprocess.run(["dpkg", "-x", deb, folder], check=True)


def use_own_libraries(programs: list[Path], folder: Path, patchelf: Path, *more: Path) -> None:
    """Makes programs run on the glibc and the other libraries that were unpacked with them."""
    lib = folder / "usr/lib/x86_64-linux-gnu"
    # Unlike a RUNPATH, an RPATH also finds the libraries of libraries.
    rpath = ["--force-rpath", "--set-rpath", ":".join(map(str, [lib, *more]))]
    loader = ["--set-interpreter", f"{lib}/ld-linux-x86-64.so.2"]
    for program in programs:
        subprocess.run([patchelf, *loader, *rpath, program.resolve()], check=True)


def install_modules(uri: str, folder: Path, java: Path) -> None:
    """Unpacks the Bazel modules, and writes the `bazelrc` that uses them."""
    packages = [package for package, _ in MODULES.values()]
    with Apt(uri, [SUITE], folder) as apt:
        apt.get("download", *packages)
    unpack(folder.glob("*.deb"), folder)
    _replace_stardoc_renderer(folder / "usr/share/bazel/tools/stardoc/stardoc", java)
    with (folder / "usr/share/bazel/rules/cc/cc/BUILD").open("a") as build:
        build.write(_CORE_RULES)
    _write_bazelrc(folder)


def _replace_stardoc_renderer(package: Path, java: Path) -> None:
    main = "com.google.devtools.build.stardoc.renderer.RendererMain"
    jar = package / "renderer_prebuilt.jar"
    command = shlex.join([str(java), "-XX:TieredStopAtLevel=1", "-cp", str(jar), main])
    script = ["#!/bin/sh", f'exec {command} "$@"']
    (package / "BUILD").write_text(_STARDOC_BUILD.format(script=script))


def _register(entry: Path, module: Path) -> None:
    entry.mkdir(parents=True)
    text = (module / "MODULE.bazel").read_text()
    text = re.sub(r'\bversion = ".*?"', f'version = "{entry.name}"', text, count=1)
    (entry / "MODULE.bazel").write_text(text)
    (entry / "source.json").write_text(json.dumps({"type": "local_path", "path": str(module)}))


def _write_bazelrc(folder: Path) -> None:
    paths = {name: folder / "usr/share/bazel" / path for name, (_, path) in MODULES.items()}
    for name in EMPTY_MODULES:
        paths[name] = folder / "empty" / name
        paths[name].mkdir(parents=True)
        (paths[name] / "MODULE.bazel").write_text(f'module(name = "{name}")\n')
    for name, version in OPTIONAL_MODULES.items():
        _register(folder / "registry/modules" / name / version, paths.pop(name))
    flags = [f"--override_module={name}={path}" for name, path in paths.items()] + [
        f"--registry={(folder / 'registry').as_uri()}",
        "--lockfile_mode=off",
        "--noenable_workspace",  # or toolchain resolution downloads rules_cc
        "--check_direct_dependencies=off",
        "--define=amdgpu_targets_pypi=path",  # see //tools:pypi_on_path
    ]
    (folder / "bazelrc").write_text("".join(f"common {shlex.quote(flag)}\n" for flag in flags))
