"""The ROCm releases that the tests load code into."""

import os
from pathlib import Path

from tests.support import FULL

RELEASES = ["6.4", "7.2"] if FULL else ["6.4"]


def rocm(release):
    """A prefix with that release's include/ and lib/."""
    prefix = Path(os.environ.get("AMDGPU_TEST_PATH", ""), f"rocm-{release}")
    assert prefix.is_dir(), (
        f"this test needs {prefix.name}: run it with ./bazelw, or put it in $AMDGPU_TEST_PATH"
    )
    return prefix.resolve()
