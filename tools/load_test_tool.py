"""The program that `amdgpu_load_test` runs, with `python -I -S -B`."""

import os
import sys

sys.path.insert(0, os.path.dirname(__file__))

from amdgpu_targets._simulator.load_test import main

sys.exit(main(sys.argv[1:]))
