"""The device code that a target ships, in one form for the tests, whichever rule made it."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//amdgpu/private:providers.bzl", "BundleInfo", "HipGraphInfo")
load("//amdgpu/private:public_providers.bzl", "AmdgpuLibraryInfo")
load("//amdgpu/private/model:match.bzl", "why_uncovered")
load("//amdgpu/private/rules/hip:graph.bzl", "hip_graph", "linked_modules")

visibility("//...")

SHIPPED_ASPECTS = [hip_graph]

# The attributes that `shipped_code` reads, and one by which a test is skipped while AMDGPU is off.
SHIPPED_ATTRS = {
    "library": attr.label(
        mandatory = True,
        aspects = SHIPPED_ASPECTS,
        doc = """Any target that gives `AmdgpuLibraryInfo`; a bundle; or a HIP target, or a `cc` target that depends on
            some, which stands for all of the HIP code that it links.""",
    ),
    "_unless_off": attr.label(default = "//amdgpu/private:unless_off"),
}

def _hip_libraries(target):
    return target[HipGraphInfo].libraries.to_list() if HipGraphInfo in target else []

def host_halves(target):
    """Returns the files that say what each host half of a `library` needs of a GPU's code."""
    return [unit.names for library in _hip_libraries(target) for unit in library.host_units]

def linked_file(target):
    """Returns the file of a program or a shared library, or None for any other `library`."""
    files = [] if CcInfo in target else target[DefaultInfo].files.to_list()
    file = target[DefaultInfo].files_to_run.executable or (files[0] if len(files) == 1 else None)
    return None if AmdgpuLibraryInfo in target or BundleInfo in target else file

def shipped_code(target, may_be_empty = False):
    """Lists what a runtime would load. Each item has to serve a GPU for the target to run on it.

    Args:
      target: The `library` of a rule with `SHIPPED_ATTRS`.
      may_be_empty: Whether it is no error that these rules built none of its device code.

    Returns:
      Structs of `label`, `files` and `skipped` as in `AmdgpuLibraryInfo`, and `bundle`, which holds those
      files, or is None if they are shipped loose.
    """
    if AmdgpuLibraryInfo in target or BundleInfo in target:
        bundle = target[BundleInfo] if BundleInfo in target else None
        library = bundle.library if bundle else target[AmdgpuLibraryInfo]
        return [struct(label = target.label, files = library.files, skipped = library.skipped, bundle = bundle and bundle.file)]
    modules = linked_modules(_hip_libraries(target))
    if not modules and not may_be_empty:
        fail("library: %s has no device code; name a device library, an import, a bundle or a HIP target" % target.label)
    return modules

def why_not_served(label, libraries, gpu_id):
    """Checks a GPU in every mode that its ID leaves open.

    Args:
      label: The target that was asked about.
      libraries: What `shipped_code` returned for it.
      gpu_id: The target ID of a GPU.

    Returns:
      The cause and the fix, or None if every one of `libraries` has a code object for it.
    """
    gpu = gpu_id.partition(":")[0]
    for library in libraries:
        cause = why_uncovered(gpu_id, library.files.keys())
        if cause:
            fix = "The plan left it out: it " + library.skipped[gpu] if gpu in library.skipped else "Add %s to the selection" % gpu_id
            return "%s%s. %s." % ("" if library.label == label else "in %s, " % library.label, cause, fix)
    return None
