"""The program that build actions run, with `python -I -S -B`. See amdgpu_targets/_build."""

import os
import sys

# In a build, what _build/pack.py made lies beside this file. In a checkout, the sources do.
HERE = os.path.dirname(__file__)
sys.path[:0] = [f"{HERE}/build_tool.zip/{sys.hexversion}", f"{HERE}/build_tool.zip", HERE]

from amdgpu_targets._build.main import main  # noqa: E402

sys.exit(main(sys.argv[1:]))
