"""`amdgpu_bundle`."""

load("//amdgpu/private:context.bzl", "amdgpu_context")
load("//amdgpu/private:providers.bzl", "BundleInfo")
load("//amdgpu/private:public_providers.bzl", "AmdgpuLibraryInfo")
load("//amdgpu/private/actions:bundle.bzl", "COMPRESS_ATTRS", "bundle_layout", "write_bundle")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE")

visibility("//...")

def _bundle_impl(ctx):
    context, library = amdgpu_context(ctx), ctx.attr.library[AmdgpuLibraryInfo]
    output = write_bundle(context, bundle_layout(context, ctx.attr, library.files.keys()), library.files, ctx.label.name)
    return [DefaultInfo(files = depset([output]), runfiles = ctx.runfiles([output])), BundleInfo(file = output, library = library)]

_amdgpu_bundle = rule(
    implementation = _bundle_impl,
    attrs = COMPRESS_ATTRS | {
        "library": attr.label(mandatory = True, providers = [AmdgpuLibraryInfo]),
        "_flags": attr.label(default = "//amdgpu/private:flags"),
    },
    toolchains = [TOOLCHAIN_TYPE],
)

def amdgpu_bundle(*, name, library, compress = None, **kwargs):
    """Packs code objects into `<name>.hipfb`, a clang offload bundle as HIP loads it.

    ```starlark
    amdgpu_bundle(name = "blit_bundle", library = ":blit")
    ```

    HIP takes the first entry that fits, so exact processors come before generics, and more settings
    before fewer. Some HIP releases do not find the generic of some GPUs, so its bytes are also listed
    under those GPUs' own names. Code objects that are ambiguous in one bundle, such as `gfx90a` with
    `gfx90a:xnack+`, are an error.

    Args:
      name: The target's name.
      library: (label) Any target that gives `AmdgpuLibraryInfo`.
      compress: (boolean) Whether to compress it, in place of `--@amdgpu_targets//:compress`. This writes
        format 2, which LLVM 19 also reads, and which holds up to 4 GiB.
      **kwargs: Common attributes, such as `visibility`.
    """
    _amdgpu_bundle(name = name, library = library, compress = compress, may_compress = compress, **kwargs)
