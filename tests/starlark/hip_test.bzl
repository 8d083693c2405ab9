"""Analysis tests of HIP targets and bundles: their actions, their command lines, and what they refuse."""

load("@bazel_skylib//lib:unittest.bzl", "analysistest", "asserts", "unittest")
load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("//amdgpu:defs.bzl", "amdgpu_bundle", "amdgpu_device_library")
load("//amdgpu:hip.bzl", "hip_binary", "hip_library")
load("//amdgpu/private/model:match.bzl", "bundle_labels")
load("//amdgpu/private/model:table.bzl", "TABLE")
load("//amdgpu/private/model:target_id.bzl", "target_id")
load(":analysis_test.bzl", "fails_test")

def _commands_impl(ctx):
    env = analysistest.begin(ctx)
    actions = analysistest.target_actions(env)
    for mnemonic, count in ctx.attr.counts.items():
        asserts.equals(env, int(count), len([action for action in actions if action.mnemonic == mnemonic]), mnemonic)
    for mnemonic, words in ctx.attr.words.items():
        argv = [action.argv for action in actions if action.mnemonic == mnemonic][0]
        present = [word for word in words if not word.startswith("not ")]
        asserts.equals(env, present, [word for word in argv if word in present or "not " + word in words], mnemonic)
    return analysistest.end(env)

def _commands_test(settings):
    return analysistest.make(_commands_impl, config_settings = settings, attrs = {
        "counts": attr.string_dict(doc = "How many actions have each mnemonic."),
        "words": attr.string_list_dict(doc = "What the first of them has, in this order; and after `not `, what it lacks."),
    })

_plain_test = _commands_test({})
_compress_test = _commands_test({str(Label("//:compress")): True})
_options_test = _commands_test({
    "//command_line_option:copt": ["-ULEVEL", "-fwrapv", "-fshort-enums", "-fno-tree-vrp", "-fodd", "-Werror", "-ffp-contract=off", "-fno-tree-vectorize", "-fcf-protection"],
    "//command_line_option:cxxopt": ["-std=c++14"],
    str(Label("//:copt")): ["-DBUILD_WIDE"],
    str(Label("//:skip_copt")): ["-fod*"],
})

_TWELVE = ["gfx90a,gfx942,gfx1030,gfx1031,gfx1032,gfx1100,gfx1101,gfx1102,gfx1150,gfx1151,gfx1200,gfx1201"]
_GENERAL = ["-DLEVEL=1", "-ULEVEL"]
_FROM_COPT = ["-fwrapv", "-fshort-enums", "-Werror", "-ffp-contract=off", "-fno-tree-vectorize"]
_OWN = ["-std=c++14", "-DBUILD_WIDE", "-DOWN", "not -fno-tree-vrp", "not -fodd"]

# Name -> the test's rule, the library's attributes, and the test's.
_COMMANDS = {
    "by_copts": (_plain_test, {"copts": ["--offload-compress"]}, {"words": {"AmdgpuBundle": ["--compress"]}}),
    "by_flag": (_compress_test, {}, {"words": {"AmdgpuBundle": ["--compress"]}}),
    "exact": (_plain_test, {"families": _TWELVE, "policy": "exact"}, {"counts": {"HipCompile": "12", "HipFrontEnd": "0"}}),
    "fast_math": (_plain_test, {"copts": ["-ffast-math"], "families": _TWELVE}, {"counts": {"HipCompile": "7", "HipFrontEnd": "2"}}),
    "features": (_plain_test, {"features": ["treat_warnings_as_errors"], "policy": "exact"}, {"words": {"HipCompile": ["-Wall", "-Werror"]}}),
    "not_by_flag": (_compress_test, {"compress": False}, {"words": {"AmdgpuBundle": ["not --compress"]}}),
    "old_default": (_plain_test, {"policy": "exact"}, {"words": {"HipCompile": ["-O3", "not -std=c++14", "not -fno-canonical-system-headers"]}}),
    "order": (_options_test, {"copts": ["-DOWN"], "local_defines": ["LEVEL=1"], "policy": "exact"}, {"words": {
        "HipCompile": ["-Wall"] + _GENERAL + _FROM_COPT + ["not -fstack-protector", "not -fcf-protection"] + _OWN,
    }}),
    "shared": (_plain_test, {"families": _TWELVE}, {"counts": {"HipBackEnd": "9", "HipCompile": "0", "HipFrontEnd": "5"}}),
}

