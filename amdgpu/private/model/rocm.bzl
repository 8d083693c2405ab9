"""What each ROCm release loads. tools/amdgpu_targets/_table/rocm.py does the same."""

load(":diagnose.bzl", "quote")
load(":rocm_releases.bzl", "RELEASES")

visibility("//...")

# What plans hold when no release is named.
DEFAULT_CODE_OBJECT_VERSION = 6

_AROUND = " \t\r\n\"'"

# No major version is near this: `62` is a slip for `6.2`.
_IMPLAUSIBLE_MAJOR = 30

def _numbers(text):
    """The major and minor version in `6.4`, `rocm-6.4.1` or `6.4.1-83`, or None."""
    version, dash, build = text.strip(_AROUND).lower().removeprefix("rocm").lstrip("-_ v").partition("-")
    parts = version.split(".")
    if len(parts) > 3 or (dash and not build.isalnum()) or not all([part.isdigit() and len(part) <= 9 for part in parts]):
        return None
    numbers = [int(part, 10) for part in parts + ["0"]][:2]
    return numbers if len(parts[0]) <= 2 and numbers[0] < _IMPLAUSIBLE_MAJOR else None

def rocm_release(text):
    """Looks up what a release loads.

    Args:
      text: Its version, as people type it.

    Returns:
      A struct of `name`, `code_object_version` and `generics`, or None for blank text; and an error.
    """
    if not text.strip():
        return None, None
    numbers = _numbers(text)
    if not numbers:
        return None, quote(text) + " is no ROCm version; write one such as 6.2 or 6.4.1"
    name = "%d.%d" % tuple(numbers)
    earlier = [facts for known, facts in RELEASES.items() if _numbers(known) <= numbers]
    if not earlier:
        return None, "ROCm %s is too old to plan for; the oldest is %s" % (name, RELEASES.keys()[0])
    return struct(name = name, **earlier[-1]), None

def code_object_version(rocm):
    """Chooses the code object version for the oldest ROCm that must load the result.

    Args:
      rocm: A version as people type it, or blank for no limit.

    Returns:
      The version and an error, one of them None.
    """
    release, error = rocm_release(rocm)
    if error:
        return None, error
    return release.code_object_version if release else DEFAULT_CODE_OBJECT_VERSION, None
