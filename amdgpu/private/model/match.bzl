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

def full_forms(text):
    """Lists the target IDs by which a runtime may know a GPU.

    Args:
      text: The canonical target ID of a GPU.

    Returns:
      Every ID that fixes all of the GPU's selectable settings, and agrees with those of `text`.
    """
    name, fixed = target_id.split(text)
    forms = target_id.variants(name, TABLE.processors[name].settings, ["-", "+"])
    return [form for form in forms if _agree(fixed, target_id.split(form)[1])]

def best_match(full_form, ranked):
    """Picks as a runtime does.

    Args:
      full_form: One of a GPU's `full_forms`.
      ranked: Code objects, as `best_first` orders them.

    Returns:
      The first that runs on the GPU, or None.
    """
    name, modes = target_id.split(full_form)
    for text in ranked:
        processor, settings = target_id.split(text)
        if processor in [name, TABLE.processors[name].generic] and _agree(settings, modes):
            return text
    return None

def bundle_labels(code_objects):
    """Chooses the labels of a bundle's entries.

    Each code object is listed under its own target ID. Some HIP releases do not find the generic of
    some GPUs, so wherever such a GPU needs its generic, that is listed under the GPU's full ID too.

    Args:
      code_objects: Canonical target IDs.

    Returns:
      A dict from each label to the code object whose bytes it lists, best match first.
    """
    ranked = best_first(code_objects)
    labels = {text: text for text in ranked}
    for gpu in TABLE.processors.values():
        for form in full_forms(gpu.name) if gpu.missed_by_hip else []:
            match = best_match(form, ranked)
            if match and target_id.split(match)[0] == gpu.generic:
                labels[form] = match
    return {label: labels[label] for label in best_first(labels)}

def labels_for_bundler(labels):
    """Rewrites labels for clang's bundler, which wants all labels of one GPU to have the same settings.

    Args:
      labels: What `bundle_labels` returned.

    Returns:
      The same, but a GPU that is listed under its full IDs is listed under those alone.
    """
    by_full_id = [target_id.split(label)[0] for label, code_object in labels.items() if label != code_object]
    rewritten = {}
    for label, code_object in labels.items():
        for form in full_forms(label) if target_id.split(label)[0] in by_full_id else [label]:
            rewritten.setdefault(form, code_object)
    return rewritten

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
