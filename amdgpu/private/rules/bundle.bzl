"""`amdgpu_bundle`."""

load("//amdgpu/private:providers.bzl", "BundleInfo")
load("//amdgpu/private:public_providers.bzl", "AmdgpuLibraryInfo")
load("//amdgpu/private/actions:bundle.bzl", "NO_BUNDLER", "write_bundle", "write_compressed_bundle")
load("//amdgpu/private/actions:run.bzl", "refuse")
load("//amdgpu/private/model:match.bzl", "bundle_conflict", "bundle_labels", "labels_for_bundler")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE", "find_toolchain")

visibility("//...")

def fail_on_bundle_conflict(target_ids):
    """Fails if two of some target IDs cannot share a bundle.

    Args:
      target_ids: Canonical target IDs.
    """
    conflict = bundle_conflict(target_ids)
    if conflict:
        fail("%s and %s are ambiguous in one bundle; select the same settings (xnack, sramecc) for both, or drop one" % tuple(conflict))

def _bundle_impl(ctx):
    toolchain, library = find_toolchain(ctx), ctx.attr.library[AmdgpuLibraryInfo]
    fail_on_bundle_conflict(library.files.keys())
    labels = bundle_labels(library.files.keys())
    entries = {label: library.files[name] for label, name in (labels_for_bundler(labels) if ctx.attr.compress else labels).items()}
    output = ctx.actions.declare_file(ctx.label.name + ".hipfb")
    if not ctx.attr.compress or not entries:
        write_bundle(ctx.actions, script = ctx.file._script, entries = entries, output = output)
    elif toolchain.bundler:
        write_compressed_bundle(ctx.actions, toolchain = toolchain, entries = entries, output = output)
    else:
        refuse(ctx.actions, [output], toolchain.problem or NO_BUNDLER)
    return [DefaultInfo(files = depset([output]), runfiles = ctx.runfiles([output])), BundleInfo(file = output, library = library)]

amdgpu_bundle = rule(
    implementation = _bundle_impl,
    doc = """Packs code objects into `<name>.hipfb`, a clang offload bundle as HIP loads it.

    ```starlark
    amdgpu_bundle(name = "blit_bundle", library = ":blit")
    ```

    HIP takes the first entry that fits, so exact processors come before generics, and more settings
    before fewer. Some HIP releases do not find the generic of some GPUs, so its bytes are also listed
    under those GPUs' own names. Code objects that are ambiguous in one bundle, such as `gfx90a` with
    `gfx90a:xnack+`, are an error.""",
    attrs = {
        "library": attr.label(mandatory = True, providers = [AmdgpuLibraryInfo], doc = "Any target that gives `AmdgpuLibraryInfo`."),
        "compress": attr.bool(default = False, doc = """Whether to compress it, with the toolchain's bundler. This writes
            format 2, which LLVM 19 also reads, and which holds up to 4 GiB."""),
        "_script": attr.label(default = "//amdgpu/private/templates:bundle.sh", allow_single_file = True),
    },
    toolchains = [TOOLCHAIN_TYPE],
)
