"""tools/bazel and what it installs. No test here downloads anything."""

import hashlib
import json
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.integration.workspace import ROOT, installed
from tests.support import run

BOOTSTRAP = Path("tools/bootstrap").absolute()


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(BOOTSTRAP)
    return __import__


def test_the_lock_has_each_pin_and_no_address(load):
    pins = load("pins")
    lock = json.loads(pins.LOCK.read_text())
    assert sorted(lock) == pins.environments()
    for specs, files in lock.items():
        for file, sha256 in files.items():
            assert re.fullmatch(r"(linux-64|noarch)/[^/]+ [0-9a-f]{64}", f"{file} {sha256}")
        for spec in specs.split():
            assert any(f"/{spec.replace('=', '-')}" in file for file in files), spec


def test_the_registry_offers_the_dev_dependencies(load):
    text = Path("MODULE.bazel").read_text()
    wanted = re.findall(r'name = "(\w+)", version = "(.*?)", dev_dependency', text)
    assert wanted
    assert set(wanted) <= set(load("debian").OPTIONAL_MODULES.items())


def write_program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


VENDOR = "https://vendor.example/debian/"
MIRROR = "http://mirror.example/debian/"


@pytest.mark.parametrize(
    ("system", "sources", "found"),
    [
        ("ubuntu", [f"{VENDOR} main noble"], None),
        ("debian", [f"{VENDOR} stable bookworm"], None),
        ("debian", [f"{MIRROR} main bookworm"], MIRROR),
        (
            "debian",
            [f"{VENDOR} main a"] * 3 + [f"{MIRROR} main a", f"{MIRROR} main a-updates"],
            MIRROR,
        ),
    ],
)
def test_only_debians_own_source_is_its_mirror(load, monkeypatch, tmp_path, system, sources, found):
    write_program(tmp_path / "apt-get", "".join(f"echo {line}\n" for line in sources))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(platform, "freedesktop_os_release", lambda: {"ID": system})
    assert load("debian").mirror() == found


def test_off_debian_an_installed_rocm_is_used(load, monkeypatch, capsys, llvm):
    """All that it needs is in the cache already."""
    install = load("install")
    monkeypatch.setattr(platform, "freedesktop_os_release", lambda: {"ID": "ubuntu"})
    monkeypatch.setenv("ROCM_PATH", str(installed("rocm-newest")))
    code = install.install(install.Cache(llvm.parent), "build", use_registry=False)
    assert "modules come from its registry" in capsys.readouterr().out
    assert "debian-" not in code
    show = 'unset AMDGPU_LLVM_PATH; eval "$0"; echo "$AMDGPU_LLVM_PATH"; echo "$AMDGPU_TEST_PATH"'
    toolchain, tools = map(Path, run("sh", "-c", show, code).splitlines())
    assert toolchain == installed("llvm-without-rocm")
    assert (tools / "rocm-toolchain").resolve() == installed("rocm-newest")


def test_a_suite_that_has_moved_on_gives_its_new_rocm(load, monkeypatch, tmp_path):
    """apt reads a suite in a folder, whose ROCm has another soname and other device libraries."""
    suite, debs = tmp_path / "suite", tmp_path / "debs"
    index = suite / "dists/next/main/binary-amd64"
    index.mkdir(parents=True)
    debs.mkdir()
    rocm, debian = load("rocm"), load("debian")
    wanted = [*rocm.HEADERS, rocm.HIPIFY, "libamdhip64-10", "rocm-device-libs-21"]
    entries = []
    for name in [*wanted, "libamdhip64-6", "rocm-device-libs-20", "rocm-device-libs-99"]:
        control = f"Package: {name}\nVersion: 1:10.1.0-2\nArchitecture: all\n"
        control += "Depends: libamdhip64-10 (>= 10)\n" * (name == "libamdhip64-dev")
        (tmp_path / name / "DEBIAN").mkdir(parents=True)
        (tmp_path / name / "DEBIAN/control").write_text(control)
        run("dpkg-deb", "--build", tmp_path / name, suite / f"{name}.deb")
        data = (suite / f"{name}.deb").read_bytes()
        digest = hashlib.sha256(data).hexdigest()
        entries.append(f"{control}Filename: {name}.deb\nSize: {len(data)}\nSHA256: {digest}\n")
    (index / "Packages").write_text("\n".join(entries))
    data = (index / "Packages").read_bytes()
    listed = f"{hashlib.sha256(data).hexdigest()} {len(data)} main/binary-amd64/Packages"
    (suite / "dists/next/Release").write_text(
        f"Suite: next\nComponents: main\nSHA256:\n {listed}\n"
    )
    monkeypatch.setattr(debian, "TRUST", "trusted=yes")
    rocm.download(f"copy:{suite}", ["next"], debs)
    assert sorted(deb.name.partition("_")[0] for deb in debs.iterdir()) == sorted(wanted)
    assert rocm.release(debs) == "10.1"


def test_bazelisk_runs_the_wrapper_and_shares_its_server(ws):
    (ws.path / "tools").mkdir()
    (ws.path / "tools/bazel").symlink_to(ROOT / "tools/bazel")
    env = os.environ | {"USE_BAZEL_VERSION": str(installed("bazel-7"))}
    del env["AMDGPU_LLVM_PATH"]
    command = (installed("bazelisk"), *ws.command[1:])
    run(*command, "build", "//:kernels.gfx90a", cwd=ws.path, env=env)
    server = run(*command, "info", "server_pid", cwd=ws.path, env=env)
    assert server in ws.bazel("info", "server_pid")


def test_another_release_from_bazelisk_gets_the_registry(tmp_path):
    write_program(tmp_path / "bazel", '[ "$1" != --version ] || exec echo bazel 9.1.0; echo "$@"')
    env = os.environ | {"BAZEL_REAL": str(tmp_path / "bazel")}
    words = run(ROOT / "tools/bazel", "info", "a b", env=env).split()
    assert [word.partition("=")[0] for word in words] == ["--bazelrc", "info", "a", "b"]
    assert "9.1.0" not in run(ROOT / "bazelw", "--version", env=env)


def test_a_python_without_venv_is_refused(tmp_path):
    hide = "import runpy, sys; sys.modules['ensurepip'] = None"
    start = f"{hide}; runpy.run_module('install', run_name='__main__')"
    command = [sys.executable, "-B", "-c", start, "build", tmp_path / "cache/ready.sh"]
    env = os.environ | {"PYTHONPATH": str(BOOTSTRAP)}
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    assert (done.returncode, "apt install python3-venv" in done.stderr) == (1, True), done.stderr
    assert not list(tmp_path.iterdir())
