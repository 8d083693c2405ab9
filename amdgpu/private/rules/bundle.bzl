"""`amdgpu_bundle`."""

load("//amdgpu/private:providers.bzl", "DeviceLibraryInfo", "TOOLCHAIN_TYPE")
load("//amdgpu/private/model:match.bzl", "best_first", "bundle_conflict")

visibility("//...")

# Clang puts an empty host entry first in every bundle, and readers skip it.
_HOST = "host-x86_64-unknown-linux-gnu-"

def _bundle_impl(ctx):
    toolchain, files = ctx.toolchains[TOOLCHAIN_TYPE], ctx.attr.library[DeviceLibraryInfo].files
    conflict = bundle_conflict(files.keys())
    if conflict:
        fail("%s and %s are ambiguous in one bundle; select the same settings (xnack, sramecc) for both, or drop one" % tuple(conflict))
    if not toolchain.bundler:
        fail("amdgpu_bundle needs clang-offload-bundler; install it beside the compiler (clang-tools on Debian and conda-forge)")

    host = ctx.actions.declare_file(ctx.label.name + ".host")
    output = ctx.actions.declare_file(ctx.label.name + ".hipfb")
    ctx.actions.write(host, "")

    # The bundler refuses to start without an llvm-objcopy, though it runs none for this kind of bundle.
    unused_objcopy = ctx.actions.declare_file(ctx.label.name + ".path/llvm-objcopy")
    ctx.actions.write(unused_objcopy, "", is_executable = True)
    names = best_first(files)
    inputs = [host] + [files[name] for name in names]
    args = ctx.actions.args()
    args.add_all(["--type=o", "--bundle-align=4096"] + (["--compress"] if ctx.attr.compress else []))
    args.add_joined([_HOST] + ["hipv4-amdgcn-amd-amdhsa--" + name for name in names], join_with = ",", format_joined = "--targets=%s")
    args.add_all(inputs, format_each = "--input=%s")
    args.add(output, format = "--output=%s")
    ctx.actions.run(
        executable = toolchain.bundler,
        arguments = [args],
        inputs = inputs + [unused_objcopy],
        tools = toolchain.files,
        outputs = [output],
        env = {"COMPRESSED_BUNDLE_FORMAT_VERSION": "2", "PATH": unused_objcopy.dirname},
        mnemonic = "AmdgpuBundle",
        progress_message = "Bundling %{output}",
        execution_requirements = toolchain.execution_requirements,
        toolchain = TOOLCHAIN_TYPE,
    )
    return [DefaultInfo(files = depset([output]), runfiles = ctx.runfiles([output]))]

amdgpu_bundle = rule(
    implementation = _bundle_impl,
    doc = """Packs a device library into `<name>.hipfb`, a clang offload bundle as HIP loads it.

    HIP takes the first entry that fits, so exact processors come before generics, and more settings
    before fewer. Code objects that are ambiguous in one bundle, such as `gfx90a` with
    `gfx90a:xnack+`, are an error.""",
    attrs = {
        "library": attr.label(mandatory = True, providers = [DeviceLibraryInfo], doc = "An `amdgpu_device_library`."),
        "compress": attr.bool(default = False, doc = """Whether to compress it. This writes format 2, which LLVM 19
            also reads, and which holds up to 4 GiB."""),
    },
    toolchains = [TOOLCHAIN_TYPE],
)
