"""Turns the command that `cc_library` would run into our clang's options for the halves of a HIP source.

Both halves get all of it, in its order, but for the short lists here and in gcc_options.bzl.
"""

load(":cc_toolchain.bzl", "clang_release", "header_options", "is_about_headers", "is_clang")
load(":command.bzl", "flat")
load(":gcc_options.bzl", "is_among", "is_foreign", "option_patterns")

visibility("//...")

# These change nothing, and show where a target's own `copts` and `cxxopts` are in a command.
COPTS_START, COPTS_END = "-UAMDGPU_COPTS_START", "-UAMDGPU_COPTS_END"

_TAKES_A_VALUE = {name: None for name in [
    "--param",
    "--sysroot",
    "-D",
    "-F",
    "-I",
    "-U",
    "-Xassembler",
    "-Xclang",
    "-Xpreprocessor",
    "-cxx-isystem",
    "-idirafter",
    "-imacros",
    "-include",
    "-iquote",
    "-isystem",
    "-mllvm",
    "-resource-dir",
    "-stdlib++-isystem",
    "-target",
    "-x",
]}
_SEARCH = ("-D", "-F", "-I", "-iquote", "-isystem")

_NOT_FOR_KERNELS = option_patterns([
    # They measure the host's code, and call a runtime that no GPU has.
    "--coverage",
    "-coverage",
    "-fcoverage-mapping",
    "-fcs-profile-*",
    "-finstrument-functions*",
    "-fmemory-profile*",
    "-fno-sanitize*",
    "-fprofile-*",
    "-fsanitize*",
    "-ftest-coverage",
    "-fxray-*",
    "-pg",
    # They are for a CPU or its link, and clang's driver would pass them to the GPU or refuse them.
    "-falign-functions*",
    "-fbasic-block-*",
    "-fcf-protection*",
    "-flto*",
    "-fopenmp-simd",
    "-fpatchable-function-entry*",
    "-fsplit-machine-functions",
    "-fsplit-stack",
    "-fstack-protector*",
    "-ftls-model*",
    "-fveclib*",
    "-fwhole-program-vtables",
    "-fzero-call-used-regs*",
    "-mbranch-protection*",
    "-mbranches-within-32B-boundaries",
    "-mcmodel*",
    "-mfpmath*",
    "-mfunction-return*",
    "-mlarge-data-threshold*",
    "-mno-outline-atomics",
    "-moutline-atomics",
    "-mprefer-vector-width*",
    "-mstackrealign",
    "-mtls-dialect*",
])

# For kernels, the compilation mode decides these in place of the toolchain.
_BY_THE_MODE = option_patterns(["-O*", "-g*", "-fno-omit-frame-pointer", "-mno-omit-leaf-frame-pointer"])

# These need files that only Bazel's own C++ actions get.
_FOR_MODULES = option_patterns(["-fmodule-map-file=*", "-fmodule-name=*", "-fmodules-strict-decluse", "-Wprivate-header"])

# Bazel's own toolchains ask for one of these by default. HIP needs C++17, which is clang's default.
_OLD_STANDARDS = ("++98", "++03", "++0x", "++11", "++1y", "++14")

def _with_values(words):
    """Groups words into options.

    Args:
      words: Of a command.

    Returns:
      Each option as a tuple, with its value if that is the next word.
    """
    options, is_open = [], False
    for word in words:
        follows_folder_option = word == "-Xclang" and options and len(options[-1]) == 2 and options[-1][1].startswith("-internal-")
        if is_open or follows_folder_option:
            options[-1] += (word,)
            is_open = not is_open
        else:
            options.append((word,))
            is_open = word in _TAKES_A_VALUE or word.startswith("-Xarch_")
    return options

def _normal(option):
    """Some toolchains give an option and its value as one word, which only their own wrapper splits."""
    words = tuple(option[0].split(" ", 1)) if len(option) == 1 and option[0].partition(" ")[0] in _TAKES_A_VALUE else option
    return ("--target=" + words[1],) if words[0] == "-target" else words

