"""Brings conda.lock in line with pins.py. It keeps what is locked: delete the file to upgrade."""

import tempfile
from pathlib import Path

from install import Cache

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        Cache(Path(scratch)).run_conda()
