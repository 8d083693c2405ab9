"""Advice for failures whose cause the compiler cannot know. Each hint is a pair of words and advice."""

load("//amdgpu/private/model:table.bzl", "TABLE")

visibility("//...")

_HIP_IN_CXX = ("hip/hip_runtime.h", "This file is compiled as plain C++. If it is HIP, move it from `srcs` to `hip_srcs`.")
_RDC = (
    "undefined",
    "A device library compiles HIP with -fgpu-rdc and without its host code, so a `static` variable that " +
    "only host code names is never defined. For a source that has host code, use hip_library.",
)
_WMMA = (
    "llvm.amdgcn.wmma",
    "Clang lets a WMMA builtin through for GPUs that lack it. In `requires`, name wmma-256b-insts for " +
    "the builtins of gfx11, or wmma-128b-insts for those of gfx12.",
)

def _folding(processor):
    """One action serves every selection, so it can only name all of the generic's GPUs."""
    members = processor.members
    if not members:
        return []
    return [("", ("Each selected one of %s is folded into %s, which lacks their name macros and some of their features. " +
                  "If that is the cause, add `exact = %s` to the amdgpu_device_library, or only the GPUs that need it.") % (
        ", ".join(members),
        processor.name,
        json.encode(members).replace(",", ", "),
    ))]

def _texts(processor):
    kinds = {"c++": [_HIP_IN_CXX], "compile": [], "hip link": [_RDC, _WMMA], "link": [_WMMA]}
    return {kind: "\n".join(["%s|%s" % hint for hint in hints + _folding(processor)]) for kind, hints in kinds.items()}

# Made once, so that actions share them.
_TEXTS = {name: _texts(processor) for name, processor in TABLE.processors.items()}

def compile_hints(target, language):
    """Returns the hints for a compile, as `run_llvm` takes them."""
    return _TEXTS[target.processor.name]["c++" if language == "c++" else "compile"]

def link_hints(target):
    """Returns the hints for a link."""
    return _TEXTS[target.processor.name]["link"]

def hip_link_hints(target):
    """Returns the hints for a link that holds HIP."""
    return _TEXTS[target.processor.name]["hip link"]
