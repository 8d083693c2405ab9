import os
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from amdgpu_targets._cli.main import main

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=300,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def lines(self):
        return self.out.splitlines()


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs the command in this process."""
    for name in list(os.environ):
        if name.startswith("HSA_") or name.endswith("_VISIBLE_DEVICES"):
            monkeypatch.delenv(name)
    return lambda *args: Run(main([str(arg) for arg in args]), *capsys.readouterr())


@pytest.fixture
def on(cli, tmp_path):
    """Runs the command on a file with the given bytes."""

    def run_on(command, data, *args):
        (tmp_path / "file").write_bytes(data)
        return cli(command, tmp_path / "file", *args)

    return run_on
