"""Finds the parts of an LLVM or ROCm installation, in the layouts of ROCm, Debian, conda and LLVM.

With `watch`, each path that is looked at is watched, so installing something refetches.
"""

visibility("//...")

_BIN_FOLDERS = ["lib/llvm/bin", "llvm/bin", "bin", "_rocm_sdk_core/lib/llvm/bin"]
_BITCODE_FOLDERS = ["amdgcn/bitcode", "lib/amdgcn/bitcode", "lib64/amdgcn/bitcode", "lib/x86_64-linux-gnu/amdgcn/bitcode"]
_LLVM_FOLDERS = ["lib/llvm", "llvm", "lib64/rocm/llvm"]
_LIBRARY_FOLDERS = ["lib", "lib64", "lib/x86_64-linux-gnu"]
_HOST_TRIPLES = ["x86_64-%s-linux-gnu" % vendor for vendor in ["unknown", "pc", "redhat"]]

# The oldest that ROCm's device libraries have been packaged for, with code object version 6.
_OLDEST_BITCODE_LLVM = 17

# Debian installs ROCm into /usr, among everything else. These start the names of ROCm's parts.
_ROCM_NAMES = ("amd", "ck", "half", "hip", "hsa", "miopen", "rccl", "roc", "thrust")

# An action has none, and a user's could lead to another ROCm's libraries.
_NO_LIBRARY_PATH = {"LD_LIBRARY_PATH": ""}

def _first(rctx, paths, watch):
    for path in paths:
        if watch:
            rctx.watch(path)
        if path.exists:
            return path
    return None

def _children(rctx, folder, watch):
    if not _first(rctx, [folder], watch) or not folder.is_dir:
        return []
    return sorted(folder.readdir(watch = "yes" if watch else "no"), key = str)

def _number_after(text, marker):
    digits = text.partition(marker)[2].partition(".")[0]
    return int(digits) if digits.isdigit() else 0

def _core_release(folder):
    """Returns the numbers of a name such as `core-7.14`, or none."""
    numbers = folder.basename.removeprefix("core-").split(".")
    is_core = folder.basename.startswith("core-") and all([number.isdigit() for number in numbers])
    return [int(number) for number in numbers] if is_core else []

def rocm_prefixes(rctx, prefix):
    """Lists the installations in a prefix. AMD's packages use `core-X.Y`, and only some of them add links to it.

    Args:
      rctx: The repository context.
      prefix: Such as /opt/rocm.

    Returns:
      The prefix itself, the link `core` that picks a release, and each release, newest first.
    """
    children = _children(rctx, prefix, True)
    chosen = [folder for folder in children if folder.basename == "core"]
    return [prefix] + chosen + sorted([folder for folder in children if _core_release(folder)], key = _core_release, reverse = True)

def bin_folders(prefix):
    """Returns the folders under a prefix that may hold clang."""
    return [prefix.get_child(folder) for folder in _BIN_FOLDERS]

def find_clangs(rctx, folders, watch):
    """Lists the clang executables in some folders.

    Args:
      rctx: The repository context.
      folders: Paths, in order of preference.
      watch: Whether to watch what is looked at.

    Returns:
      Each plain `clang`, then the versioned ones, newest first.
    """
    files = [file for folder in folders for file in _children(rctx, folder, watch) if file.basename.startswith("clang")]
    versioned = [file for file in files if file.basename.removeprefix("clang-").isdigit()]
    found = [file for file in files if file.basename == "clang"] + sorted(versioned, key = lambda file: -int(file.basename[6:]))
    return [file for file in found if _first(rctx, [file], watch)]

def ask_clang(rctx, clang):
    """Runs clang.

    Args:
      rctx: The repository context.
      clang: The command that runs it.

    Returns:
      Its major version, or 0 if it does not run here; and its processors.
    """
    version = _number_after(rctx.execute(clang + ["--version"]).stdout, "clang version ")
    if not version or "amdgcn" not in rctx.execute(clang + ["--print-targets"]).stdout:
        return version, []

    # The front end lists them when given a wrong one.
    errors = rctx.execute(clang + ["-cc1", "-triple", "amdgcn-amd-amdhsa", "-target-cpu", "?", "-E", "-"]).stderr
    names = errors.partition("valid target CPU values are: ")[2].partition("\n")[0]
    return version, [name.strip() for name in names.split(",") if name]

