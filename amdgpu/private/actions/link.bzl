"""Links bitcode and object files into one code object."""

load(":device_libs.bzl", "PRECISE_MATH", "device_libraries")
load(":options.bzl", "fatal_warnings")
load(":run.bzl", "run_llvm")

visibility("//...")

LINK_OPTIONS = ["-flavor", "gnu", "-m", "elf64_amdgpu", "-shared", "--no-undefined", "--gc-sections", "--threads=1"]

# Debug builds still run LTO, which leaves their optnone functions alone. Below level 2 it keeps the
# device libraries' branches for other GPUs, which cannot be compiled.
_LEVELS = {
    "-O0": ["--lto-O2", "--lto-CGO0"],
    "-O1": ["--lto-O2", "--lto-CGO1"],
    "-O2": ["--lto-O2", "--lto-CGO2"],
    "-O3": ["--lto-O3", "--lto-CGO3"],
    "-Os": ["--lto-O2", "--lto-CGO2"],
    "-Oz": ["--lto-O2", "--lto-CGO2"],
}

# The runtime reads the symbol table, so --strip-all would lose every kernel.
_STRIP = ["--strip-debug", "--discard-all"]

def split_version_scripts(options):
    """Sorts linker options.

    Args:
      options: For ld.lld.

    Returns:
      Those that give a version script, and the others.
    """
    scripts, others = [], []
    for index, option in enumerate(options):
        is_value = index > 0 and options[index - 1].lstrip("-") == "version-script"
        (scripts if is_value or option.lstrip("-").startswith("version-script") else others).append(option)
    return scripts, others

def _machine_code(file):
    return file.path if file.extension == "o" else None

def _bitcode(file):
    return None if file.extension == "o" else file.path

def code_generation(actions, *, toolchain, build, objects, copts):
    """Describes the part of a link that turns bitcode into machine code.

    Args:
      actions: `ctx.actions`.
      toolchain: `AmdgpuToolchainInfo`.
      build: `DeviceBuildInfo`.
      objects: A depset of bitcode and object files.
      copts: Compiler options, of which the last `-O` counts.

    Returns:
      `Args`, and a depset of the files that they name.
    """
    target = build.target
    levels = ["-O0" if build.mode == "dbg" else "-O3"] + [option for option in copts if option in _LEVELS]
    libraries = device_libraries(toolchain, target, build.isa_library, PRECISE_MATH)
    args = actions.args().add_all(_LEVELS[levels[-1]])

    # IR that was written by hand has no attributes, so the link repeats all of the target.
    features = [sign + name for name, sign in target.settings.items()] + ["+wavefrontsize%d" % target.wave]
    args.add(target.processor.name, format = "--plugin-opt=mcpu=%s")
    args.add_joined(features, join_with = ",", format_joined = "--plugin-opt=-mattr=%s")
    args.add(target.version, format = "--plugin-opt=--amdhsa-code-object-version=%s")

    # Machine code goes first, as in release 0.1.0, so that the same sources keep their bytes.
    args.add_all(objects, map_each = _machine_code).add_all(objects, map_each = _bitcode)
    args.add_all("--start-lib", libraries, terminate_with = "--end-lib")
    args.add(build.support["internal.map"], format = "--version-script=%s")
    return args, depset(libraries + [build.support["internal.map"]], transitive = [objects])

def link_code_object(actions, *, toolchain, build, name, objects, copts, linkopts, inputs, strip, hints, compiles = None):
    """Declares the link.

    Args:
      actions: `ctx.actions`.
      toolchain: `AmdgpuToolchainInfo`.
      build: `DeviceBuildInfo`.
      name: Starts the names of the outputs.
      objects: A depset of bitcode and object files. The first weak definition wins.
      copts: Compiler options, of which the last `-O` counts.
      linkopts: Options for ld.lld.
      inputs: A depset of the files that `linkopts` name.
      strip: Whether to remove all that no runtime reads.
      hints: As `run_llvm` takes them.
      compiles: The options of each source whose `-Werror` counts, if they are not all `copts`.

    Returns:
      The code object, the folder of the object files that LTO wrote, and what `listings` needs to repeat the LTO.
    """
    output, generated = actions.declare_file(name + ".hsaco"), actions.declare_directory(name + ".lto")
    scripts, options = split_version_scripts(linkopts)
    lto, lto_inputs = code_generation(actions, toolchain = toolchain, build = build, objects = objects, copts = copts)
    first = LINK_OPTIONS + [lto] + options + ["--lto-obj-path=%s/lto.o" % generated.path]
    last = (_STRIP + ["--script=" + build.support["strip.ld"].path] if strip else []) + ["-o", output.path]
    executable, arguments = toolchain.lld, first + last
    if scripts:
        # No code is generated in the second link.
        again = [option for option in options if not option.startswith("--mllvm=")]
        second = LINK_OPTIONS + [actions.args().add_all(objects, map_each = _machine_code)] + again + scripts
        arguments = first + ["--then"] + second + last
    fatal = fatal_warnings([copts] if compiles == None else compiles)
    if scripts or fatal or [option for option in options if option.startswith("--mllvm=")]:
        executable = build.support["link.sh"]
        arguments = [toolchain.lld.executable.path, generated.path, fatal] + arguments
    run_llvm(
        actions,
        toolchain,
        executable,
        arguments = arguments,
        inputs = depset([build.support["strip.ld"]] if strip else [], transitive = [lto_inputs, inputs]),
        outputs = [output, generated],
        tools = [toolchain.lld, toolchain.files],
        explain = build.support["explain.sh"],
        hints = hints,
        mnemonic = "AmdgpuLink",
        progress_message = "Linking %{output}",
    )
    again = struct(arguments = LINK_OPTIONS + [lto] + options, inputs = [lto_inputs, inputs], script = build.support["listing.sh"])
    return output, generated, again
