"""Lets a pinned rocBLAS or hipBLASLt find its kernel files when a program runs from bazel-bin.

Each looks beside the path by which it was loaded. That is Bazel's folder of shared libraries, where a rule can put
other files only in the runfiles. So the file there is an empty library with the same soname, which loads the real one
by its name without a number: from ROCm's own folder if that can be reached, and else from the runfiles.
"""

load("//amdgpu/private/actions:run.bzl", "run")
load("//amdgpu/private/model:rocm_releases.bzl", "KERNEL_FILES")
load(":rocm_runtime.bzl", "by_soname")
load(":type.bzl", "TOOLCHAIN_TYPE", "find_toolchain")

visibility("//...")

# In Bazel's folder of shared libraries. ROCm's share/ and .kpack/ go beside it.
LIBRARY_FOLDER = "_rocm/lib/"

ForwardersInfo = provider(
    doc = "What stands in for some of the toolchain's libraries.",
    fields = {"by_file": "A dict from a library to a struct of its `forwarder`, and the `real` file that this loads."},
)

def _way_to(ctx, file):
    """Returns the run path from `LIBRARY_FOLDER` to a file's folder. Only the output base always has each repository."""
    depth = len(("%s/_solib/%s" % (ctx.bin_dir.path, LIBRARY_FOLDER)).split("/")) - 1
    return "$ORIGIN/" + "../" * (depth + (2 if file.path.startswith("external/") else 0)) + file.dirname

def _link(ctx, toolchain, soname, source, options = []):
    output = ctx.actions.declare_file("_%s/%s" % (ctx.label.name, soname))
    run(
        struct(actions = ctx.actions, toolchain = toolchain),
        toolchain.lld,
        ["-flavor", "gnu", "-m", "elf_x86_64", "-shared", "-soname", soname, source.path, "-o", output.path] + options,
        inputs = [source],
        outputs = [output],
        tools = [toolchain.files],
        mnemonic = "RocmForwarder",
    )
    return output

def _forwarders_impl(ctx):
    toolchain, found = find_toolchain(ctx), {}
    for name, file in by_soname(toolchain).items():
        real = toolchain.rocm_libraries.get("lib%s.so" % name, file)
        if name in toolchain.rocm_kernels and KERNEL_FILES.get(name, {}).get("tensile") and real != file:
            only_its_name = _link(ctx, toolchain, real.basename, ctx.file._nothing)

            # An RPATH comes before LD_LIBRARY_PATH, where that name may be another release's.
            options = ["--disable-new-dtags", "-rpath", _way_to(ctx, real) + ":$ORIGIN"]
            found[file] = struct(forwarder = _link(ctx, toolchain, file.basename, only_its_name, options), real = real)
    return [ForwardersInfo(by_file = found)]

forwarders = rule(
    implementation = _forwarders_impl,
    attrs = {"_nothing": attr.label(default = ":nothing.ifso", allow_single_file = True)},
    toolchains = [TOOLCHAIN_TYPE],
)
