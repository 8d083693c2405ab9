"""Finds the files that ROCm's libraries read for a GPU as they run. kernel_files.bzl sorts them."""

load("//amdgpu/private/model:rocm_releases.bzl", "KERNEL_FILES")
load(":rocm_runtime.bzl", "library_name")

visibility("//...")

# In place of the colon of `blas_lib_gfx90a:xnack-.kpack`, which a label cannot have.
COLON = "="

def _pack_name(rctx, library):
    """Returns `blas_lib_` for a library that says that its code is in ../.kpack/blas_lib_@GFXARCH@.kpack."""
    found = rctx.execute(["grep", "-aoE", "-m1", "[.]kpack/[[:alnum:]_.-]+@GFXARCH@", library], environment = {"LC_ALL": "C"})
    return found.stdout.partition("@")[0].removeprefix(".kpack/")

def link_packs(rctx, parts, watch):
    """Links the kpack files of ROCm's libraries into the folder kpack/.

    Args:
      rctx: The repository context.
      parts: What `find_parts` returned.
      watch: Whether to watch what is looked at.

    Returns:
      A dict from each library whose device code was split off to the start of those files' names.
    """
    folder = parts.rocm_folder and parts.rocm_folder.dirname.get_child(".kpack")
    if folder and watch:
        rctx.watch(folder)
    if not folder or not folder.is_dir:
        return {}
    libraries = {library_name(path.basename): path for path in parts.rocm_libraries}
    names = {library: _pack_name(rctx, path) for library, path in libraries.items()}
    names = {library: name for library, name in names.items() if name}
    for file in folder.readdir(watch = "yes" if watch else "no"):
        if file.basename.startswith(tuple(names.values())):
            rctx.symlink(file, "kpack/" + file.basename.replace(":", COLON))
    return names

def _normalized(folder, path):
    return folder.rpartition("/")[0] + path.removeprefix("..") if path.startswith("../") else folder + "/" + path

def kernel_patterns(folder):
    """Returns patterns for `glob`, given the folder of the libraries in the repository."""
    starts = [_normalized(folder, path).removeprefix("/") for facts in KERNEL_FILES.values() for path in facts["paths"]]
    return ["kpack/*"] + [start + ("**" if start.endswith("/") else "*") for start in starts]

def kernel_folders(rctx, parts):
    """Finds the folders of an installed ROCm that `kernel_patterns("lib")` reads.

    Args:
      rctx: The repository context.
      parts: What `find_parts` returned.

    Returns:
      A dict from the name to link each under to its path.
    """
    found = {}
    for facts in KERNEL_FILES.values() if parts.rocm_folder else []:
        for path in [path.removesuffix("/") for path in facts["paths"] if path.endswith("/")]:
            folder = parts.rocm_folder.get_child(path)
            rctx.watch(folder)
            if folder.is_dir:
                found[_normalized("lib", path).removeprefix("/")] = folder
    return found

def link_plain_names(rctx, parts):
    """Gives Tensile's libraries of an archive the name without a number, which a wheel lacks. See forwarders.bzl.

    Args:
      rctx: The repository context.
      parts: What `find_parts` returned.

    Returns:
      The paths of those names.
    """
    links = {}
    for path in parts.rocm_libraries:
        name = library_name(path.basename)
        if name in KERNEL_FILES and KERNEL_FILES[name]["tensile"]:
            links[name] = parts.rocm_folder.get_child("lib%s.so" % name)
            if not links[name].exists:
                rctx.symlink(path, links[name])
    return links.values()
