"""Unit tests of the `gpu` and `family` tags."""

load("@bazel_skylib//lib:unittest.bzl", "asserts", "unittest")
load("//amdgpu:target_map.bzl", "FAMILIES", "PROCESSORS")
load("//amdgpu/private/model:additions.bzl", "add_to_table")

def _gpu(name, like, **kwargs):
    empty = {key: "" for key in ["generic", "isa_version", "module", "sramecc", "xnack"]} | {key: [] for key in ["families", "features", "wave_sizes"]}
    return empty | kwargs | {"like": like, "name": name}

def _add(gpus = [], families = {}):
    return add_to_table(PROCESSORS, FAMILIES, gpus, [{"members": members, "module": "", "name": name} for name, members in families.items()])

def _a_new_gpu_impl(ctx):
    env = unittest.begin(ctx)
    processors, families, error = _add(
        [_gpu("gfx1250-unreal", "gfx1250", features = ["-dpp", "+new-insts"], families = ["DCGPU-all", "lab"])],
        {"lab": ["fiji", "gfx101x-dgpu"]},
    )
    asserts.equals(env, None, error)
    facts = processors["gfx1250-unreal"]
    asserts.equals(env, ("dcgpu", None, [32]), (facts["kind"], facts["generic"], facts["wave_sizes"]))
    asserts.equals(env, [False, True, True], [name in facts["features"] for name in ["dpp", "new-insts", "vopd"]])
    asserts.equals(env, ["all", "dcgpu-all", "lab"], [name for name, gpus in families.items() if "gfx1250-unreal" in gpus])
    asserts.equals(env, ["gfx803", "gfx1010", "gfx1011", "gfx1012", "gfx1250-unreal"], families["lab"])
    processors, _, _ = _add([_gpu("gfx120z", "gfx1201")])
    asserts.equals(env, ["gfx1200", None], [processors[name]["twin_of"] for name in ["gfx1201", "gfx120z"]])
    return unittest.end(env)

def _an_entry_that_the_table_has_gained_impl(ctx):
    env = unittest.begin(ctx)
    processors, families, error = _add(
        [_gpu("gfx1170", "gfx1100", generic = "gfx11-generic", features = ["+mine"], families = ["gfx117X-all"])],
        {"gfx117X-all": ["gfx1170"]},
    )
    asserts.equals(env, None, error)
    asserts.equals(env, "gfx11-7-generic", processors["gfx1170"]["generic"])
    asserts.true(env, "mine" in processors["gfx1170"]["features"])
    asserts.equals(env, FAMILIES, families)
    return unittest.end(env)

def _an_entry_that_is_not_yet_audited_impl(ctx):
    env = unittest.begin(ctx)
    processors, families, error = _add([_gpu("gfx1250-strict", "gfx1250", generic = "gfx12-5-generic")])
    asserts.equals(env, None, error)
    facts = processors["gfx1250-strict"]
    asserts.equals(env, ("gfx12-5-generic", 0xeb), (facts["generic"], facts["elf_mach"]))
    asserts.true(env, "gfx1250-strict" in families["all"])
    return unittest.end(env)

def _like_a_gpu_that_does_not_fold_impl(ctx):
    env = unittest.begin(ctx)
    processors, _, error = _add([
        _gpu("gfx9900", "gfx950", generic = "gfx9-4-generic"),
        _gpu("gfx9901", "gfx950"),
        _gpu("gfx9902", "gfx942", generic = "gfx9-4-generic"),
    ])
    asserts.equals(env, None, error)
    asserts.equals(env, [True, False, False], [bool(processors[name]["no_fold_reason"]) for name in ["gfx9900", "gfx9901", "gfx9902"]])
    return unittest.end(env)

def _order_makes_no_difference_impl(ctx):
    env = unittest.begin(ctx)
    processors, families, error = _add(
        [
            _gpu("gfx9901", "gfx9900", generic = "gfx99-generic"),
            _gpu("gfx9900", "gfx1201", module = "a", features = ["+new-insts"], families = ["inner"]),
            _gpu("gfx99-generic", "gfx12-generic", module = "b"),
        ],
        {"outer": ["middle"], "middle": ["inner", "outer"], "inner": ["gfx9901"]},  # buildifier: disable=unsorted-dict-items
    )
    asserts.equals(env, None, error)
    asserts.equals(env, ["gfx9901", "gfx9900", "gfx99-generic"], processors.keys()[-3:])
    asserts.true(env, "new-insts" in processors["gfx9901"]["features"])
    asserts.equals(env, ["gfx9901", "gfx9900"], families["outer"])
    return unittest.end(env)

