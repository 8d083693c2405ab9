"""Compiles one source in one action. stages.bzl does the same for HIP in two."""

load("//amdgpu/private:providers.bzl", "UnitInfo")
load(":command.bzl", "inputs_of", "only_lists_names", "whole_command")
load(":hints.bzl", "compile_hints")
load(":run.bzl", "path_of", "run", "run_build_tool")

visibility("//...")

# For each kind of command, the output's extension and the action's mnemonic.
_KINDS = {"hip": ("hsaco", "HipCompile"), "host": ("o", "HipCompileHost"), "library": ("bc", "AmdgpuCompile"), "rdc": ("bc", "HipCompile")}

# Among a host half's last options, this makes its notes for gcov an output.
WRITE_NOTES = "-ftest-coverage"

def _coverage_files(unit):
    # `bazel coverage` moves counts that are under this folder, which is the same in every sandbox.
    counts = "/proc/self/cwd/%s.gcda" % unit.output.path.removesuffix(".o")

    # gcov_notes.py reads GCC 11's format, and clang 19 would write GCC 4's.
    return ["-coverage-version=B11*", "-coverage-notes-file=" + unit.notes.path, "-coverage-data-file=" + counts]

def _command_line(unit):
    # The driver ignores -MD for HIP's device half.
    listed = ["-dependency-file", unit.depfile.path, "-MT", "output", "-sys-header-deps"] if unit.depfile else []
    listed += _coverage_files(unit) if hasattr(unit, "notes") else []
    options = [word for option in listed for word in ["-Xclang", option]] + (["-emit-llvm"] if unit.output.extension == "bc" else [])
    return whole_command(unit.command, unit.source, options + ["-c", "-o", unit.output.path])

def _arguments(unit):
    return _command_line(unit)[1:]

def _request(request):
    label, unit, precompiled, lld = request
    return json.encode({
        "command": _command_line(unit),
        "is_relocatable": unit.command.kind == "rdc",
        "label": label,
        "lld": path_of(lld),
        "log": unit.log.path,
        "output": unit.output.path,
        "precompiled": path_of(precompiled),
    })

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

def compile_source(context, command, source, stem, precompiled = None):
    """Declares the compile of one source.

    Args:
      context: See `amdgpu_context`.
      command: `CommandInfo`.
      source: The file.
      stem: The outputs' name, without extension.
      precompiled: For a host half, what `precompile` returned.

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
    notes = {"notes": actions.declare_file(stem + ".notes")} if command.kind == "host" and WRITE_NOTES in command.trailing[-1] else {}
    unit = UnitInfo(source = source, **(fields | notes))
    compiled = UnitInfo(source = _retargeted(context, command.target, source, stem), **fields) if command.language == "ir" else unit
    lld = toolchain.lld.executable if only_lists_names(toolchain, command) else None
    common = dict(
        inputs = depset([compiled.source] + (precompiled.files if precompiled else []), transitive = inputs_of(command)),
        outputs = [file for file in [unit.output, unit.depfile, unit.log] if file] + notes.values(),
        tools = [toolchain.clang, toolchain.compiler_files] + ([toolchain.lld] if lld or command.kind == "hip" else []),
        hints = compile_hints(command),
        is_local = command.is_local,
        mnemonic = mnemonic,
        progress_message = "Compiling %{output}",
    )
    if precompiled or lld or command.kind == "rdc":
        run_build_tool(context, "compiling.compile", _request, (context.label, unit, precompiled and precompiled.folder, lld), **common)
    else:
        args = actions.args().add_all([compiled], map_each = _arguments).use_param_file("--one-on-each-line=%s").set_param_file_format("multiline")
        run(context, toolchain.clang, [args], log = unit.log, **common)
    return unit
