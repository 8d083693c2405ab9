"""Which code object runs on a GPU, and which may share a bundle.

tools/amdgpu_targets/_planning/match.py and amdgpu/runtime/match.c follow the same rules.
"""

load(":table.bzl", "TABLE")
load(":target_id.bzl", "SETTINGS", "target_id")

visibility("//...")

def best_first(code_objects):
    """Returns code objects in the order in which the first that fits a GPU is its best match."""
    return sorted(code_objects, key = lambda name: (
        TABLE.processors[target_id.split(name)[0]].is_generic,
        -name.count(":"),
    ))

def _agree(settings, modes):
    return all([modes.get(name) == sign for name, sign in settings.items()])

def why_uncovered(gpu_id, code_objects):
    """Checks a GPU in every mode that its ID leaves open.

    Args:
      gpu_id: The target ID of a GPU.
      code_objects: Target IDs.

    Returns:
      Why some mode has no code object, or None.
    """
    name, fixed = target_id.split(gpu_id)
    gpu = TABLE.processors[name]
    near = [text for text in code_objects if target_id.split(text)[0] in [name, gpu.generic]]
    if not near:
        return "no code object is for " + " or ".join([n for n in [name, gpu.generic] if n])
    options = [target_id.split(text)[1] for text in near]
    open_settings = [s for s in SETTINGS if s not in fixed and any([s in option for option in options])]
    for variant in target_id.variants(name, open_settings, ["-", "+"]):
        modes = target_id.split(variant)[1] | fixed
        if not any([_agree(option, modes) for option in options]):
            return "%s cannot load %s" % (target_id.join(name, modes), " or ".join(near))
    return None

def bundle_conflict(code_objects):
    """Applies clang's rule for one bundle, and refuses IDs that fit one GPU equally well.

    Args:
      code_objects: Canonical target IDs.

    Returns:
      Two that cannot share a bundle, or None.
    """
    groups = {}
    for text in sorted(code_objects):
        name, settings = target_id.split(text)
        groups.setdefault(name, []).append(settings)
    for name, group in groups.items():
        for i, a in enumerate(group):
            for b in group[i + 1:]:
                one_each = len(a) == 1 and len(b) == 1 and a.keys() != b.keys()
                if one_each or (i == 0 and [setting for setting in b if setting not in a]):
                    return [target_id.join(name, a), target_id.join(name, b)]
    return None