def lld_version(rctx, lld):
    """Returns the major version of the lld that a command runs, or 0 if it does not run here."""
    return _number_after(rctx.execute(lld + ["-flavor", "gnu", "--version"]).stdout, "LLD ")

def shared_libraries(rctx, program):
    """Returns the shared libraries that a program loads, wherever they are."""
    lines = rctx.execute([rctx.which("ldd") or "/usr/bin/ldd", program.realpath], environment = _NO_LIBRARY_PATH).stdout.splitlines()
    found = [line.partition(" => ")[2].rpartition(" (")[0] for line in lines]
    return [rctx.path(path) for path in found if path.startswith("/")]

def launched_programs(rctx, tool, version, watch):
    """Sees through the small launchers that AMD's wheels have in place of links.

    Args:
      rctx: The repository context.
      tool: The path of clang or ld.lld.
      version: Its major version.
      watch: Whether to watch what is looked at.

    Returns:
      A list of the program beside it that it may start, or an empty one.
    """
    real = tool.realpath
    name = {"clang": "clang-%d" % version, "ld.lld": "lld"}.get(real.basename)
    program = name and _first(rctx, [real.dirname.get_child(name)], watch)
    return [program] if program and program.realpath != real else []

def _is_newer(rctx, root, version, watch):
    """Whether a ROCm has an LLVM of its own that is newer than `version`, and so has its bitcode."""
    releases = [path.basename for folder in _LLVM_FOLDERS for path in _children(rctx, root.get_child(folder, "lib/clang"), watch)]
    releases = [int(release) for release in releases if release.isdigit()]
    return releases and min(releases) > version

def _find_device_libs(rctx, roots, version, watch):
    """Looks in each root, and in the LLVMs under it. Clang reads the bitcode of older releases too."""
    for root in [root for root in roots if not _is_newer(rctx, root, version, watch)]:
        llvms = [root] + [root.get_child(folder) for folder in _LLVM_FOLDERS]
        resources = [
            llvm.get_child("lib/clang/%d" % release)
            for release in range(version, _OLDEST_BITCODE_LLVM - 1, -1)
            for llvm in llvms + [root.get_child("lib/llvm-%d" % release)]
        ]
        for home in llvms + resources:
            if _first(rctx, [home], watch):
                abi = _first(rctx, [home.get_child(folder, "oclc_abi_version_600.bc") for folder in _BITCODE_FOLDERS], watch)
                if abi:
                    return abi.dirname
    return None

def find_hip(rctx, roots, watch):
    """Returns `include/hip` of the first prefix that has HIP, or None."""
    header = _first(rctx, [root.get_child("include/hip/hip_runtime.h") for root in roots], watch)
    return header and header.dirname

def _hip_version(rctx, hip, watch):
    """Returns such as `7.2.26015`, or nothing if the header does not say."""
    header = hip and _first(rctx, [hip.get_child("hip_version.h")], watch)
    text = rctx.read(header, watch = "yes" if watch else "no") if header else ""
    lines = [[word for word in line.replace("\t", " ").split(" ") if word] for line in text.splitlines()]
    defined = {words[1]: words[2] for words in lines if len(words) > 2 and words[0] == "#define"}
    numbers = [defined.get("HIP_VERSION_" + part, "") for part in ["MAJOR", "MINOR", "PATCH"]]
    return ".".join(numbers) if all([number.isdigit() for number in numbers]) else ""

def rocm_path_problem(rctx, rocm, version):
    """Returns why a prefix is of no use as `rocm_path`, or None.

    Args:
      rctx: The repository context.
      rocm: The prefix.
      version: Clang's major version.

    Returns:
      Words that follow "which".
    """
    if not _first(rctx, [rocm], True):
        return "does not exist"
    if not find_hip(rctx, [rocm], True) and not _find_device_libs(rctx, [rocm], version, True):
        return "has neither include/hip nor device libraries that LLVM %d reads" % version
    return None

def _roots(prefix):
    """ROCm keeps LLVM in llvm/ or lib/llvm/, Debian in lib/llvm-N/, and Fedora in lib64/llvmN/."""
    if prefix.basename.rstrip("-0123456789") != "llvm":
        return [prefix]
    return [prefix, prefix.dirname.dirname if prefix.dirname.basename in ["lib", "lib64"] else prefix.dirname]

