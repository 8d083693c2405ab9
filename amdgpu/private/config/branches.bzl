"""Finds the GPUs that a library's `select()`s name. A generic takes none of their branches.

A rule sees only the branch that was taken, so a macro reads the text of each `select()`.
"""

load("//amdgpu/private/model:table.bzl", "TABLE")
load("//amdgpu/private/model:target_id.bzl", "target_id")

visibility("//...")

_CONDITION = "amdgpu/compiling:"
_ID_OF_CONDITION = {target_id.in_label(name): name for name in TABLE.code_objects}

def _branches(text):
    """Returns a dict from each target ID that one select() names to the text of its list."""
    branches = {}
    for part in text.split(_CONDITION)[1:]:
        condition, _, rest = part.partition('"')
        if condition in _ID_OF_CONDITION:
            branches[_ID_OF_CONDITION[condition]] = rest.partition(": ")[2].partition("], ")[0].partition("]})")[0]
    return branches

def gpus_with_a_branch(attrs):
    """Lists the GPUs that have a branch in some attribute, unless their generic has an equal one.

    Args:
      attrs: A macro's attributes.

    Returns:
      Names of processors.
    """
    gpus = {}
    for text in [text for value in attrs.values() if type(value) == "select" for text in str(value).split("select({")]:
        branches = _branches(text)
        for name, value in branches.items():
            gpu, settings = target_id.split(name)
            generic = TABLE.processors[gpu].generic
            if generic and branches.get(target_id.join(generic, settings)) != value:
                gpus[gpu] = None
    return gpus.keys()
