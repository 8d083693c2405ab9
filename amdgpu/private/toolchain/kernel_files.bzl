"""Sorts the files that ROCm's libraries read as they run, by library and by GPU."""

load("//amdgpu/private/model:rocm_releases.bzl", "KERNEL_FILES")
load("//amdgpu/private/model:table.bzl", "TABLE")
load(":kernel_layout.bzl", "COLON")

visibility("//...")

_EVERY_GPU = ""
_EVERY_LIBRARY = ""

_LONGEST_NAME = max([len(name) for name in TABLE.processors])
_INDEXES = ("TensileLibrary_lazy_gfx", "TensileLibrary_gfx")

def _processor_in(path):
    """MIOpen writes a number of compute units after the name, as in gfx90878.db. None is for an unknown GPU."""
    _, gfx, rest = path.partition("gfx")
    if not gfx:
        return _EVERY_GPU
    for length in range(_LONGEST_NAME, 0, -1):
        name = (gfx + rest)[:length]
        if name in TABLE.processors:
            return name
    return None

def _place(file, folder):
    """Returns its path from the folder of the libraries."""
    if file.extension == "kpack":
        return "../.kpack/" + file.basename.replace(COLON, ":")
    if file.path.startswith(folder + "/"):
        return file.path.removeprefix(folder + "/")
    parent = folder.rpartition("/")[0]
    return "../" + file.path.removeprefix(parent + "/")

def _readers(place, packs):
    if place.startswith("../.kpack/"):
        return [library for library, start in packs.items() if place.startswith("../.kpack/" + start)] or [_EVERY_LIBRARY]
    return [library for library, facts in KERNEL_FILES.items() if place.startswith(tuple(facts["paths"]))]

def _served(library, files):
    """Tensile needs a GPU's index, or one for all. tools/amdgpu_targets/_shipped/tensile.py does the same."""
    names = {processor: [file.basename for file in own.values()] for processor, own in files.items()}
    has_one_index = any([name.startswith("TensileLibrary.") for name in names.pop(_EVERY_GPU, [])])
    if has_one_index or not KERNEL_FILES.get(library, {}).get("tensile"):
        return names.keys()
    return [processor for processor in names if any([name.startswith(_INDEXES) for name in names[processor]])]

def sort_kernel_files(files, libraries, packs):
    """Sorts a toolchain's `rocm_kernels`.

    Args:
      files: A list of `File`.
      libraries: The toolchain's `rocm_libraries`, as a list of `File`.
      packs: A dict from library to the start of the names of its kpack files.

    Returns:
      The `rocm_kernels` of `AmdgpuToolchainInfo`.
    """
    folders = sorted([file.dirname for file in libraries], key = len)
    found = {library: {} for library in packs}
    for file in files if folders else []:
        place = _place(file, folders[0])
        processor = _processor_in(place)
        for library in _readers(place, packs) if processor != None else []:
            found.setdefault(library, {}).setdefault(processor, {})[place] = file
    return {library: struct(files = own, served = _served(library, own)) for library, own in found.items()}

def names_for(gpu):
    """Returns the processors whose files a library takes for a GPU."""
    return [gpu, gpu.removesuffix("-strict"), TABLE.processors[gpu].generic or gpu]

def files_for(toolchain, libraries, gpus):
    """Picks what some libraries read on some GPUs.

    Args:
      toolchain: `AmdgpuToolchainInfo`.
      libraries: Names, as `-l` spells them.
      gpus: Names of GPUs.

    Returns:
      A dict from each path, from the folder of the libraries, to its file.
    """
    processors = {name: None for gpu in gpus for name in names_for(gpu)}
    found = {}
    for library in [name for name in libraries + [_EVERY_LIBRARY] if name in toolchain.rocm_kernels]:
        for processor, files in toolchain.rocm_kernels[library].files.items():
            if processor == _EVERY_GPU or processor in processors:
                found.update(files)
    return found
