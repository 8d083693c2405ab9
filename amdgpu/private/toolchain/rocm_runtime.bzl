"""Which of a pinned ROCm's shared libraries a program needs, and where they look for each other."""

visibility("//...")

# HIP loads these, some only once it runs. So they go with every program.
_RUNTIME = ["amdhip64", "amd_comgr", "hiprtc-builtins", "hsa-runtime64", "rocm_kpack", "rocprofiler-register"]

def library_name(file_name):
    """Returns a shared library's name as `-l` spells it."""
    return file_name.partition(".so")[0].removeprefix("lib")

def by_soname(toolchain):
    """Picks each library's file that has the name under which programs ask for it.

    Args:
      toolchain: `AmdgpuToolchainInfo`.

    Returns:
      A dict from the name for `-l` to that file.
    """
    found = {}
    for name in sorted(toolchain.rocm_libraries, key = lambda name: (name.endswith(".so"), len(name))):
        found.setdefault(library_name(name), toolchain.rocm_libraries[name])
    return found

def with_their_needs(toolchain, files):
    """Adds the HIP runtime to some of ROCm's libraries, and all that they load.

    Args:
      toolchain: `AmdgpuToolchainInfo`.
      files: Some of its `rocm_libraries`, at least one.

    Returns:
      A dict from each file to its path in the folder of those libraries. AMD's run paths are
      `$ORIGIN` and folders below it, such as `rocm_sysdeps/lib`.
    """
    available, folder = by_soname(toolchain), files[0].dirname + "/"
    below = {file: file.path.removeprefix(folder) for file in toolchain.rocm_libraries.values() if file.dirname.startswith(folder)}
    files = files + [available[name] for name in _RUNTIME if name in available]
    files += [toolchain.rocm_libraries[name] for file in files for name in toolchain.rocm_needs.get(file.basename, [])]
    return {file: file.basename for file in files} | below
