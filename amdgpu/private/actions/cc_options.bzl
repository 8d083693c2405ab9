"""Gives our clang the options of the `cc` toolchain, which may be GCC, and which links the result.

The host half gets all of them, in their order, except for those that only the other compiler has.
"""

visibility("//...")

# A `*` at the end stands for any text. Clang refuses the `-f` options, or warns that it ignores them.
_OTHER_COMPILERS_OWN = [
    # They say where that compiler is installed, or how its driver ends.
    "-fcanonical-system-headers",
    "-fno-canonical-system-headers",
    "-no-canonical-prefixes",
    "-pass-exit-codes",
    "-resource-dir*",
] + ["-f" + no + name for no in ["", "no-"] for name in [
    # They steer GCC's own messages and passes, and change nothing that a valid program does.
    "aggressive-loop-optimizations",
    "align-jumps*",
    "align-labels*",
    "analyzer*",
    "caller-saves",
    "code-hoisting",
    "concepts-diagnostics-depth=*",
    "conserve-stack",
    "crossjumping",
    "defer-pop",
    "devirtualize",
    "devirtualize-at-ltrans",
    "diagnostics-plain-output",
    "diagnostics-show-caret",
    "diagnostics-urls=*",
    "expensive-optimizations",
    "gcse*",
    "gnu-unique",
    "graphite*",
    "guess-branch-probability",
    "inline-functions-called-once",
    "inline-limit=*",
    "inline-small-functions",
    "ipa-*",
    "ira-*",
    "ivopts",
    "lifetime-dse=*",
    "loop-nest-optimize",
    "lto-*",
    "modulo-sched*",
    "opt-info*",
    "partial-inlining",
    "peel-loops",
    "predictive-commoning",
    "prefetch-loop-arrays",
    "rename-registers",
    "reorder-*",
    "sched*",
    "shrink-wrap*",
    "split-loops",
    "split-paths",
    "tracer",
    "track-macro-expansion*",
    "tree-*",
    "unroll-all-loops",
    "unswitch-loops",
    "use-linker-plugin",
    "var-tracking*",
    "vect-cost-model*",
    "web",
]]

# Options that clang shares with GCC, and the release that added each.
_CLANG_HAS = {"-f" + no + name: release for no in ["", "no-"] for name, release in {"lifetime-dse": 23, "tree-slp-vectorize": 0, "tree-vectorize": 0}.items()}

_TAKES_A_VALUE = ["--param", "--sysroot", "-D", "-I", "-U", "-Xclang", "-cxx-isystem", "-idirafter", "-imacros", "-include", "-iquote", "-isystem", "-mllvm", "-resource-dir", "-stdlib++-isystem", "-target"]

# These decide what types are, so the device half needs them too. It also sees the macros of the host's
# instruction set, by which Eigen aligns its types.
_FOR_BOTH = (
    ("-D", "-U", "-I", "-Wp,", "-isystem", "-idirafter", "-iquote", "-include", "-imacros", "-cxx-isystem", "-nostd", "-ansi", "-std=", "--std=", "-stdlib") +
    ("--sysroot", "--target=", "-target", "--gcc-", "-march=", "-mlong-double-", "-fclang-abi-compat=", "-fexperimental-library", "-fnew-alignment") +
    tuple(["-m" + no + name for no in ["", "no-"] for name in ["avx", "f16c", "fma", "ms-bitfields", "sse", "ssse"]]) +
    tuple(["-f" + no + name for no in ["", "no-"] for name in [
        "access-control",
        "aligned-",
        "bracket-depth",
        "char8_t",
        "constexpr-",
        "exceptions",
        "ms-extensions",
        "operator-names",
        "pack-struct",
        "rtti",
        "short-enums",
        "short-wchar",
        "signed-char",
        "sized-deallocation",
        "template-depth",
        "unsigned-char",
    ]])
)

# Bazel's own toolchains ask for one of these by default. HIP needs C++17, which is clang's default.
_OLD_STANDARDS = ("++98", "++03", "++0x", "++11", "++1y", "++14")

# After this release, clang mangles some templates as no GCC does.
_LAST_COMMON_ABI = 17

# Words that stand for a target's own options in the toolchain's command, which shows where they go.
DEFINES_MARK, USER_MARK, COPTS_MARK = "AMDGPU_DEFINES", "-DAMDGPU_USER", "-DAMDGPU_COPTS"

def _with_values(command):
    """Returns each option as a list, with its value if that is the next word."""
    options = []
    for word in command:
        if options and options[-1][0] in _TAKES_A_VALUE and len(options[-1]) == 1:
            options[-1].append(word)
        else:
            options.append([word])
    return options

