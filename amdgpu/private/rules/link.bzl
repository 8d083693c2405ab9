"""Compiles and links one code object, in its device configuration."""

load("//amdgpu/private:providers.bzl", "CodeObjectInfo", "DeviceTargetInfo", "TOOLCHAIN_TYPE")
load(":library.bzl", "LIBRARY_ATTRS", "compile_library")

visibility("//...")

_LINK = ["-flavor", "gnu", "-m", "elf64_amdgpu", "-shared", "--no-undefined", "--gc-sections", "--threads=1"]

# Debug builds still run LTO, which leaves their optnone functions alone. Below level 2 it keeps the
# device libraries' branches for other GPUs, which cannot be compiled.
_DEBUG = ["--lto-O2", "--lto-CGO0"]
_OPTIMIZED = ["--lto-O3", "--lto-CGO3"]

# The runtime reads the symbol table, so --strip-all would lose every kernel.
_STRIP = ["--strip-debug", "--discard-all"]

def _run_lld(ctx, toolchain, args, inputs, outputs):
    ctx.actions.run(
        executable = toolchain.lld,
        arguments = _LINK + args + ["-o", outputs[0].path],
        inputs = inputs,
        tools = toolchain.files,
        outputs = outputs,
        mnemonic = "AmdgpuLink",
        progress_message = "Linking %{output}",
        execution_requirements = toolchain.execution_requirements,
        toolchain = TOOLCHAIN_TYPE,
    )

def _split_version_scripts(options):
    scripts, others = [], []
    for index, option in enumerate(options):
        is_value = index > 0 and options[index - 1].lstrip("-") == "version-script"
        (scripts if is_value or option.lstrip("-").startswith("version-script") else others).append(option)
    return scripts, others

def _code_generation(ctx, target, objects):
    """The arguments that turn bitcode into machine code."""
    args = ctx.actions.args()
    args.add_all(_DEBUG if ctx.var["COMPILATION_MODE"] == "dbg" else _OPTIMIZED)

    # IR that was written by hand has no attributes, so the link repeats all of the target.
    features = [sign + name for name, sign in target.settings.items()] + ["+wavefrontsize%d" % target.wave]
    args.add(target.processor.name, format = "--plugin-opt=mcpu=%s")
    args.add_joined(features, join_with = ",", format_joined = "--plugin-opt=-mattr=%s")
    args.add("--plugin-opt=--amdhsa-code-object-version=6")
    args.add_all(objects)
    args.add_all("--start-lib", ctx.files._device_libs, terminate_with = "--end-lib")
    args.add(ctx.file._internal_map, format = "--version-script=%s")
    return args

def _link(ctx, toolchain, target, code, output):
    scripts, options = _split_version_scripts([option for group in code.linkopts.to_list() for option in group])
    strip = _STRIP + ["--script=" + ctx.file._strip_script.path] if ctx.attr.strip else []
    own_inputs = [ctx.file._internal_map, ctx.file._kernels_map, ctx.file._strip_script]
    inputs = depset(own_inputs + ctx.files._device_libs, transitive = [code.objects, code.link_inputs])
    lto = [_code_generation(ctx, target, code.objects)] + options
    if not scripts:
        _run_lld(ctx, toolchain, lto + strip, inputs, [output])
        return

    # LTO deletes the kernels that a version script hides, before their .kd symbols exist. So the
    # script is applied to the machine code, in a second link.
    objects = [file for file in code.objects.to_list() if file.extension == "o"]
    if objects != code.objects.to_list():
        compiled, unversioned = [ctx.actions.declare_file(ctx.label.name + end) for end in [".lto.o", ".unversioned"]]
        _run_lld(ctx, toolchain, lto + ["--lto-obj-path=" + compiled.path], inputs, [unversioned, compiled])
        objects.append(compiled)
    args = [file.path for file in objects] + options + scripts + ["--version-script=" + ctx.file._kernels_map.path]
    _run_lld(ctx, toolchain, args + strip, depset(own_inputs + objects, transitive = [code.link_inputs]), [output])

def _code_object_impl(ctx):
    toolchain, target = ctx.toolchains[TOOLCHAIN_TYPE], ctx.attr._target[DeviceTargetInfo]
    if toolchain.problem:
        return [CodeObjectInfo(file = None, problem = toolchain.problem)]
    code = compile_library(ctx, toolchain, target)
    problems = code.problems.to_list()
    if not code.objects and not problems:
        problems = ["there is no source for %s; give it one, or leave that GPU out with `requires` or `families`" % target.id]
    if problems:
        return [CodeObjectInfo(file = None, problem = problems[0])]

    output = ctx.actions.declare_file(ctx.label.name + ".hsaco")
    _link(ctx, toolchain, target, code, output)
    return [CodeObjectInfo(file = output, problem = None)]

code_object = rule(
    implementation = _code_object_impl,
    attrs = LIBRARY_ATTRS | {
        "strip": attr.bool(),
        "_internal_map": attr.label(default = "//amdgpu/private/templates:internal.map", allow_single_file = True),
        "_kernels_map": attr.label(default = "//amdgpu/private/templates:kernels.map", allow_single_file = True),
        "_strip_script": attr.label(default = "//amdgpu/private/templates:strip.ld", allow_single_file = True),
    },
    toolchains = [TOOLCHAIN_TYPE],
)
