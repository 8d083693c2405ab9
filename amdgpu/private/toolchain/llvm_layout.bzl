"""Finds the parts of an LLVM or ROCm installation, in the layouts of ROCm, Debian, conda and LLVM.

With `watch`, each path that is looked at is watched, so installing something refetches.
"""

visibility("//...")

_BIN_FOLDERS = ["lib/llvm/bin", "llvm/bin", "bin"]
_BITCODE_FOLDERS = ["amdgcn/bitcode", "lib/amdgcn/bitcode", "lib/x86_64-linux-gnu/amdgcn/bitcode"]
_LIBRARY_FOLDERS = ["lib", "lib64", "lib/x86_64-linux-gnu"]

# Debian installs ROCm into /usr, among everything else. These start the names of ROCm's parts.
_ROCM_NAMES = ("amd", "ck", "half", "hip", "hsa", "miopen", "rccl", "roc", "thrust")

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
      clang: Its path.

    Returns:
      Its major version, or 0 if it does not run here; and its processors.
    """
    version = _number_after(rctx.execute([clang, "--version"]).stdout, "clang version ")
    if not version or "amdgcn" not in rctx.execute([clang, "--print-targets"]).stdout:
        return version, []

    # The front end lists them when given a wrong one.
    errors = rctx.execute([clang, "-cc1", "-triple", "amdgcn-amd-amdhsa", "-target-cpu", "?", "-E", "-"]).stderr
    names = errors.partition("valid target CPU values are: ")[2].partition("\n")[0]
    return version, [name.strip() for name in names.split(",") if name]

def lld_version(rctx, lld):
    """Returns lld's major version, or 0 if it does not run here."""
    return _number_after(rctx.execute([lld, "-flavor", "gnu", "--version"]).stdout, "LLD ")

def llvm_libraries(rctx, clang):
    """Returns the shared libraries of LLVM that clang loads, wherever they are."""
    words = rctx.execute(["ldd", clang]).stdout.split(" ")
    return [rctx.path(word) for word in words if word.startswith("/") and ("/libLLVM" in word or "/libclang-cpp" in word)]

def _conda_host_headers(rctx, prefix, watch):
    """Returns the sysroot and the C++ include folders that conda keeps beside its compilers."""
    for triple in _children(rctx, prefix.get_child("lib/gcc"), watch):
        sysroot = _first(rctx, [prefix.get_child(triple.basename, "sysroot")], watch)
        cxx = _first(rctx, [gcc.get_child("include/c++") for gcc in reversed(_children(rctx, triple, watch))], watch)
        if sysroot and cxx:
            return sysroot, [cxx, cxx.get_child(triple.basename)]
    return None, []

def find_parts(rctx, clang, version, rocm, watch):
    """Finds what belongs to a clang.

    Args:
      rctx: The repository context.
      clang: Its path.
      version: Its major version.
      rocm: A prefix to search first for HIP and the device libraries, or None.
      watch: Whether to watch what is looked at.

    Returns:
      A struct of paths, each None or empty if that part is missing.
    """
    real = clang.realpath
    prefix = real.dirname.dirname
    resources = prefix.get_child("lib/clang", str(version))

    # ROCm keeps LLVM in llvm/ or lib/llvm/, and Debian in lib/llvm-N/.
    roots = ([rocm] if rocm else []) + [resources, prefix]
    if prefix.basename == "llvm" or prefix.basename.removeprefix("llvm-").isdigit():
        roots.append(prefix.dirname.dirname if prefix.dirname.basename == "lib" else prefix.dirname)

    def tool(name):
        names = ["%s-%d" % (name, version), name]
        return _first(rctx, [folder.get_child(n) for folder in [real.dirname, clang.dirname] for n in names], watch)

    abi = _first(rctx, [root.get_child(folder, "oclc_abi_version_600.bc") for root in roots for folder in _BITCODE_FOLDERS], watch)
    hip = _first(rctx, [root.get_child("include/hip/hip_runtime.h") for root in roots], watch)
    runtime = hip and _first(rctx, [hip.dirname.dirname.dirname.get_child(folder, "libamdhip64.so") for folder in _LIBRARY_FOLDERS], watch)
    headers = _children(rctx, hip.dirname.dirname, watch) if hip else []
    libraries = _children(rctx, runtime.dirname, watch) if runtime else []
    sysroot, cxx_includes = _conda_host_headers(rctx, prefix, watch)
    return struct(
        bundler = tool("clang-offload-bundler"),
        clang = real,
        cxx_includes = cxx_includes,
        device_libs = abi and abi.dirname,
        hip = hip and hip.dirname,
        lld = tool("ld.lld"),
        prefix = prefix,
        resources = resources,
        rocm_headers = [path for path in headers if path.basename.lower().startswith(_ROCM_NAMES)],
        rocm_libraries = [path for path in libraries if ".so" in path.basename and path.basename.lower().removeprefix("lib").startswith(_ROCM_NAMES)],
        sysroot = sysroot,
    )