def _one_gpu_in_several_modules_impl(ctx):
    env = unittest.begin(ctx)
    a = _gpu("gfx9900", "gfx942", module = "a", features = ["+x", "y"], families = ["dcgpu-all", "lab"])
    _, families, error = _add([a, a | {"features": ["+y", "+x"], "module": "b"}], {"lab": []})
    asserts.equals(env, (None, ["gfx9900"]), (error, families["lab"]))

    processors, families, error = _add([_gpu("gfx9900", "gfx1201"), a, _gpu("gfx9900", "gfx900", module = "b")], {"lab": []})
    asserts.equals(env, None, error)
    asserts.equals(env, PROCESSORS["gfx1201"]["isa_version"], processors["gfx9900"]["isa_version"])
    asserts.false(env, "x" in processors["gfx9900"]["features"])
    asserts.equals(env, ["all", "lab"], [name for name, gpus in families.items() if "gfx9900" in gpus])
    return unittest.end(env)

def _faults_impl(ctx):
    env = unittest.begin(ctx)
    for words, result in [
        ("lower-case letters", _add([_gpu('gfx1"', "gfx900")])),
        ("lower-case letters", _add([_gpu("GFX9900", "gfx900")])),
        ("no processor", _add([_gpu("gfx9900", "mi300x")])),
        ("declared twice", _add([_gpu("gfx9900", "gfx900")] * 2)),
        ("declared twice", _add([_gpu("gfx9900", "gfx900")] + [_gpu("gfx9900", "gfx900", module = "a")] * 2)),
        ("in module a, amdgpu.gpu", _add([_gpu("gfx9900", "mi300x", module = "a")])),
        ("in the root module, amdgpu.family", _add(families = {"None": ["gfx900"]})),
        (
            'in module b, amdgpu.gpu(name = "gfx9900"): module a declares it with another `like`; the root module can',
            _add([_gpu("gfx9900", "gfx900", module = "a"), _gpu("gfx9900", "gfx906", module = "b")]),
        ),
        ("circle among gfx9900, gfx9901", _add([_gpu("gfx9900", "gfx9901"), _gpu("gfx9901", "gfx9900")])),
        ("no members", _add(families = {"a": ["b"], "b": ["a"]})),
        ("no feature name", _add([_gpu("gfx9900", "gfx900", features = ["a b"])])),
        ("does not have", _add([_gpu("gfx9900", "gfx900", features = ["-mai-insts"])])),
        ("gfx12-generic has", _add([_gpu("gfx9900", "gfx900", generic = "gfx12-generic")])),
        ("must be one", _add([_gpu("gfx9900", "gfx900", generic = "gfx900")])),
        ("three numbers", _add([_gpu("gfx9900", "gfx900", isa_version = "14")])),
        ("no family", _add([_gpu("gfx9900", "gfx900", families = ["lab"])])),
        ("name of a processor", _add(families = {"Fiji": ["gfx900"]})),
        ("neither a GPU", _add(families = {"lab": ["gfx907"]})),
        ("no members", _add(families = {"lab": []})),
    ]:
        asserts.true(env, words in str(result[2]), "%r lacks %r" % (result[2], words))
    return unittest.end(env)

a_new_gpu_test = unittest.make(_a_new_gpu_impl)
an_entry_that_the_table_has_gained_test = unittest.make(_an_entry_that_the_table_has_gained_impl)
an_entry_that_is_not_yet_audited_test = unittest.make(_an_entry_that_is_not_yet_audited_impl)
like_a_gpu_that_does_not_fold_test = unittest.make(_like_a_gpu_that_does_not_fold_impl)
order_makes_no_difference_test = unittest.make(_order_makes_no_difference_impl)
one_gpu_in_several_modules_test = unittest.make(_one_gpu_in_several_modules_impl)
faults_test = unittest.make(_faults_impl)

def additions_tests(name):
    unittest.suite(
        name,
        a_new_gpu_test,
        an_entry_that_the_table_has_gained_test,
        an_entry_that_is_not_yet_audited_test,
        like_a_gpu_that_does_not_fold_test,
        order_makes_no_difference_test,
        one_gpu_in_several_modules_test,
        faults_test,
    )
