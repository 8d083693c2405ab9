"""The program that build actions run, with `python -I -S -B`. See amdgpu_targets/_build."""

import os
import sys

sys.path.insert(0, os.path.dirname(__file__))

from amdgpu_targets._build.main import main

sys.exit(main(sys.argv[1:]))