_EVERY_MODE = [
    variant
    for p in TABLE.processors.values()
    if 0 < p.llvm_since and p.llvm_since <= 22
    for variant in target_id.variants(p.name, p.settings if p.sramecc_since <= 22 else [], ["-", "+"])
]

# Name -> the library's attributes, and words of its error.
_REFUSED = {
    "bitcode": ({"srcs": ["prebuilt.bc"]}, "set `rdc = True`"),
    "file_type": ({"srcs": ["notes.txt"]}, "hip_file_type: tests/starlark/notes.txt is no source, header or library"),
    "folder": ({"srcs": ["folder"]}, "is a folder in `srcs`; list its sources"),
    "language": ({"copts": ["-xhip"]}, "remove -xhip from its options; every C++ source of a HIP target is compiled as HIP"),
    "long_header": ({"families": _EVERY_MODE}, "HIP 7.2 reads only 4096"),
    "new_driver": ({"copts": ["--offload-new-driver"]}, "remove --offload-new-driver"),
    "policy": ({"policy": "exakt"}, "use generic or exact"),
    "save_temps": ({"copts": ["--save-temps"]}, "--output_groups=assembly,ir"),
    "split_dwarf": ({"copts": ["-g -gsplit-dwarf"]}, "remove -gsplit-dwarf"),
}

def _labels_impl(ctx):
    env = unittest.begin(ctx)
    asserts.equals(env, [
        ("gfx906:sramecc-:xnack-", "gfx9-generic:xnack-"),
        ("gfx906:sramecc+:xnack-", "gfx9-generic:xnack-"),
        ("gfx1153", "gfx1153"),
        ("gfx1152", "gfx11-generic"),
        ("gfx1154", "gfx11-generic"),
        ("gfx9-generic:xnack-", "gfx9-generic:xnack-"),
        ("gfx11-generic", "gfx11-generic"),
    ], bundle_labels(["gfx9-generic:xnack-", "gfx11-generic", "gfx1153"]).items(), "a generic is listed under the GPUs that HIP would miss")
    labels = bundle_labels(["gfx9-generic", "gfx906:sramecc+"])
    aliases = [label for label in labels if labels[label] != label]
    asserts.equals(env, ["gfx906:sramecc-:xnack-", "gfx906:sramecc-:xnack+"], aliases, "a label never hides a better code object")
    return unittest.end(env)

_labels_test = unittest.make(_labels_impl)

def hip_tests(name):
    """Declares the tests. No source has to exist, because nothing is built.

    Args:
      name: Starts each target's name.
    """
    common = {"families": ["gfx1100"], "srcs": ["k.hip"], "tags": ["manual"]}
    for case, (test, attrs, expected) in _COMMANDS.items():
        hip_library(name = "%s_%s" % (name, case), **(common | attrs))
        test(name = "%s_%s_test" % (name, case), size = "small", target_under_test = "%s_%s" % (name, case), **expected)
    for case, (attrs, message) in _REFUSED.items():
        hip_library(name = "%s_%s" % (name, case), **(common | attrs))
        fails_test(name = "%s_%s_test" % (name, case), size = "small", message = message, target_under_test = "%s_%s" % (name, case))

    hip_library(name = name + "_narrow", **common)
    cc_library(name = name + "_between", deps = [name + "_narrow"], tags = ["manual"])
    hip_binary(name = name + "_wide", deps = [name + "_between"], **(common | {"families": ["gfx942,gfx1100"]}))
    message = "is built for gfx942, and its dep //tests/starlark:%s_narrow has no code for that" % name
    fails_test(name = name + "_narrow_dep_test", size = "small", message = message, target_under_test = name + "_wide.library")

    amdgpu_device_library(name = name + "_loose", **common)
    amdgpu_bundle(name = name + "_bundle", library = name + "_loose", tags = ["manual"])
    _compress_test(name = name + "_bundle_test", size = "small", target_under_test = name + "_bundle", words = {"AmdgpuBundle": ["--compress"]})
    _labels_test(name = name + "_labels_test", size = "small")
