"""What users' compiler and linker options mean for a build that generates code in the link."""

visibility("//...")

_SET_FAMILIES = "set `families` on the library"
_SET_WAVE = "set `wavefront_size` on the library"
_SET_STRIP = "the runtime needs the symbol table, so set `strip = True` instead"
_SET_LANGUAGE = "a file's extension gives its language, so rename it, or list it in `hip_srcs`"

# The usual spellings are refused early, with the fix. The checks of the result catch all others.
# Each starts an option, after one dash or two; a space stands for its end.
_REFUSED = {
    "+wavefrontsize": _SET_WAVE,
    "-flto=thin": "a kernel would not declare the registers of functions in other files",
    "-march=": _SET_FAMILIES,
    "-mcode-object-version": "set --@amdgpu_targets//:rocm",
    "-mcpu=": _SET_FAMILIES,
    "-mno-wavefrontsize64": _SET_WAVE,
    "-mno-xnack": _SET_FAMILIES,
    "-mwavefrontsize64": _SET_WAVE,
    "-mxnack": _SET_FAMILIES,
    "-offload-arch": _SET_FAMILIES,
    "-plugin-opt=mcpu=": _SET_FAMILIES,
    "-s ": _SET_STRIP,
    "-strip-all": _SET_STRIP,
    "-target-cpu": _SET_FAMILIES,
}
_REFUSED_FOR_CLANG = _REFUSED | {"-x ": _SET_LANGUAGE, "-xhip": _SET_LANGUAGE}

_REMARKS = {"-Rpass": "-pass-remarks", "-Rpass-analysis": "-pass-remarks-analysis", "-Rpass-missed": "-pass-remarks-missed"}

# The groups of the warnings that code generation gives. The linker cannot tell them apart.
_LATE_WARNINGS = ["backend-plugin", "frame-larger-than", "inline-asm", "pass-failed"]

def _problems(label, options, refused):
    return [
        "%s: remove %s from its options; %s" % (label, option, fix)
        for option in options
        for start, fix in refused.items()
        if (option + " ").startswith((start, "-" + start))
    ]

def option_problems(label, copts, linkopts):
    """Returns a message for each option that is refused."""
    return _problems(label, copts, _REFUSED_FOR_CLANG) + _problems(label, linkopts, _REFUSED)

def linker_options(words):
    """Returns options as ld.lld takes them, without what a compiler driver would need."""
    return [part for word in words if word != "-Xlinker" for part in (word.split(",")[1:] if word.startswith("-Wl,") else [word])]

def is_on(options, on, off):
    """Returns whether the last of some switches turns a thing on."""
    given = [option for option in options if option in on or option in off]
    return bool(given) and given[-1] in on

def _has_fatal_warnings(copts):
    excused = ["-w"] + [start + group for start in ["-Wno-", "-Wno-error="] for group in _LATE_WARNINGS]
    fatal = ["-Werror"] + ["-Werror=" + group for group in _LATE_WARNINGS]
    return is_on(copts, fatal, ["-Wno-error"]) and not [option for option in copts if option in excused]

def code_generation_options(copts):
    """Finds the compiler options that plain clang would apply while it generates code.

    Args:
      copts: Options for clang.

    Returns:
      The same for ld.lld.
    """
    words = [word.removeprefix("-Xclang=") for word in copts if word != "-Xclang"]
    for_llvm = []
    for index, word in enumerate(words):
        name, _, value = word.partition("=")
        if index and words[index - 1] == "-mllvm":
            for_llvm.append(word)
        elif name == "-mllvm" and value:
            for_llvm.append(value)
        elif name in _REMARKS:
            for_llvm.append("%s=%s" % (_REMARKS[name], value or ".*"))
    if is_on(words, ["-fno-slp-vectorize"], ["-fslp-vectorize"]):
        for_llvm.append("-vectorize-slp=false")
    return ["--mllvm=" + option for option in depset(for_llvm).to_list()] + (["--fatal-warnings"] if _has_fatal_warnings(words) else [])
