"""The ROCm releases that the tests load code into."""

import os
import re
from pathlib import Path

from tests.support import FULL

_TOOLS = Path(os.environ.get("AMDGPU_TEST_PATH", ""))


def rocm(release):
    """A prefix with the include/ and lib/ of a release, or of `toolchain` or `newest`."""
    prefix = _TOOLS / f"rocm-{release}"
    assert prefix.is_dir(), f"this test needs {prefix.name}: run it with ./bazelw or Bazelisk"
    return prefix.resolve()


def _release(role):
    header = (rocm(role) / "include/hip/hip_version.h").read_text()
    return ".".join(re.findall(r"define HIP_VERSION_M(?:AJ|IN)OR\s+(\d+)", header))


# Whichever Debian's suites or this machine have today, such as 6.4 and 7.2.
RELEASES = list(dict.fromkeys(map(_release, ["toolchain", "newest"] if FULL else ["toolchain"])))
