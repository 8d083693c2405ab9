"""What bazelw does before it downloads anything."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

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


@pytest.mark.parametrize(("tools", "of_tests"), [("build", False), ("test", True)])
def test_off_debian_it_says_what_is_missing_first(load, monkeypatch, capsys, tools, of_tests):
    install = load("install")
    monkeypatch.setattr(shutil, "which", lambda _: None)
    monkeypatch.setattr(install.Cache, "folder", lambda *_: sys.exit("the first download"))
    with pytest.raises(SystemExit, match="the first download"):
        install.install(install.Cache(Path()), tools, use_registry=False)
    said = capsys.readouterr().out
    assert "Bazel's registry" in said
    assert ("they lack ROCm" in said) == of_tests


def test_a_python_without_venv_is_refused(tmp_path):
    hide = "import runpy, sys; sys.modules['ensurepip'] = None"
    start = f"{hide}; runpy.run_module('install', run_name='__main__')"
    command = [sys.executable, "-B", "-c", start, "build", tmp_path / "cache/ready.sh"]
    env = os.environ | {"PYTHONPATH": str(BOOTSTRAP)}
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    assert (done.returncode, "apt install python3-venv" in done.stderr) == (1, True), done.stderr
    assert not list(tmp_path.iterdir())
