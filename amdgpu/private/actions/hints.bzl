"""Advice for failures whose cause the compiler cannot know. Each hint is `WORDS|ADVICE`, as `run` takes them."""

load("//amdgpu/private/model:table.bzl", "TABLE")

visibility("//...")

_HIP_IN_CXX = "hip/hip_runtime.h|This file is compiled as plain C++. If it is HIP, move it from `srcs` to `hip_srcs`."
_CUDA = (
    "fatal error: 'cu|If the file with that #include is written in CUDA, convert it with the rule `hipify` of " +
    "@amdgpu_targets//amdgpu:hip.bzl, and list that target in its place. Headers need that too."
)
_SKIP = "If that option comes from --copt, --cxxopt or the `cc` toolchain, leave it out of HIP sources with --@amdgpu_targets//:skip_copt=OPTION."
_ASAN = (
    "AddressSanitizer for a GPU needs an asanrtl.bc that fits this clang, and the toolchain's is missing or from another LLVM. " +
    "To check only host code, put -Xarch_host before -fsanitize=address."
)
_RDC = (
    "undefined|A device library compiles HIP with -fgpu-rdc and without its host code, so a `static` variable that " +
    "only host code names is never defined. For a source that has host code, use hip_library."
)
_WMMA = (
    "llvm.amdgcn.wmma|Clang lets a WMMA builtin through for GPUs that lack it. In `requires`, name wmma-256b-insts for " +
    "the builtins of gfx11, or wmma-128b-insts for those of gfx12."
)

BACK_END_HINTS = "\n".join([_WMMA] + ["%s|%s" % (words, _ASAN) for words in ["__asan_", "Appending variables with different", "ASan enabled"]])

_HIP_HINTS = "\n".join([_CUDA, BACK_END_HINTS] + [
    "%s|%s" % (words, _SKIP)
    for words in ["error: unknown argument", "error: unsupported option", "error: unsupported argument", "error: optimization flag"]
])

def _folding(processor):
    """One action serves every selection, so it can only name all of the generic's GPUs."""
    members = [name for name in processor.members if not TABLE.processors[name].no_fold_reason]
    text = ("|Each selected one of %s is folded into %s, which lacks their name macros and some of their features. " +
            "If that is the cause, add `exact = %s` to the amdgpu_device_library, or only the GPUs that need it.")
    return [text % (", ".join(members), processor.name, json.encode(members).replace(",", ", "))] if members else []

_KINDS = {"c++": [_HIP_IN_CXX], "hip": [_CUDA], "hip link": [_RDC, _WMMA], "link": [_WMMA], "other": ["|"]}

# Made once, so that actions share them.
_TEXTS = {name: {kind: "\n".join(hints + _folding(p)) for kind, hints in _KINDS.items()} for name, p in TABLE.processors.items()}

def compile_hints(command):
    """Returns the hints for the compiles of a `CommandInfo`."""
    texts = command.kind == "library" and _TEXTS[command.target.processor.name]
    return texts.get(command.language, texts["other"]) if texts else _HIP_HINTS

def link_hints(link, has_hip):
    """Returns the hints for a `LinkInfo`."""
    return BACK_END_HINTS if link.driver else _TEXTS[link.build.target.processor.name]["hip link" if has_hip else "link"]
