"""Turns a selection into code objects. tools/amdgpu_targets/_planning/plan.py does the same."""

load(":diagnose.bzl", "quote")
load(":selection.bzl", "parse_requires", "parse_selection")
load(":table.bzl", "TABLE")
load(":target_id.bzl", "target_id")

visibility("//...")

POLICIES = ["generic", "exact"]

def release_processors(llvm):
    """Returns the processors that the table gives an LLVM release."""
    return [p.name for p in TABLE.processors.values() if 0 < p.llvm_since and p.llvm_since <= llvm]

def _compiler_gap(p, settings, compiler):
    if not compiler:
        return None
    if p.name not in compiler.processors:
        if p.llvm_since > compiler.llvm:
            return "needs LLVM %d; this compiler is LLVM %d" % (p.llvm_since, compiler.llvm)
        return "is unknown to this compiler (LLVM %d); use one that has it" % compiler.llvm
    if "sramecc" in settings and p.sramecc_since > compiler.llvm:
        return "needs LLVM %d to set sramecc; this compiler is LLVM %d" % (p.sramecc_since, compiler.llvm)
    return None

def _in_order(names):
    return sorted(names, key = TABLE.code_objects.get)

def _describe(gaps):
    by_reason = {}
    for gpu in _in_order(gaps):
        by_reason.setdefault(gaps[gpu], []).append(gpu)
    return ". ".join(["%s: %s" % (", ".join(gpus), reason) for reason, gpus in by_reason.items()])

def _lacking(p, needed):
    return [name for name in needed if name not in p.capabilities]

def _can_fold(generic, settings, needed, compiler):
    return (
        not _lacking(generic, needed) and
        all([setting in generic.settings for setting in settings]) and
        not _compiler_gap(generic, settings, compiler)
    )

def make_plan(selection, policy = "generic", requires = [], compiler = None):
    """Plans the code objects that serve a selection.

    Args:
      selection: Selectors, as people type them.
      policy: One of `POLICIES`.
      requires: LLVM feature names.
      compiler: A struct of `llvm` and `processors`. Without one, all of the table is available.

    Returns:
      The plan and an error, one of them None.
    """
    if policy not in POLICIES:
        return None, quote(policy) + " is no policy; use generic or exact"
    selectors, error = parse_selection(selection)
    if error:
        return None, error
    needed, error = parse_requires(requires)
    if error:
        return None, error

    serves, served, fruitful, skipped, gaps = {}, {}, {}, {}, {}
    for selector in selectors:
        name, settings = target_id.split(selector)
        named = TABLE.processors.get(name)
        named_generic = named and named.is_generic
        for member in named.members if named_generic else TABLE.families.get(name, [name]):
            gpu = TABLE.processors[member]
            target = gpu
            if gpu.generic and (named_generic or policy == "generic"):
                if _can_fold(TABLE.processors[gpu.generic], settings, needed, compiler):
                    target = TABLE.processors[gpu.generic]
            missing = _lacking(gpu, needed)
            gap = _compiler_gap(target, settings, compiler)
            if missing:
                skipped[member] = "lacks " + ", ".join(missing)
            elif gap:
                gaps.setdefault(selector, {})[member] = gap
            else:
                serves.setdefault(target_id.join(target.name, settings), {})[member] = None
                served[member] = None
                fruitful[selector] = None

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
        selectors = selectors,
        gpus = _in_order(served),
        code_objects = code_objects,
        skipped = {gpu: skipped[gpu] for gpu in _in_order(skipped)},
        serves = {name: _in_order(serves[name]) for name in code_objects},
        warning = "left out " + _describe(warned) if warned else None,
    ), None

def plan_as_dict(plan):
    """Returns the plan as every JSON file shows it."""
    return {key: getattr(plan, key) for key in ["selectors", "gpus", "code_objects", "skipped"]}