def read_command(words, toolchain_words):
    """Says where each option of a command came from.

    Args:
      words: What `cc_library` would give its compiler, without the source and the outputs.
      toolchain_words: What the toolchain alone would give.

    Returns:
      A struct. `before`, `after` and `last` are lists of structs of an `option` and `is_toolchains`. The defines and
      folders, `search`, stand between the first two, as options. The target's own `copts` follow `after`, as words.
    """
    start = words.index(COPTS_START)
    end = words.index(COPTS_END, start)
    unseen = {}
    for option in _with_values(toolchain_words):
        unseen[option] = unseen.get(option, 0) + 1

    before, search, after, last = [], [], [], []
    for is_early, part in [(True, words[:start]), (False, words[end + 1:])]:
        for option in _with_values(part):
            is_toolchains = unseen.get(option, 0) > 0
            if is_toolchains:
                unseen[option] -= 1
            if is_early and not after and not is_toolchains and option[0].startswith(_SEARCH):
                search.append(option)
            else:
                place = last if not is_early else after if search else before
                place.append(struct(option = _normal(option) if is_toolchains else option, is_toolchains = is_toolchains))
    return struct(before = before, search = search, after = after, copts = words[start + 1:end], last = last)

def _is_for_the_host(item, skipped, llvm_version):
    name = item.option[0]
    is_old_default = name.startswith("-std=") and name.endswith(_OLD_STANDARDS)
    if item.is_toolchains and (is_old_default or is_about_headers(item.option) or name.startswith("-x")):
        return False
    is_skipped = is_among(name, skipped) or is_among(" ".join(item.option), skipped)
    return not (is_skipped or is_foreign(name, llvm_version) or is_among(name, _FOR_MODULES))

def _is_for_kernels(item):
    if item.is_toolchains and is_among(item.option[0], _BY_THE_MODE):
        return False
    return not is_among(item.option[0], _NOT_FOR_KERNELS) and "_FORTIFY_SOURCE" not in item.option[-1]

def _search_words(search, skipped):
    """As GCC does, this takes a folder for a system folder even if it is also given with -iquote."""
    system = {("-iquote", option[1]): None for option in search if option[0] == "-isystem"}
    wanted = [option for option in search if option not in system]
    if skipped.whole:
        wanted = [option for option in wanted if not is_among(option[0], skipped) and not is_among(" ".join(option), skipped)]
    return tuple(flat(wanted))

def _first_options(cc, release, llvm_version):
    # Without a sysroot, conda's clang takes its own, with another C library than the one that is linked.
    options = ["--sysroot=" + (cc.toolchain.sysroot or "/")]
    if cc.triple:
        options.append("--target=" + cc.triple)
    if 0 < release and release < llvm_version:
        options.append("-fclang-abi-compat=%d" % release)
    if not is_clang(cc.toolchain):
        options.append("-Wno-unknown-warning-option")
    return options

def options_of_halves(context, cc, command, env):
    """Translates a command.

    Args:
      context: See `amdgpu_context`.
      cc: A struct of the `toolchain`, which is `CcToolchainInfo`, and of the host's `triple`, if that is known.
      command: What `read_command` returned.
      env: The command's environment.

    Returns:
      A struct of `host` and `device`, each of which has the fields that `CommandInfo` needs; of the `clang_release` of
      the toolchain, or 0; and of the words that the host half has `inherited` from the toolchain and from flags.
    """
    llvm_version, skipped = context.toolchain.llvm_version, option_patterns(context.flags.skip_copts)
    items = command.before + command.after + command.last
    toolchains = [item.option for item in items if item.is_toolchains]
    release = clang_release(cc.toolchain, toolchains)
    first = _first_options(cc, release, llvm_version)
    headers = header_options(cc.toolchain, toolchains, [item.option for item in items] + _with_values(command.copts))

    def words(part, is_wanted = lambda _item: True):
        return flat([item.option for item in part if _is_for_the_host(item, skipped, llvm_version) and is_wanted(item)])

    # As in `cc_library`, only the toolchain's folders are trusted, and none that --copt adds.
    listed = flat([("-idirafter", folder) for folder in cc.toolchain.built_in_include_directories])
    trusted = tuple(first + words(items, lambda item: item.is_toolchains and _is_for_kernels(item)) + headers.words + listed)
    search = _search_words(command.search, skipped)
    copts = list(context.flags.copts + context.flags.cxxopts) + list(command.copts)

    def half(is_wanted, search, more):
        return struct(
            before = tuple(first + words(command.before, is_wanted)),
            search = search,
            after = tuple(words(command.after, is_wanted) + copts + words(command.last, is_wanted) + headers.words + more),
            trusted = trusted,
            env = tuple(env.items()),
            is_local = headers.is_local,
        )

    unfortified = tuple([word for word in search if not word.startswith("-D_FORTIFY_SOURCE")])
    return struct(
        clang_release = release,
        device = half(_is_for_kernels, search if unfortified == search else unfortified, []),
        # One position-independent object serves programs and shared libraries, and the rules read its symbols.
        host = half(lambda _item: True, search, ["-fPIC", "-fno-lto", "-fno-whole-program-vtables"]),
        inherited = words(items),
    )