def _conda_host_headers(rctx, prefix, watch):
    """Returns the sysroot and the C++ include folders that conda keeps beside its compilers."""
    for triple in _children(rctx, prefix.get_child("lib/gcc"), watch):
        sysroot = _first(rctx, [prefix.get_child(triple.basename, "sysroot")], watch)
        cxx = _first(rctx, [gcc.get_child("include/c++") for gcc in reversed(_children(rctx, triple, watch))], watch)
        if sysroot and cxx:
            return sysroot, [cxx, cxx.get_child(triple.basename)]
    return None, []

def _libraries_beside(rctx, hip, watch):
    """Returns the files in the folder that has libamdhip64. A wheel has it only under its soname."""
    for folder in _LIBRARY_FOLDERS if hip else []:
        files = _children(rctx, hip.dirname.dirname.get_child(folder), watch)
        if [file for file in files if file.basename.startswith("libamdhip64.so")]:
            return files
    return []

def _host_runtimes(rctx, prefix, resources, watch):
    """Returns the libraries that clang's host code calls, by the names that `amdgpu_tools` knows."""
    found = {}
    for name in ["libclang_rt.builtins", "libclang_rt.profile"]:
        paths = [resources.get_child("lib", triple, name + ".a") for triple in _HOST_TRIPLES]
        found[name + ".a"] = _first(rctx, paths + [resources.get_child("lib/linux", name + "-x86_64.a")], watch)
    folders = _LIBRARY_FOLDERS + ["lib/" + triple for triple in _HOST_TRIPLES]
    openmp = _first(rctx, [prefix.get_child(folder, "libomp.so") for folder in folders], watch)
    if openmp:
        # Debian's is a link to libomp.so.5, which is its soname.
        found[openmp.realpath.basename] = openmp.realpath
    return {name: path for name, path in found.items() if path}

def find_parts(rctx, clang, version, rocm, watch, wrapper = None):
    """Finds what belongs to a clang.

    Args:
      rctx: The repository context.
      clang: Its path.
      version: Its major version.
      rocm: A prefix to search first for HIP and the device libraries, or None.
      watch: Whether to watch what is looked at.
      wrapper: The program that starts it, if any. What lies beside that counts too.

    Returns:
      A struct of paths, each None or empty if that part is missing. `linkers` lists every candidate.
    """
    real = clang.realpath
    prefix = real.dirname.dirname
    resources = prefix.get_child("lib/clang", str(version))
    roots = ([rocm] if rocm else []) + [resources] + _roots(prefix)
    folders = [real.dirname, clang.dirname]
    if wrapper:
        roots += _roots(wrapper.realpath.dirname.dirname)
        folders = [wrapper.realpath.dirname, wrapper.dirname] + folders

    def tools(name):
        paths = [folder.get_child(n) for folder in folders for n in ["%s-%d" % (name, version), name]]
        return [path for path in paths if _first(rctx, [path], watch)]

    hip = find_hip(rctx, roots, watch)
    headers = _children(rctx, hip.dirname, watch) if hip else []
    libraries = _libraries_beside(rctx, hip, watch)
    sysroot, cxx_includes = _conda_host_headers(rctx, prefix, watch)
    return struct(
        bundler = (tools("clang-offload-bundler") or [None])[0],
        cxx_includes = cxx_includes,
        device_libs = _find_device_libs(rctx, roots, version, watch),
        hip = hip,
        hip_version = _hip_version(rctx, hip, watch),
        hipify = _first(rctx, [root.get_child(folder, "hipify-perl") for root in roots for folder in ["bin", "libexec/hipify"]], watch),
        host_runtimes = _host_runtimes(rctx, prefix, resources, watch),
        ignore_lists = [path for path in _children(rctx, resources.get_child("share"), watch) if path.basename.endswith(".txt")],
        linkers = tools("ld.lld"),
        prefix = prefix,
        resources = resources,
        rocm_headers = [path for path in headers if path.basename.lower().startswith(_ROCM_NAMES)],
        rocm_folder = libraries[0].dirname if libraries else None,
        rocm_libraries = [path for path in libraries if ".so" in path.basename and path.basename.lower().removeprefix("lib").startswith(_ROCM_NAMES)],
        sysroot = sysroot,
    )