def _patterns(texts):
    return struct(whole = {text: None for text in texts}, starts = tuple([text[:-1] for text in texts if text.endswith("*")]))

_NOT_FOR_CLANG = _patterns(_OTHER_COMPILERS_OWN)

def _is_among(option, patterns):
    return option in patterns.whole or option.startswith(patterns.starts)

def _folder_options(folders, options):
    cxx = [folder for folder in folders if "/c++/" in folder + "/"]

    # The other folders that are left out have the intrinsics of the other compiler.
    others = [folder for folder in folders if folder not in cxx and not any([part in folder for part in ["/clang/", "/gcc/", "/gcc-cross/"]])]

    # A toolchain may list the folders of both C++ libraries, and choose one with an option.
    chosen = [option for option in options if option.startswith("-stdlib=")]
    if chosen:
        cxx = [folder for folder in cxx if ("/c++/v1" in folder) == (chosen[-1] == "-stdlib=libc++")]
    return ["-stdlib++-isystem" + folder for folder in cxx] + [word for folder in others for word in ["-idirafter", folder]]

def clang_release(cc_toolchain):
    """Returns the release of a toolchain's clang, which only the name of its own headers' folder shows, or 0."""
    names = [folder.rpartition("/clang/")[2].partition("/")[0].partition(".")[0] for folder in cc_toolchain.built_in_include_directories if "/clang/" in folder]
    return max([int(name) for name in names if name.isdigit()] + [0])

def gcc_release(cc_toolchain):
    """Returns the same for GCC, whose folder is gcc/TRIPLE/RELEASE/include."""
    folders = [folder for folder in cc_toolchain.built_in_include_directories if "/gcc" in folder and folder.endswith("/include")]
    names = [folder.split("/")[-2].partition(".")[0] for folder in folders]
    return max([int(name) for name in names if name.isdigit()] + [0])

def translate_options(command, cc_toolchain, skipped, llvm_version):
    """Turns the `cc` toolchain's way to compile C++ into clang's for the halves of a HIP source.

    Args:
      command: Its options, with the three marks. `--copt` and `--cxxopt` are between the last two.
      cc_toolchain: `CcToolchainInfo`.
      skipped: The value of `--//:skip_copt`.
      llvm_version: The release of our clang.

    Returns:
      The `host` and `device` fields of `CcOptionsInfo`.
    """
    host, device = [[], [], []], [[], [], []]
    part, is_users, unwanted = 0, False, _patterns(skipped)
    for option in _with_values(command):
        name = option[0]
        if option[-1].endswith((DEFINES_MARK, USER_MARK, COPTS_MARK)):
            part, is_users = 2 if name == COPTS_MARK else max(part, 1), name == USER_MARK
            continue
        is_old_default = not is_users and name.startswith("-std=") and name.endswith(_OLD_STANDARDS)
        is_foreign = llvm_version < _CLANG_HAS[name] if name in _CLANG_HAS else _is_among(name, _NOT_FOR_CLANG)
        if is_old_default or is_foreign or _is_among(name, unwanted) or _is_among(" ".join(option), unwanted):
            continue
        host[part] += option

        # The toolchain's own warnings, such as -Wall, were chosen without device code in mind.
        is_warning = name == "-w" or (name.startswith("-W") and "," not in name and (is_users or name.startswith("-Wno-")))
        if (is_warning or name.startswith(_FOR_BOTH)) and "_FORTIFY_SOURCE" not in option[-1]:
            device[part] += option

    # Without a sysroot, conda's clang takes its own, with another C library than the one that is linked.
    triple, release = cc_toolchain.target_gnu_system_name, clang_release(cc_toolchain)
    first = ["--sysroot=" + (cc_toolchain.sysroot or "/")] + (["--target=" + triple] if "-linux" in triple else [])
    first += ["-fclang-abi-compat=%d" % _LAST_COMMON_ABI] if release <= _LAST_COMMON_ABI else []
    first += [] if release else ["-Wno-unknown-warning-option"]
    last = _folder_options(cc_toolchain.built_in_include_directories, host[0] + host[1] + host[2])

    # One position-independent object serves programs and shared libraries. The check of names reads its
    # machine code, and tells variables apart by their sections.
    only_host = ["-fPIC", "-fno-lto", "-fdata-sections"]
    return [(tuple(first + half[0]), tuple(half[1]), tuple(half[2] + last + more)) for half, more in [(host, only_host), (device, [])]]
