"""Generates planner cases from a seed, and writes down what Starlark makes of each."""

load("//amdgpu/private/model:hints.bzl", "HINTS")
load("//amdgpu/private/model:match.bzl", "best_first", "bundle_conflict", "why_uncovered")
load("//amdgpu/private/model:plan.bzl", "make_plan", "release_processors")
load("//amdgpu/private/model:table.bzl", "TABLE")
load("//amdgpu/private/model:target_id.bzl", "target_id")

_NAMES = TABLE.families.keys() * 3 + TABLE.by_name.keys() + TABLE.code_objects.keys() + ["gfx12-5-generic:sramecc+"]
_SEPARATORS = [",", ";", " ", ", ", "\r\n", ",,", "' '"]
_PREFIXES = ["", "", "", "--offload-arch=", "amdgcn-amd-amdhsa--", "hipv4-amdgcn-amd-amdhsa--", "gfx000;"]
_FEATURES = ["fp8-conversion-insts", "dot1-insts", "+MAI-insts", "wavefrontsize32", "wavefrontsize64", "sad-insts"]
_JUNK = list("x0a9-_:+./=*$\\[".elems()) + ["gfx", ":xnack+", ":sramecc-", "-xnack", "${x}"]

def _random(seed):
    state = [seed]

    def pick(items):
        state[0] = (state[0] * 48271) % 2147483647
        return items[(state[0] // 7) % len(items)]

    return pick

def _damage(pick, text):
    at = pick(range(len(text) + 1))
    return pick([
        text[:at] + text[at + 1:],
        text[:at] + pick(_JUNK) + text[at:],
        text[:at] + text[at + 1:at + 2] + text[at:at + 1] + text[at + 2:],
        text[:at],
        text + pick(_JUNK),
        text + pick(_NAMES),
        pick(HINTS.keys()),
    ])

def _case(pick):
    items = [pick(_PREFIXES) + pick(_NAMES) for _ in range(pick([1, 1, 2, 3, 5]))]
    requires = [pick(pick([_FEATURES, _FEATURES, TABLE.features.keys()])) for _ in range(pick([0, 0, 1, 2]))]
    damaged = pick([None, None, None, items, items, requires])
    if damaged:
        damaged[-1] = _damage(pick, damaged[-1])
    text = pick(_SEPARATORS).join(items)
    return {
        "llvm": pick([None, None, 19, 22, 23]),
        "policy": pick(["generic", "exact"]),
        "requires": requires,
        "selection": pick([text, text, text.upper()]),
    }

def _outcome(case):
    llvm = case["llvm"]
    compiler = llvm and struct(llvm = llvm, processors = release_processors(llvm))
    plan, error = make_plan([case["selection"]], case["policy"], case["requires"], compiler)
    return case | {"error": error, "plan": plan}

def _match_outcome(pick):
    gpu = pick(["gfx90a", "gfx906", "gfx942", "gfx1100"])
    names = [gpu, TABLE.processors[gpu].generic, "gfx908"]
    ids = [text for text in TABLE.code_objects if target_id.split(text)[0] in names]
    code_objects = sorted({pick(ids): None for _ in range(pick([1, 2, 3, 4]))})
    asked = pick([text for text in ids if target_id.split(text)[0] == gpu])
    return {
        "best_first": best_first(code_objects),
        "code_objects": code_objects,
        "conflict": bundle_conflict(code_objects),
        "covered": not why_uncovered(asked, code_objects),
        "gpu": asked,
    }

def _cases_impl(ctx):
    pick = _random(ctx.attr.seed)
    typed = [{"llvm": None, "policy": "generic", "requires": [], "selection": text} for text in ctx.attr.typed]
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
