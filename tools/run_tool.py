"""The program behind //amdgpu/run, which starts it with `python -I -S -B`."""

import os
import sys

if sys.hexversion < 0x030B0000:
    sys.exit(f"error: //amdgpu/run needs Python 3.11, and the toolchain has {sys.executable}")
sys.path.insert(0, os.path.dirname(__file__))

from amdgpu_targets._run import libzstd

sys.modules["zstandard"] = libzstd  # Users' modules have no PyPI packages.

from amdgpu_targets._run.main import main  # noqa: E402

sys.exit(main(sys.argv[1:]))
