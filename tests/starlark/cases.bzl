"""Generates planner cases from a seed, and writes down what Starlark makes of each."""

load("//amdgpu/private/model:hints.bzl", "HINTS")
load("//amdgpu/private/model:match.bzl", "best_first", "bundle_conflict", "full_forms", "why_uncovered")
load("//amdgpu/private/model:plan.bzl", "fold", "make_plan", "release_processors")
load("//amdgpu/private/model:rocm.bzl", "code_object_version")
load("//amdgpu/private/model:selection.bzl", "is_none")
load("//amdgpu/private/model:table.bzl", "TABLE")
load("//amdgpu/private/model:target_id.bzl", "target_id")

_NAMES = TABLE.families.keys() * 3 + TABLE.by_name.keys() + TABLE.code_objects.keys() + ["gfx12-5-generic:sramecc+"] + ["none"] * 6
_SEPARATORS = [",", ";", " ", ", ", "\r\n", ",,", "' '"]
_PREFIXES = ["", "", "", "--offload-arch=", "amdgcn-amd-amdhsa--", "hipv4-amdgcn-amd-amdhsa--", "amdgcn-amd-amdhsa-unknown-", "gfx000;"]
_AROUND = ["%s"] * 6 + ["[%s]", "[ \"%s\" ]", "('%s',)", " {%s}\n"]
_FEATURES = ["fp8-conversion-insts", "dot1-insts", "+MAI-insts", "wavefrontsize32", "wavefrontsize64", "sad-insts"]
_ROCM = ["5.7", "6", "6.2", "6.2.4", "ROCm 6.3", "rocm-6.4.1", "6.4.1-83", "6.10", "7", " v7.2\n", "5.1", "62"]
_JUNK = list("x0a9-_:+./=*$\\[(".elems()) + ["gfx", ":xnack+", ":sramecc-", "-xnack", "${x}"]

def _random(seed):
    state = [seed]

    def pick(items):
        state[0] = (state[0] * 48271) % 2147483647
        return items[(state[0] // 7) % len(items)]

    return pick

# Only Starlark's planner reads `native`. tests/integration holds it equal to `expand`.
_HINTED = [word for word in HINTS if word != "native"]

def _damage(pick, text):
    at = pick(range(len(text) + 1))
    return pick([
        text[:at] + text[at + 1:],
        text[:at] + pick(_JUNK) + text[at:],
        text[:at] + text[at + 1:at + 2] + text[at:at + 1] + text[at + 2:],
        text[:at],
        text + pick(_JUNK),
        text + pick(_NAMES),
        pick(_HINTED),
    ])

def _case(pick):
    items = [pick(_PREFIXES) + pick(_NAMES) for _ in range(pick([1, 1, 2, 3, 5]))]
    requires = [pick(pick([_FEATURES, _FEATURES, TABLE.features.keys()])) for _ in range(pick([0, 0, 1, 2]))]
    exact = [pick(pick([_NAMES, items])) for _ in range(pick([0, 0, 1, 2]))]
    rocm = [pick(_ROCM)] * pick([0, 1])
    damaged = pick([None] * 5 + [items, items, items, requires, exact, rocm])
    if damaged:
        damaged[-1] = _damage(pick, damaged[-1])
    text = pick(_AROUND) % pick(_SEPARATORS).join(items)
    return {
        "exact": exact,
        "llvm": pick([None, None, 19, 22, 23]),
        "policy": pick(["generic", "exact"]),
        "requires": requires,
        "rocm": "".join(rocm),
        "selection": pick([text, text, text.upper()]),
    }

def _outcome(case):
    llvm = case["llvm"]
    compiler = llvm and struct(llvm = llvm, processors = release_processors(llvm))
    asked = {key: case[key] for key in ["exact", "policy", "requires", "rocm"]}
    plan, error = make_plan([case["selection"]], compiler = compiler, **asked)
    return case | {
        "error": error,
        "folded": fold([case["selection"]], processors = compiler and compiler.processors, **asked),
        "is_none": is_none([case["selection"]]),
        "plan": plan,
        "version": code_object_version(case["rocm"])[0],
    }

def _match_outcome(pick):
    gpu = pick(["gfx90a", "gfx906", "gfx942", "gfx1100", "gfx1152"])
    names = [gpu, TABLE.processors[gpu].generic, "gfx908"]
    ids = [text for text in TABLE.code_objects if target_id.split(text)[0] in names]
    code_objects = sorted({pick(ids): None for _ in range(pick([1, 2, 3, 4]))})
    asked = pick([text for text in ids if target_id.split(text)[0] == gpu])
    return {
        "best_first": best_first(code_objects),
        "code_objects": code_objects,
        "conflict": bundle_conflict(code_objects),
        "covered": not why_uncovered(asked, code_objects),
        "full_forms": full_forms(asked),
        "gpu": asked,
    }

def _cases_impl(ctx):
    pick = _random(ctx.attr.seed)
    typed = [{"exact": [], "llvm": None, "policy": "generic", "requires": [], "rocm": "", "selection": text} for text in ctx.attr.typed]
    output = ctx.actions.declare_file(ctx.label.name + ".json")
    ctx.actions.write(output, json.encode({
        "matches": [_match_outcome(pick) for _ in range(ctx.attr.count // 4)],
        "plans": [_outcome(case) for case in typed + [_case(pick) for _ in range(ctx.attr.count)]],
    }))
    return [DefaultInfo(files = depset([output]))]

cases = rule(
    implementation = _cases_impl,
    attrs = {"count": attr.int(), "seed": attr.int(), "typed": attr.string_list()},
)
