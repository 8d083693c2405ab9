"""Turns a selection into a choice among code objects that already exist."""

load(":match.bzl", "best_first", "best_match", "full_forms")
load(":rocm.bzl", "DEFAULT_CODE_OBJECT_VERSION", "rocm_release")
load(":selection.bzl", "parse_selection", "selected_gpus")
load(":table.bzl", "TABLE")
load(":target_id.bzl", "target_id")

visibility("//...")

def _in_order(names):
    return sorted(names, key = TABLE.code_objects.get)

def plan_prebuilt(selection, available, rocm):
    """Gives each selected GPU, in each of its modes, the code object that a runtime would pick.

    Args:
      selection: Selectors, as people type them.
      available: Canonical target IDs.
      rocm: The oldest ROCm release that must load the result, or blank for no limit.

    Returns:
      A plan as `make_plan` gives it and an error, one of them None.
    """
    selectors, selection_error = parse_selection(selection)
    release, rocm_error = rocm_release(rocm)
    if selection_error or rocm_error:
        return None, selection_error or rocm_error
    processors = {text: TABLE.processors[target_id.split(text)[0]] for text in available}
    ranked = best_first([text for text, p in processors.items() if not release or not p.is_generic or p.name in release.generics])

    gpus, serves = selected_gpus(selectors), {}
    for gpu_id, gpu in gpus.items():
        for form in full_forms(gpu_id):
            match = best_match(form, ranked)
            if match:
                serves.setdefault(match, {})[gpu] = None
    served = {gpu: None for names in serves.values() for gpu in names}
    reason = "has no prebuilt code object" + (" that ROCm %s loads" % release.name if release else "")
    return struct(
        selectors = selectors,
        gpus = _in_order(served),
        code_objects = _in_order(serves),
        code_object_version = release.code_object_version if release else DEFAULT_CODE_OBJECT_VERSION,
        skipped = {gpu: reason for gpu in _in_order(gpus.values()) if gpu not in served},
        serves = {name: _in_order(serves[name]) for name in _in_order(serves)},
    ), None
