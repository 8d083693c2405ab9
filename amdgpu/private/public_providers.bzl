"""The providers that users' rules may give and take."""

load("//amdgpu/private/model:selection.bzl", "parse_code_object")
load("//amdgpu/private/model:table.bzl", "TABLE")

visibility("//...")

def _library_info(*, files, skipped = {}):
    canonical = {}
    for text, file in files.items():
        name, error = parse_code_object(text)
        if error or type(file) != "File" or name in canonical:
            fail("AmdgpuLibraryInfo: files[%r]: %s" % (text, error or "give each target ID one File"))
        canonical[name] = file
    return {"files": {name: canonical[name] for name in sorted(canonical, key = TABLE.code_objects.get)}, "skipped": skipped}

AmdgpuLibraryInfo, _ = provider(
    doc = """Loadable code objects, one for each target ID.

    Device libraries, their per-code-object targets and imports give it. Embeds, bundles and the tests
    take it from any rule:

    ```starlark
    files = ctx.attr.library[AmdgpuLibraryInfo].files
    return [AmdgpuLibraryInfo(files = {id: sign(ctx, file) for id, file in files.items()})]
    ```""",
    fields = {
        "files": """A dict from target ID, such as `gfx90a:xnack+`, to its code object. The provider makes
            the IDs canonical, and puts them in table order.""",
        "skipped": "A dict from each selected GPU that has no code object to the reason. Optional.",
    },
    init = _library_info,
)

AmdgpuSelectionInfo = provider(
    doc = "The plan of `--@amdgpu_targets//:families`, provided by that target for custom rules.",
    fields = {
        "selectors": "The canonical selectors, in the order given.",
        "gpus": "The selected GPUs that a code object serves, in table order.",
        "code_objects": "Target IDs, in table order.",
        "skipped": "A dict from each other selected GPU to the reason.",
        "code_object_version": "The number for `-mcode-object-version`, which follows `--@amdgpu_targets//:rocm`.",
        "families": "A dict from the name of every family to its GPUs.",
    },
)

AmdgpuToolchainInfo = provider(
    doc = """The tools and libraries of a toolchain, for rules that run clang themselves.

    ```starlark
    toolchain = ctx.toolchains["@amdgpu_targets//amdgpu:toolchain_type"].amdgpu
    ```""",
    fields = {
        "problem": """None, or why it cannot build, such as that there is no compiler. A toolchain always
            resolves, so look at this first.""",
        "clang": "`FilesToRunProvider`.",
        "lld": "`FilesToRunProvider`. Its first arguments must be `-flavor gnu`.",
        "bundler": "The `FilesToRunProvider` of clang-offload-bundler, or None.",
        "llvm_version": "Clang's major version.",
        "processors": "The names of the processors that clang takes.",
        "files": "depset of what the tools need to run, for an action's `tools`.",
        "compiler_files": "depset of `files`, clang's own headers and the sanitizers' ignore lists.",
        "execution_requirements": "For each action that runs the tools.",
        "copts": "Options for every compile.",
        "device_libs": "A dict from file name to each of ROCm's device libraries. It may be empty.",
        "hip_headers": "depset of the headers that a HIP compile needs.",
        "hip_include": "The folder that holds `hip/hip_runtime.h`, or None.",
        "hip_version": "The version of those headers, such as `7.2.26015`, for `--hip-version`. If it is not known, `6.4.0`.",
        "hip_copts": "More options for HIP sources of a device library.",
        "host_runtimes": """Clang's libraries for x86-64 host code. `builtins` and `profile` are each a static library or
            None, and `openmp` is a list that holds libomp under its soname, or is empty.""",
        "hipify": "The `hipify-perl` script, or None.",
        "rocm_headers": "depset of the headers of ROCm's libraries, under `hip_include`.",
        "rocm_kernels": """A dict from a library, as `-l` spells it, to the files that it reads as it runs. `served` lists the
            processors that it has kernels for. `files` maps each processor, and `""` for all, to its files by their paths.""",
        "rocm_libraries": "A dict from file name to each of ROCm's shared libraries for the host.",
        "rocm_library_path": "Their absolute folder if they are installed on this machine, else None.",
        "rocm_needs": "A dict from the name of each of those files to the names of the others that it loads, where that is known.",
    },
)
