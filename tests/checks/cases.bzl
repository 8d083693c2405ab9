"""Libraries with faults, for findings_test.py."""

load("@bazel_skylib//rules:write_file.bzl", "write_file")
load("//amdgpu:defs.bzl", "amdgpu_device_library")

visibility("private")

def case(name, files = {}, srcs = [], **kwargs):
    """Declares a device library.

    Args:
      name: Its name.
      files: A dict from the name of each source to write to its lines.
      srcs: More sources.
      **kwargs: For `amdgpu_device_library`.
    """
    for file, lines in files.items():
        write_file(name = "write_%s_%s" % (name, file), out = "%s_files/%s" % (name, file), content = lines + [""])
    amdgpu_device_library(name = name, srcs = srcs + ["%s_files/%s" % (name, file) for file in files], tags = ["manual"], visibility = ["//tests:__subpackages__"], **kwargs)

def by_name(own, other):
    """Returns lines that give gfx1101 its own text."""
    return ["#ifdef __gfx1101__", own, "#else", other, "#endif"]

def libraries_above():
    """Returns the names of all libraries that are declared before the call."""
    return [name.removesuffix(".manifest") for name in native.existing_rules() if name.endswith(".manifest")]

def _object_file_impl(ctx):
    toolchain = ctx.toolchains["//amdgpu:toolchain_type"].amdgpu
    source, output = [ctx.actions.declare_file(ctx.label.name + end) for end in [".c", ".o"]]
    ctx.actions.write(source, ctx.attr.text)
    ctx.actions.run(
        executable = toolchain.clang,
        arguments = ["--target=amdgcn-amd-amdhsa", "-mcpu=" + ctx.attr.gpu, "-nogpulib", "-c", source.path, "-o", output.path],
        inputs = [source],
        outputs = [output],
        tools = toolchain.compiler_files,
        execution_requirements = toolchain.execution_requirements,
        toolchain = "//amdgpu:toolchain_type",
    )
    return [DefaultInfo(files = depset([output]))]

object_file = rule(
    implementation = _object_file_impl,
    doc = "Compiles C to machine code, as a build outside these rules would.",
    attrs = {"gpu": attr.string(), "text": attr.string()},
    toolchains = ["//amdgpu:toolchain_type"],
)
