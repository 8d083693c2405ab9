"""Dependencies on PyPI packages."""

visibility(["//tests/...", "//tools/..."])

def pypi(*names):
    """The `deps` for packages of requirements.txt.

    Args:
      *names: Package names.

    Returns:
      A `select()` that is empty under bazelw, whose rules_python cannot evaluate `pip.parse`. In a
      user's module there are none: users download no PyPI package.
    """
    if Label(":BUILD.bazel").repo_name:
        return []
    return select({
        Label("//tools:pypi_on_path"): [],
        "//conditions:default": ["@pypi//" + name for name in names],
    })
