"""Makes our clang agree with the `cc` toolchain, which may be GCC, and which links the result."""

visibility("//...")

# These decide what types are, so both halves of a source need them.
_FOR_BOTH = ("-D", "-U", "-I", "-isystem", "-idirafter", "-iquote", "-include", "-std=", "-stdlib=", "-nostdinc++", "-cxx-isystem", "--sysroot", "--target=", "--gcc-toolchain=", "--gcc-install-dir=")

# Device code sees the macros of the host's instruction set too, and Eigen aligns its types by them.
_HOST_INSTRUCTIONS = ("-march=",) + tuple([start + name for start in ["-m", "-mno-"] for name in ["avx", "f16c", "fma", "sse", "ssse"]])
_SWITCHES_FOR_BOTH = ["exceptions", "rtti", "short-enums", "short-wchar", "signed-char", "unsigned-char"]
_FOR_THE_HOST = ("-O", "-g", "-mtune=", "-fstack-protector", "-fvisibility", "-fcf-protection", "-fsanitize=", "-fdebug-prefix-map=", "-ffile-prefix-map=")
_SWITCHES_FOR_THE_HOST = ["data-sections", "function-sections", "omit-frame-pointer", "stack-protector", "strict-aliasing"]
_TAKES_A_VALUE = ["-D", "-U", "-I", "-isystem", "-idirafter", "-iquote", "-include", "-cxx-isystem", "--sysroot", "-Xclang", "-mllvm"]

# Bazel's own toolchains ask for one of these by default. HIP needs C++17, which is clang's default.
_OLD_STANDARDS = ("++98", "++03", "++0x", "++11", "++1y", "++14")

def _is_switch(option, names):
    return option.startswith("-f") and option[2:].removeprefix("no-") in names

def _with_values(command):
    """Returns each option as a list, with its value if that is the next word."""
    options = []
    for word in command:
        if options and options[-1][0] in _TAKES_A_VALUE and len(options[-1]) == 1:
            options[-1].append(word)
        else:
            options.append([word])
    return options

def _is_compilers_own(folder):
    """Such a folder has the intrinsics of another compiler."""
    return "/clang/" in folder or "/gcc/" in folder or "/gcc-cross/" in folder

def _folder_options(folders, options):
    cxx = [folder for folder in folders if "/c++/" in folder + "/"]
    others = [folder for folder in folders if folder not in cxx and not _is_compilers_own(folder)]

    # A toolchain may list the folders of both C++ libraries, and choose one with an option.
    chosen = [option for option in options if option.startswith("-stdlib=")]
    if chosen:
        cxx = [folder for folder in cxx if ("/c++/v1" in folder) == (chosen[-1] == "-stdlib=libc++")]
    return ["-stdlib++-isystem" + folder for folder in cxx] + [word for folder in others for word in ["-idirafter", folder]]

def translate_options(command, include_folders, sysroot, triple):
    """Picks what our clang needs from the `cc` toolchain's way to compile C++.

    Other options are left out, because they may be GCC's alone.

    Args:
      command: Its options, with those of `--copt` and `--cxxopt`.
      include_folders: Its built-in include folders.
      sysroot: Its sysroot, or None.
      triple: Its name for the target, which is often no triple.

    Returns:
      The options for both halves of a HIP source, and those for the host half alone.
    """
    both, host = [], []
    for option in _with_values(command):
        name = option[0]
        if name.startswith("-std=") and name.endswith(_OLD_STANDARDS):
            continue
        if name.startswith(_FOR_THE_HOST) or _is_switch(name, _SWITCHES_FOR_THE_HOST) or "_FORTIFY_SOURCE" in option[-1]:
            host += option
        elif name.startswith(_FOR_BOTH + _HOST_INSTRUCTIONS) or _is_switch(name, _SWITCHES_FOR_BOTH):
            both += option

    # Without a sysroot, conda's clang takes its own, with another C library than the one that is linked.
    defaults = ["--sysroot=" + (sysroot or "/")] + (["--target=" + triple] if "-linux" in triple else [])
    return defaults + both + _folder_options(include_folders, both), host
