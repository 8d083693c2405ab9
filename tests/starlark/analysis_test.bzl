"""Analysis tests: what the rules refuse, and what `:families` provides."""

load("@bazel_skylib//lib:unittest.bzl", "analysistest", "asserts")
load("//amdgpu:defs.bzl", "AmdgpuSelectionInfo", "amdgpu_bundle", "amdgpu_device_library")

_FLAG = str(Label("//:families"))

def _fails_impl(ctx):
    env = analysistest.begin(ctx)
    asserts.expect_failure(env, ctx.attr.message)
    return analysistest.end(env)

fails_test = analysistest.make(_fails_impl, expect_failure = True, attrs = {"message": attr.string()})

def _families_impl(ctx):
    env = analysistest.begin(ctx)
    target = analysistest.target_under_test(env)
    asserts.equals(env, ["gfx1100", "gfx942:xnack+"], target[AmdgpuSelectionInfo].selectors)
    asserts.equals(env, ["gfx1010", "gfx1011", "gfx1012"], target[AmdgpuSelectionInfo].families["gfx101X-dgpu"])
    asserts.equals(env, {
        "AMDGPU_CODE_OBJECTS": "gfx9-4-generic:xnack+ gfx11-generic",
        "AMDGPU_CODE_OBJECT_VERSION": "6",
        "AMDGPU_GPUS": "gfx942 gfx1100",
        "AMDGPU_OFFLOAD_ARCH_FLAGS": "--offload-arch=gfx942:xnack+ --offload-arch=gfx1100",
    }, target[platform_common.TemplateVariableInfo].variables)
    return analysistest.end(env)

_families_test = analysistest.make(_families_impl, config_settings = {_FLAG: ["GFX1100;gfx942:xnack+"]})

def _is_empty_impl(ctx):
    env = analysistest.begin(ctx)
    asserts.equals(env, [], analysistest.target_under_test(env)[DefaultInfo].files.to_list())
    return analysistest.end(env)

_is_empty_test = analysistest.make(_is_empty_impl, config_settings = {_FLAG: ["gfx900"]})

def _folder_impl(ctx):
    folder = ctx.actions.declare_directory(ctx.label.name)
    ctx.actions.run(executable = "true", outputs = [folder])
    return [DefaultInfo(files = depset([folder]))]

_folder = rule(implementation = _folder_impl)

_SOURCE = ["//examples/languages:gain.c"]

# Name -> the library's attributes, and words of its error.
_REFUSED = {
    "empty_families": ({"families": []}, "no target is selected"),
    "feature_typo": ({"requires": ["fp8-convertion-insts"]}, "did you mean fp8-conversion-insts?"),
    "folder_in_srcs": ({"srcs": ["folder"]}, "is a folder in `srcs`"),
    "impossible_wave": ({"families": ["gfx90a"], "wavefront_size": 32}, "lacks wavefrontsize32"),
    "mcpu_in_copts": ({"copts": ["-O2 -mcpu=gfx900"]}, "remove -mcpu=gfx900"),
    "mcpu_in_linkopts": ({"linkopts": ["-Wl,--plugin-opt=mcpu=gfx900"]}, "set `families`"),
    "no_source": ({"srcs": []}, "there is no source for gfx9-generic"),
    "nothing_left": ({"families": ["gfx110X-all"], "requires": ["mai-insts"]}, "no GPU of gfx110X-all is left"),
    "policy_typo": ({"policy": "exakt"}, "use generic or exact"),
    "strip_all": ({"linkopts": ["-shared -s"]}, "remove -s from"),
    "thin_lto": ({"copts": ["-flto=thin"]}, "remove -flto=thin"),
    "too_new": ({"families": ["gfx1170"]}, "gfx1170: needs LLVM 23"),
}

def analysis_tests(name):
    """Declares the tests.

    Args:
      name: Starts each test's name.
    """
    _folder(name = "folder", tags = ["manual"])
    for case, (attrs, message) in _REFUSED.items():
        amdgpu_device_library(name = case, tags = ["manual"], **({"srcs": _SOURCE} | attrs))
        fails_test(name = "%s_%s_test" % (name, case), size = "small", message = message, target_under_test = case)

    amdgpu_device_library(name = "overlap", srcs = _SOURCE, families = ["gfx90a", "gfx90a:xnack+"], tags = ["manual"])
    amdgpu_bundle(name = "ambiguous", library = "overlap", tags = ["manual"])
    fails_test(name = name + "_ambiguous_test", size = "small", message = "gfx90a and gfx90a:xnack+ are ambiguous", target_under_test = "ambiguous")

    # Its select has no branch for "no GPU".
    amdgpu_device_library(name = "empty", srcs = select({"//amdgpu/compiling:has_mai-insts": _SOURCE}), requires = ["mai-insts"], families = select({"//conditions:default": None}), tags = ["manual"])
    _is_empty_test(name = name + "_empty_test", size = "small", target_under_test = "empty")

    _families_test(name = name + "_families_test", size = "small", target_under_test = _FLAG)
