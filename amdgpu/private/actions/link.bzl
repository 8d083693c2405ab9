"""Links bitcode and object files into one code object."""

load(":options.bzl", "fatal_warnings")
load(":run.bzl", "run_llvm")

visibility("//...")

_LINK_OPTIONS = ["-flavor", "gnu", "-m", "elf64_amdgpu", "-shared", "--no-undefined", "--gc-sections", "--threads=1"]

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

_LtoInfo = provider(doc = "See `code_generation`.", fields = ["build", "inputs", "level", "objects", "options"])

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

def _machine_code(objects):
    return [file.path for file in objects.to_list() if file.extension == "o"]

def code_generation(*, build, objects, copts, options, inputs = depset()):
    """Describes the part of a link that turns bitcode into machine code.

    It is kept as a value, because a listing runs it again.

    Args:
      build: `DeviceBuildInfo`.
      objects: A depset of bitcode and object files.
      copts: Compiler options, of which the last `-O` counts.
      options: More options for ld.lld.
      inputs: A depset of the files that `options` name.

    Returns:
      A value for `code_generation_arguments`, whose `inputs` are all that it reads.
    """
    levels = ["-O0" if build.mode == "dbg" else "-O3"] + [option for option in copts if option in _LEVELS]
    inputs = depset(transitive = [objects, inputs, build.link_inputs])
    return _LtoInfo(build = build, objects = objects, level = levels[-1], options = tuple(options), inputs = inputs)

def _lto_options(lto):
    build, target = lto.build, lto.build.target

    # IR that was written by hand has no attributes, so the link repeats all of the target.
    features = [sign + name for name, sign in target.settings.items()] + ["+wavefrontsize%d" % target.wave]
    words = _LINK_OPTIONS + _LEVELS[lto.level] + [
        "--plugin-opt=mcpu=" + target.processor.name,
        "--plugin-opt=-mattr=" + ",".join(features),
        "--plugin-opt=--amdhsa-code-object-version=%d" % target.version,
    ]

    # Machine code goes first, as in release 0.1.0, so that the same sources keep their bytes.
    words += _machine_code(lto.objects) + [file.path for file in lto.objects.to_list() if file.extension != "o"]
    if build.link_libraries:
        words += ["--start-lib"] + [file.path for file in build.link_libraries] + ["--end-lib"]
    return words + ["--version-script=" + build.support["internal.map"].path] + list(lto.options)

def code_generation_arguments(args, lto, generated = None):
    """Adds the options of ld.lld for what `code_generation` returned.

    Args:
      args: `Args`.
      lto: That value.
      generated: A folder in which to keep the object files that LTO writes, or None.

    Returns:
      `args`.
    """
    args.add_all([lto], map_each = _lto_options)
    return args.add_all([generated], format_each = "--lto-obj-path=%s/lto.o", expand_directories = False) if generated else args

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
      The code object, the folder of the object files that LTO wrote, and its `code_generation`.
    """
    output, generated = actions.declare_file(name + ".hsaco"), actions.declare_directory(name + ".lto")
    scripts, options = split_version_scripts(linkopts)
    lto = code_generation(build = build, objects = objects, copts = copts, options = options, inputs = inputs)
    args = code_generation_arguments(actions.args(), lto, generated)
    if scripts:
        # No code is generated in the second link.
        args.add_all("--then", _LINK_OPTIONS).add_all([objects], map_each = _machine_code)
        args.add_all([option for option in options if not option.startswith("--mllvm=")] + scripts)
    if strip:
        args.add_all(_STRIP).add(build.support["strip.ld"], format = "--script=%s")
    executable, arguments = toolchain.lld, [args.add("-o", output)]
    fatal = fatal_warnings([copts] if compiles == None else compiles)
    if scripts or fatal or [option for option in options if option.startswith("--mllvm=")]:
        executable = build.support["link.sh"]
        arguments = [toolchain.lld.executable.path, generated.path, fatal] + arguments
    run_llvm(
        actions,
        toolchain,
        executable,
        arguments = arguments,
        inputs = depset([build.support["strip.ld"]] if strip else [], transitive = [lto.inputs]),
        outputs = [output, generated],
        tools = [toolchain.lld, toolchain.files],
        explain = build.support["explain.sh"],
        hints = hints,
        mnemonic = "AmdgpuLink",
        progress_message = "Linking %{output}",
    )
    return output, generated, lto
