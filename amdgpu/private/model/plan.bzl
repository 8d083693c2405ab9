"""Turns a selection into code objects. tools/amdgpu_targets/_planning/plan.py does the same."""

load(":diagnose.bzl", "quote")
load(":rocm.bzl", "DEFAULT_CODE_OBJECT_VERSION", "rocm_release")
load(":selection.bzl", "parse_exact", "parse_requires", "parse_selection", "selected_gpus")
load(":table.bzl", "TABLE")
load(":target_id.bzl", "target_id")

visibility("//...")

POLICIES = ["generic", "exact"]

def release_processors(llvm):
    """Returns the processors that the table gives an LLVM release."""
    return [p.name for p in TABLE.processors.values() if 0 < p.llvm_since and p.llvm_since <= llvm]

def _read_request(selection, policy, requires, exact, rocm):
    """Returns the typed arguments in canonical form, and an error."""
    if policy not in POLICIES:
        return None, quote(policy) + " is no policy; use generic or exact"
    selectors, selection_error = parse_selection(selection)
    needed, requires_error = parse_requires(requires)
    exact_gpus, exact_error = parse_exact(exact)
    release, rocm_error = rocm_release(rocm)
    error = selection_error or requires_error or exact_error or rocm_error
    if error:
        return None, error
    return struct(selectors = selectors, policy = policy, needed = needed, exact = exact_gpus, release = release), None

def _lacking(p, needed):
    return [name for name in needed if name not in p.capabilities]

def _is_known(p, processors):
    return processors == None or p.name in processors

def _is_loaded(p, release):
    return not release or not p.is_generic or p.name in release.generics

def _can_fold(generic, settings, request, processors):
    return (
        not _lacking(generic, request.needed) and
        all([setting in generic.settings for setting in settings]) and
        _is_known(generic, processors) and
        _is_loaded(generic, request.release)
    )

def _choose(request, processors):
    """Returns a (selector, GPU, processor to build for, settings) for each GPU of each selector."""
    choices = []
    for selector in request.selectors:
        name, settings = target_id.split(selector)
        named_generic = name in TABLE.processors and TABLE.processors[name].is_generic
        for member in selected_gpus([selector]).values():
            gpu = TABLE.processors[member]
            generic = TABLE.processors.get(gpu.generic)
            wants_generic = named_generic or (request.policy == "generic" and not gpu.no_fold_reason)
            folds = generic and wants_generic and member not in request.exact and _can_fold(generic, settings, request, processors)
            choices.append((selector, gpu, generic if folds else gpu, settings))
    return choices

def _in_order(names):
    return sorted(names, key = TABLE.code_objects.get)

def fold(selection, policy = "generic", requires = [], processors = None, exact = [], rocm = ""):
    """Chooses code objects from what a transition can see, which is not the compiler's version.

    Args:
      selection: As for `make_plan`.
      policy: As for `make_plan`.
      requires: As for `make_plan`.
      processors: The names that the compiler knows. Without them, all of the table is available.
      exact: As for `make_plan`.
      rocm: As for `make_plan`.

    Returns:
      Target IDs in table order, among them all that `make_plan` gives. Empty for a bad argument.
    """
    request, error = _read_request(selection, policy, requires, exact, rocm)
    if error:
        return []
    return _in_order({
        target_id.join(target.name, settings): None
        for _, gpu, target, settings in _choose(request, processors)
        if not _lacking(gpu, request.needed) and _is_known(target, processors) and _is_loaded(target, request.release)
    })

def folded_gpus(selection, policy, requires, processors, exact, rocm):
    """Finds the folds that `fold` makes by itself.

    Args:
      selection: As for `fold`.
      policy: Likewise.
      requires: Likewise.
      processors: Likewise.
      exact: Likewise.
      rocm: Likewise.

    Returns:
      A dict from the target ID of each generic that the selection does not name to its GPUs.
    """
    request, error = _read_request(selection, policy, requires, exact, rocm)
    folded = {}
    for _, gpu, target, settings in [] if error else _choose(request, processors):
        if target.name != gpu.name and not _lacking(gpu, request.needed):
            folded.setdefault(target_id.join(target.name, settings), {})[gpu.name] = None
    return {name: _in_order(gpus) for name, gpus in folded.items() if name not in request.selectors}

def _gap(p, settings, compiler, release):
    """Says why no code object can be built for a processor, or returns None."""
    if not _is_loaded(p, release):
        return "is not loaded by ROCm %s, and has no GPUs to build instead" % release.name
    if not compiler:
        return None
    if p.name not in compiler.processors:
        if p.llvm_since > compiler.llvm:
            return "needs LLVM %d; this compiler is LLVM %d" % (p.llvm_since, compiler.llvm)
        return "is unknown to this compiler (LLVM %d); use one that has it" % compiler.llvm
    if "sramecc" in settings and p.sramecc_since > compiler.llvm:
        return "needs LLVM %d to set sramecc; this compiler is LLVM %d" % (p.sramecc_since, compiler.llvm)
    return None

def _describe(gaps):
    by_reason = {}
    for gpu in _in_order(gaps):
        by_reason.setdefault(gaps[gpu], []).append(gpu)
    return ". ".join(["%s: %s" % (", ".join(gpus), reason) for reason, gpus in by_reason.items()])

def make_plan(selection, policy = "generic", requires = [], compiler = None, exact = [], rocm = ""):
    """Plans the code objects that serve a selection, and reports what is left out.

    Args:
      selection: Selectors, as people type them.
      policy: One of `POLICIES`.
      requires: LLVM feature names.
      compiler: A struct of `llvm` and `processors`. Without one, all of the table is available.
      exact: A selection of GPUs that never fold.
      rocm: The oldest ROCm release that must load the result, or blank for no limit.

    Returns:
      The plan and an error, one of them None.
    """
    request, error = _read_request(selection, policy, requires, exact, rocm)
    if error:
        return None, error

    serves, served, fruitful, skipped, gaps = {}, {}, {}, {}, {}
    for selector, gpu, target, settings in _choose(request, compiler.processors if compiler else None):
        missing = _lacking(gpu, request.needed)
        gap = _gap(target, settings, compiler, request.release)
        if missing:
            skipped[gpu.name] = "lacks " + ", ".join(missing)
        elif gap:
            gaps.setdefault(selector, {})[gpu.name] = gap
        else:
            fruitful[selector] = None
            gpus = serves.setdefault(target_id.join(target.name, settings), {})

            # A generic without members is built, and serves no GPU of the table.
            if not gpu.is_generic:
                gpus[gpu.name] = None
                served[gpu.name] = None

    warned = {}
    for selector, gpu_gaps in gaps.items():
        unserved = {gpu: gap for gpu, gap in gpu_gaps.items() if gpu not in served}
        if selector not in fruitful and (":" in selector or unserved == gpu_gaps):
            return None, "nothing can be built for %s. %s" % (selector, _describe(gpu_gaps))
        skipped |= unserved
        if selector != "all":
            warned |= unserved

    code_objects = _in_order(serves)
    return struct(
        selectors = request.selectors,
        gpus = _in_order(served),
        code_objects = code_objects,
        code_object_version = request.release.code_object_version if request.release else DEFAULT_CODE_OBJECT_VERSION,
        skipped = {gpu: skipped[gpu] for gpu in _in_order(skipped)},
        serves = {name: _in_order(serves[name]) for name in code_objects},
        warning = "left out " + _describe(warned) if warned else None,
    ), None

def plan_as_dict(plan):
    """Returns the plan as every JSON file shows it."""
    return {key: getattr(plan, key) for key in ["selectors", "gpus", "code_objects", "skipped"]}
