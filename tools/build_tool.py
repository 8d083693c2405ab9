"""The program that build actions run, with `python -I -S -B`. See amdgpu_targets/_build."""

import gc
import os
import sys

# A build starts this many times, and each run is short. So it collects no garbage.
gc.disable()

# In a build, what _build/pack.py made lies beside this file. In a checkout, the sources do.
HERE = os.path.dirname(__file__)
sys.path[:0] = [f"{HERE}/build_tool.zip/{sys.hexversion}", f"{HERE}/build_tool.zip", HERE]

from amdgpu_targets._build.main import main  # noqa: E402

status = main(sys.argv[1:])
gc.freeze()  # or Python would collect it as it ends
sys.exit(status)
