"""Compiles one source in one action. stages.bzl does the same for HIP in two."""

load("//amdgpu/private:providers.bzl", "UnitInfo")
load(":command.bzl", "environment_of", "inputs_of", "only_lists_names", "whole_command")
load(":hints.bzl", "compile_hints")
load(":languages.bzl", "wave_size_macros")
load(":run.bzl", "path_of", "run", "run_build_tool")

visibility("//...")

# For each kind of command, the output's extension and the action's mnemonic.
_KINDS = {"hip": ("hsaco", "HipCompile"), "library": ("bc", "AmdgpuCompile"), "rdc": ("bc", "HipCompile")}

def object_stem(name, source):
    """Returns where a target's outputs for one source go, without an extension."""
    return "_objs/%s/%s" % (name, source.short_path.replace("../", "_external/", 1))

def _for_cc1(options):
    return [word for option in options for word in ["-Xclang", option]]

def _depfile_options(unit):
    # The driver ignores -MD for HIP's device half.
    return _for_cc1(["-dependency-file", unit.depfile.path, "-MT", "output", "-sys-header-deps"]) if unit.depfile else []

def _command_line(unit):
    action = (["-emit-llvm"] if unit.output.extension == "bc" else []) + ["-c", "-o", unit.output.path]
    return whole_command(unit.command, unit.source, _depfile_options(unit) + action)

def _arguments(unit):
    return _command_line(unit)[1:]

def _relocatable_request(request):
    label, unit = request
    return json.encode({"command": _command_line(unit), "label": label, "log": unit.log.path, "output": unit.output.path})

def _coverage_options(unit):
    # `bazel coverage` moves counts that are under this folder, which is the same in every sandbox.
    counts = "/proc/self/cwd/%s.gcda" % unit.output.path.removesuffix(".o")

    # gcov_notes.py reads GCC 11's format, and clang 19 would write GCC 4's.
    return ["-ftest-coverage"] + _for_cc1(["-coverage-version=B11*", "-coverage-notes-file=" + unit.notes.path, "-coverage-data-file=" + counts])

def _host_half_request(request):
    label, unit, has_gcc_mangling, lld, hip_include, wave, other_wave = request
    return json.encode({
        "command": whole_command(unit.command, unit.source, []),
        "depfile": unit.depfile.path,
        "has_gcc_mangling": has_gcc_mangling,
        "hip_folder": hip_include + "/hip/",
        "label": label,
        "listing": _depfile_options(unit) + (_coverage_options(unit) if unit.notes else []),
        "lld": path_of(lld),
        "log": unit.log.path,
        "names": unit.names.path,
        "other_wave": wave_size_macros(other_wave) if other_wave else [],
        "output": unit.output.path,
        "source": unit.source.path,
        "wave": wave,
    })

def _for_any_compile(context, command, source, tools):
    """Returns arguments for `run`."""
    return environment_of(command) | {
        "hints": compile_hints(command),
        "inputs": depset([source], transitive = inputs_of(command)),
        "is_local": command.is_local,
        "progress_message": "Compiling %{output}",
        "tools": [context.toolchain.clang, context.toolchain.compiler_files] + tools,
    }

def run_cc1(context, options, source, output, mnemonic):
    """Declares a run of clang that only changes the form of some IR."""
    words = ["-cc1", "-triple", "amdgcn-amd-amdhsa", "-disable-llvm-passes", "-w"] + options + ["-x", "ir", source.path, "-o", output.path]
    run(context, context.toolchain.clang, words, inputs = [source], outputs = [output], tools = [context.toolchain.files], mnemonic = mnemonic)

def _retargeted(context, target, source, stem):
    """Moves IR from the target's generic to the target, and to the planned code object version.

    LLVM would keep both as they are. The checks refuse IR for any other target.
    """
    text, retargeted = [context.actions.declare_file(stem + end) for end in [".text.ll", ".retargeted.ll"]]
    run_cc1(context, ["-emit-llvm"], source, text, "AmdgpuReadIr")

    # Versions 5 and 6 pass a kernel the same hidden arguments.
    flag, cpu = '!"amdhsa_code_object_version", i32 %d00}', '"target-cpu"="%s"'
    substitutions = {flag % version: flag % target.version for version in [5, 6]}
    if target.processor.generic:
        substitutions[cpu % target.processor.generic] = cpu % target.processor.name
    context.actions.expand_template(template = text, output = retargeted, substitutions = substitutions)
    return retargeted

def compile_source(context, command, source, stem, lld = None):
    """Declares the compile of one source for one GPU or generic.

    Args:
      context: See `amdgpu_context`.
      command: `CommandInfo`.
      source: The file.
      stem: The outputs' name, without extension.
      lld: For a command that also links, the `lld` of its `DeviceBuildInfo`.

    Returns:
      `UnitInfo`.
    """
    actions, toolchain = context.actions, context.toolchain
    extension, mnemonic = _KINDS[command.kind]
    fields = dict(
        command = command,
        output = actions.declare_file("%s.%s" % (stem, "o" if command.language.startswith("assembler") else extension)),
        depfile = None if command.language in ["assembler", "ir"] else actions.declare_file(stem + ".d"),
        log = None if command.kind == "library" else actions.declare_file(stem + ".log"),
    )
    unit = UnitInfo(source = source, **fields)
    compiled = UnitInfo(source = _retargeted(context, command.target, source, stem), **fields) if command.language == "ir" else unit
    common = _for_any_compile(context, command, compiled.source, [lld, toolchain.lld] if lld else [])
    common |= {"mnemonic": mnemonic, "outputs": [file for file in [unit.output, unit.depfile, unit.log] if file]}
    if command.kind == "rdc":
        run_build_tool(context, "compiling.relocatable", _relocatable_request, (context.label, unit), **common)
    else:
        args = actions.args().add_all([compiled], map_each = _arguments).use_param_file("--one-on-each-line=%s").set_param_file_format("multiline")
        run(context, toolchain.clang, [args], log = unit.log, **common)
    return unit

def compile_host_half(context, command, source, stem, *, has_notes, has_gcc_mangling, wave, other_wave):
    """Declares the compile of a HIP source's host half.

    Args:
      context: See `amdgpu_context`.
      command: `CommandInfo`.
      source: The file.
      stem: The outputs' name, without extension.
      has_notes: Whether it also writes notes for gcov.
      has_gcc_mangling: Whether its symbols must have the names that GCC gives them.
      wave: The wave size that the command gives it.
      other_wave: Another that its GPUs may have, or None.

    Returns:
      `UnitInfo`.
    """
    actions, toolchain = context.actions, context.toolchain
    unit = UnitInfo(
        command = command,
        depfile = actions.declare_file(stem + ".d"),
        log = actions.declare_file(stem + ".log"),
        names = actions.declare_file(stem + ".names.json"),
        notes = actions.declare_file(stem + ".notes") if has_notes else None,
        output = actions.declare_file(stem + ".o"),
        source = source,
    )
    lld = toolchain.lld if only_lists_names(toolchain, command) else None
    run_build_tool(
        context,
        "compiling.host_half",
        _host_half_request,
        (context.label, unit, has_gcc_mangling, lld and lld.executable, toolchain.hip_include, wave, other_wave),
        mnemonic = "HipCompileHost",
        outputs = [file for file in [unit.output, unit.depfile, unit.log, unit.names, unit.notes] if file],
        **_for_any_compile(context, command, source, [lld] if lld else [])
    )
    return unit
