"""Compiles one source for one code object: to bitcode, or for assembly to an object file."""

load(":command.bzl", "define_options", "folder_options", "library_options", "target_option")
load(":hints.bzl", "compile_hints")
load(":run.bzl", "run_llvm")

visibility("//...")

_CompileInfo = provider(doc = "See `compile_source`.", fields = ["depfile", "is_local", "output", "unit"])

def user_arguments(actions, context, copts):
    """Builds the arguments for what the user chose.

    Args:
      actions: `ctx.actions`.
      context: The headers, defines and include folders.
      copts: The user's options.

    Returns:
      A list of `Args`.
    """

    # Only folders go to a file when there are too many: clang reads a backslash there as an escape.
    folders = actions.args().add_all([context], map_each = folder_options).use_param_file("@%s")
    return [folders, actions.args().add_all([context], map_each = define_options).add_all(copts)]

def _own_options(pair):
    unit, target = pair
    return list(unit.toolchain_options) + [target_option(unit) + target.id] + library_options(unit.libraries)

def unit_arguments(actions, unit, target):
    """Returns the `Args` of a unit's command, up to what it is to write."""
    own = actions.args().add_all([(unit, target)], map_each = _own_options)
    return [own] + user_arguments(actions, unit.context, unit.copts)

def depfile_options(depfile):
    """Returns the options that list every file read. The driver ignores `-MD` for HIP's device half."""
    return [word for option in ["-dependency-file", depfile.path, "-MT", "output", "-sys-header-deps"] for word in ["-Xclang", option]]

def _file_options(files):
    language, source, output, depfile = files
    return (depfile_options(depfile) if depfile else []) + ["-x", language, "-c", source.path, "-o", output.path]

def file_arguments(args, language, source, output, depfile):
    """Ends a compile's `Args` with what it reads and writes, and returns them. `depfile` may be None."""
    return args.add_all([(language, source, output, depfile)], map_each = _file_options)

def unit_inputs(unit):
    """Returns a depset of what a unit's command reads."""
    return depset((unit.source,) + unit.libraries, transitive = [unit.context.headers, unit.inputs])

def _retargeted(actions, toolchain, target, source, stem):
    """Moves IR from the target's generic to the target, and to the planned code object version.

    LLVM would keep both as they are. The checks refuse IR for any other target.
    """
    text, retargeted = [actions.declare_file(stem + end) for end in [".text.ll", ".retargeted.ll"]]
    run_llvm(
        actions,
        toolchain,
        toolchain.clang,
        arguments = ["-cc1", "-triple", "amdgcn-amd-amdhsa", "-emit-llvm", "-disable-llvm-passes", "-w", "-x", "ir", source.path, "-o", text.path],
        inputs = [source],
        outputs = [text],
        tools = [toolchain.files],
        mnemonic = "AmdgpuReadIr",
        progress_message = "Reading %{input}",
    )

    # Versions 5 and 6 pass a kernel the same hidden arguments.
    flag, cpu = '!"amdhsa_code_object_version", i32 %d00}', '"target-cpu"="%s"'
    substitutions = {flag % version: flag % target.version for version in [5, 6]}
    if target.processor.generic:
        substitutions[cpu % target.processor.generic] = cpu % target.processor.name
    actions.expand_template(template = text, output = retargeted, substitutions = substitutions)
    return retargeted

def compile_source(actions, *, toolchain, build, unit, stem, is_local = False):
    """Declares the action for one source.

    Args:
      actions: `ctx.actions`.
      toolchain: `AmdgpuToolchainInfo`.
      build: `DeviceBuildInfo`.
      unit: What `compile_unit` returned.
      stem: The output's name, without extension.
      is_local: Whether it reads headers of this machine.

    Returns:
      Its `unit`, `output`, `is_local` and `depfile`, which is None if the language has no headers.
    """
    is_assembly = unit.language.startswith("assembler")
    output = actions.declare_file(stem + (".o" if is_assembly else ".bc"))
    depfile = None if unit.language in ["assembler", "ir"] else actions.declare_file(stem + ".d")
    source = _retargeted(actions, toolchain, build.target, unit.source, stem) if unit.language == "ir" else unit.source

    arguments = unit_arguments(actions, unit, build.target)
    file_arguments(arguments[-1].add_all([] if is_assembly else ["-emit-llvm"]), unit.language, source, output, depfile)
    run_llvm(
        actions,
        toolchain,
        toolchain.clang,
        arguments = arguments,
        inputs = unit_inputs(unit) if source == unit.source else depset([source], transitive = [unit_inputs(unit)]),
        outputs = [output, depfile] if depfile else [output],
        tools = [toolchain.compiler_files],
        explain = build.support["explain.sh"],
        hints = compile_hints(build.target, unit.language),
        is_local = is_local,
        mnemonic = "AmdgpuCompile",
        progress_message = "Compiling %{output}",
    )
    return _CompileInfo(unit = unit, output = output, depfile = depfile, is_local = is_local)
