"""Learns what the `cc` toolchain's compiler is, and lets our clang find that toolchain's headers."""

visibility("//...")

# In clang's order of search.
_FOLDER_OPTIONS = ["-isystem", "-cxx-isystem", "-stdlib++-isystem", "-internal-isystem", "-internal-externc-isystem", "-idirafter"]
_NO_DEFAULT_FOLDERS = ["-nostdinc", "-nostdlibinc", "--no-standard-includes"]
_NO_DEFAULT_CXX_FOLDERS = _NO_DEFAULT_FOLDERS + ["-nostdinc++"]

def _below(folder, parent):
    """Returns the parts of a path after the last `parent` in a folder of libraries, such as lib64/clang."""
    before, found, rest = ("/" + folder).rpartition("/%s/" % parent)
    parts = before.split("/")
    return rest.split("/") if found and any([part.startswith("lib") for part in parts[-2:]]) else []

def _release_in(folder):
    """Returns N for a clang's own lib/clang/N, or for its `include` or `share`. Otherwise 0."""
    parts = _below(folder.rstrip("/"), "clang")
    name = parts[0].partition(".")[0] if parts and parts[1:] in [[], ["include"], ["share"]] else ""
    return int(name) if name.isdigit() else 0

def clang_release(cc_toolchain, options = []):
    """Returns the release of a toolchain's clang, which only the name of its own headers' folder shows, or 0."""
    folders = cc_toolchain.built_in_include_directories + [option[-1] for option in options]
    return max([_release_in(folder) for folder in folders] + [0])

def gcc_release(cc_toolchain):
    """Returns the same for GCC, whose folder is gcc/TRIPLE/RELEASE/include."""
    folders = [folder for folder in cc_toolchain.built_in_include_directories if "/gcc" in folder and folder.endswith("/include")]
    names = [folder.split("/")[-2].partition(".")[0] for folder in folders]
    return max([int(name) for name in names if name.isdigit()] + [0])

def is_clang(cc_toolchain):
    """Returns whether a toolchain's compiler is a clang."""
    return "clang" in cc_toolchain.compiler or "llvm" in cc_toolchain.compiler or clang_release(cc_toolchain) > 0

def _folder_of(option):
    """Returns a pair of one of `_FOLDER_OPTIONS` and its folder, or None."""
    words = [word for word in option if word != "-Xclang"]
    for name in _FOLDER_OPTIONS:
        if words and words[0].startswith(name):
            folder = words[1] if len(words) > 1 else words[0].removeprefix(name).strip()
            return name, folder
    return None

def _is_a_compilers_own(folder):
    """Such a folder has the other compiler's intrinsics, and a clang's has other HIP wrappers."""
    of_gcc = _below(folder, "gcc") or _below(folder, "gcc-cross")
    return _release_in(folder) > 0 or of_gcc[2:] in [["include"], ["include-fixed"]]

def _listed_folders(cc_toolchain, options):
    """Returns the C++ library's folders and the others, of those that a toolchain says its compiler searches."""
    folders = [folder for folder in cc_toolchain.built_in_include_directories if not _is_a_compilers_own(folder)]
    cxx = [folder for folder in folders if "/c++/" in folder + "/"]
    others = [folder for folder in folders if folder not in cxx]

    # A toolchain may list the folders of both C++ libraries, and choose one with an option.
    chosen = [option[0] for option in options if option[0].startswith("-stdlib=")]
    if chosen:
        cxx = [folder for folder in cxx if ("/c++/v1" in folder) == (chosen[-1] == "-stdlib=libc++")]
    return cxx, others

def is_about_headers(option):
    """Returns whether `header_options` replaces an option of the toolchain."""
    return option[0] in _NO_DEFAULT_CXX_FOLDERS or _folder_of(option) != None

def header_options(cc_toolchain, own, every):
    """Tells clang where the toolchain's C and C++ headers are.

    Clang's wrappers for HIP have to be found before the C++ library, and only -stdlib++-isystem comes after them.

    Args:
      cc_toolchain: `CcToolchainInfo`.
      own: The toolchain's own options, each as a tuple of words.
      every: Those, and the user's.

    Returns:
      A struct of the `words`, and whether they and the sysroot name headers of this machine: `is_local`.
    """
    names = [option[0] for option in own]
    named = [pair for pair in [_folder_of(option) for option in own] if pair and not _is_a_compilers_own(pair[1])]
    cxx, others = _listed_folders(cc_toolchain, every)
    if any([name in names for name in _NO_DEFAULT_CXX_FOLDERS]):
        cxx = [folder for name in _FOLDER_OPTIONS for option, folder in named if option == name]
        named = []
    has_defaults = not any([name in names for name in _NO_DEFAULT_FOLDERS])
    named += [("-stdlib++-isystem", folder) for folder in cxx] + [("-idirafter", folder) for folder in others if has_defaults]

    words = [] if has_defaults else ["-nostdlibinc"]
    for name, folder in named:
        words += ["-Xclang", name, "-Xclang", folder] if name.startswith("-internal") else [name, folder]
    sysroots = [cc_toolchain.sysroot or "/"] + [option[-1].removeprefix("--sysroot=") for option in every if option[0].startswith("--sysroot")]
    places = [folder for _, folder in named] + (sysroots[-1:] if has_defaults else [])
    return struct(words = words, is_local = any([place.startswith("/") for place in places]))
