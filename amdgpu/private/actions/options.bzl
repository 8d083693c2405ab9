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
_FOR_LIBRARIES = _REFUSED | {"-x ": _SET_LANGUAGE, "-xhip": _SET_LANGUAGE}

_SET_RDC = "set `rdc` instead"
_ALL_ARE_HIP = "every C++ source of a HIP target is compiled as HIP already"

# Here `-march=` and `-mcpu=` are the host's, and clang's driver gives each half only its own.
_FOR_HIP = {start: fix for start, fix in _REFUSED.items() if start not in ["-flto=thin", "-march=", "-mcpu=", "-s "]} | {
    "-fgpu-rdc": _SET_RDC,
    "-fno-gpu-rdc": _SET_RDC,
    "-gsplit-dwarf ": "Bazel would lose the .dwo file, so use -g alone, or -gsplit-dwarf=single",
    "-gsplit-dwarf=split": "Bazel would lose the .dwo file, so use -gsplit-dwarf=single",
    "-offload-new-driver": "the rules bundle and link device code themselves, and `rdc = True` gives a device link",
    "-save-temps": "build with --output_groups=assembly,ir instead",
    "-x ": _ALL_ARE_HIP,
    "-xhip": _ALL_ARE_HIP,
}

# With GCC, these three change the program. Clang takes them without a word, and does nothing.
_FOR_GCC = _FOR_HIP | {
    "-fnon-call-exceptions": "clang ignores it, so a signal handler cannot throw through HIP sources",
    "-fstack-check": "clang ignores it, so use -fstack-clash-protection",
    "-specs": "clang reads no specs file, so give the file's options with --copt",
}

_FUSES_FREELY = ["-Ofast", "-ffast-math", "-ffp-contract=fast", "-ffp-model=aggressive", "-ffp-model=fast", "-funsafe-math-optimizations"]
_FUSES_BY_THE_IR = ["-ffp-contract=fast-honor-pragmas", "-ffp-contract=off", "-ffp-contract=on", "-ffp-model=precise", "-fno-fast-math"]

_REMARKS = {"-Rpass": "-pass-remarks", "-Rpass-analysis": "-pass-remarks-analysis", "-Rpass-missed": "-pass-remarks-missed"}

# Clang's groups for the warnings of code generation, and the words by which each shows in a link.
_LATE_WARNINGS = {
    "attribute-warning": "dontcall-warn",
    "backend-plugin": ": in function ",
    "frame-larger-than": "stack frame size",
    "inline-asm": "inline asm",
    "pass-failed": "failed to meet occupancy",
}

def _problems(label, options, refused):
    return [
        "%s: remove %s from its options; %s" % (label, option, fix)
        for option in options
        for start, fix in refused.items()
        if (option + " ").startswith((start, "-" + start))
    ]

def option_problems(label, copts, linkopts):
    """Returns a message for each option of a device library that is refused."""
    return _problems(label, copts, _FOR_LIBRARIES) + _problems(label, linkopts, _REFUSED)

def hip_option_problems(label, copts, linkopts):
    """Returns the same for a HIP target."""
    return _problems(label, copts, _FOR_HIP) + _problems(label, linkopts, _REFUSED)

def cc_option_problems(label, options, is_clang):
    """Returns the same for what a HIP target gets from the `cc` toolchain and from flags such as --copt."""
    skip = ". Or leave it out of HIP sources with --@amdgpu_targets//:skip_copt"
    return [problem + skip for problem in _problems(label, options, _FOR_HIP if is_clang else _FOR_GCC)]

def linker_options(words):
    """Returns options as ld.lld takes them, without what a compiler driver would need."""
    parts = [part for word in words if word != "-Xlinker" for part in (word.split(",")[1:] if word.startswith("-Wl,") else [word])]

    # link.sh drops an unknown --mllvm=, so that spelling is kept for what comes from `copts`.
    return [piece for part in parts for piece in (part.split("=", 1) if part.startswith("--mllvm=") else [part])]

def applied_options(copts, processor, is_hip):
    """Resolves each `-Xarch_`, which says for what the next option is.

    Args:
      copts: Options for clang.
      processor: The name of what is compiled for.
      is_hip: Whether this is the device half of a source. To clang, any other compile is the host's.

    Returns:
      The options that apply.
    """
    ours = ["-Xarch_device", "-Xarch_amdgcn", "-Xarch_" + processor] if is_hip else ["-Xarch_host", "-Xarch_amdgcn"]
    return [
        option
        for before, option in zip([""] + copts, copts)
        if not option.startswith("-Xarch_") and (before in ours or not before.startswith("-Xarch_"))
    ]

def is_on(options, on, off):
    """Returns whether the last of some switches turns a thing on."""
    given = [option for option in options if option in on or option in off]
    return bool(given) and given[-1] in on

def likely_one_stage(options):
    """Returns why options will need one stage, or None. It only decides the actions, and a front end asks clang."""
    return "clang runs with -ffp-contract=fast" if is_on(options, _FUSES_FREELY, _FUSES_BY_THE_IR) else None

def _is_fatal(copts, group):
    asked = "-Werror=" + group
    if "-w" in copts or is_on(copts, ["-Wno-" + group, "-Wno-everything"], ["-W" + group, asked]):
        return False
    if asked in copts or "-Wno-error=" + group in copts:
        return is_on(copts, [asked], ["-Wno-error=" + group])
    return is_on(copts, ["-Werror"], ["-Wno-error"])

def fatal_warnings(compiles):
    """Finds the warnings of code generation that plain clang would make errors.

    The linker's `--fatal-warnings` would also fail on its own warnings, which -Werror leaves alone.

    Args:
      compiles: The options of each source. Code is generated for all at once, so all must agree.

    Returns:
      A regular expression, which is empty for none.
    """
    return "|".join([words for group, words in _LATE_WARNINGS.items() if compiles and all([_is_fatal(copts, group) for copts in compiles])])

def code_generation_options(copts):
    """Finds the compiler options that plain clang would apply while it generates code.

    Args:
      copts: Options for clang.

    Returns:
      The same for ld.lld.
    """
    words = [word.removeprefix("-Xclang=") for word in copts if word != "-Xclang"]
    for_llvm = []
    for before, word in zip([""] + words, words):
        name, _, value = word.partition("=")
        if before == "-mllvm" or name == "-mllvm" and value:
            option = word if before == "-mllvm" else value

            # Clang takes a value as an option of its own. The linker reads each one alone.
            for_llvm.append(for_llvm.pop() + "=" + option if for_llvm and not option.startswith("-") else option)
        elif name in _REMARKS:
            for_llvm.append("%s=%s" % (_REMARKS[name], value or ".*"))
    if is_on(words, ["-fno-slp-vectorize"], ["-fslp-vectorize"]):
        for_llvm.append("-vectorize-slp=false")
    return ["--mllvm=" + option for option in depset(for_llvm).to_list()]
