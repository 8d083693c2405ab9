"""The aspect that `amdgpu-targets compile-commands` applies, to learn how device sources are compiled."""

load("//amdgpu/private:context.bzl", "targets_of")
load("//amdgpu/private:providers.bzl", "CodeObjectInfo", "HipLibraryInfo")
load("//amdgpu/private/actions:command.bzl", "device_command", "inputs_of", "whole_command")

visibility("//...")

_EDGES = ["deps", "implementation_deps", "library"]
_EDITABLE = ["c", "c++", "cl", "hip"]

def _of_device_library(code):
    units = code[CodeObjectInfo].units.to_list() if CodeObjectInfo in code else []
    return [(unit.command, unit.source) for unit in units if unit.command.language in _EDITABLE]

def _of_hip_target(library):
    """An editor would take a header for C++, so each gets a command too."""
    compiles = []
    for gpu in library.gpus:
        commands = [device_command(library.context, gpu.half, batch.options, gpu.build) for batch in gpu.half.batches]
        compiles += [(command, source) for command, batch in zip(commands, gpu.half.batches) for source in batch.sources]
        compiles += [(commands[0], header) for header in gpu.half.headers]
    return compiles

def _line(compile):
    command, source = compile
    processor = command.target.processor
    return json.encode({
        "arguments": whole_command(command, source, ["-c"], with_libraries = False),
        "file": source.path,
        "serves": [processor.name] + processor.members,
    })

def _compile_commands_impl(target, ctx):
    compiles = [each for code in targets_of(ctx.rule.attr, ["code"]) for each in _of_device_library(code)]
    if HipLibraryInfo in target:
        compiles += _of_hip_target(target[HipLibraryInfo])
    own = []
    if compiles:
        own = [ctx.actions.declare_file(target.label.name + ".amdgpu_commands.jsonl")]
        ctx.actions.write(own[0], ctx.actions.args().add_all(compiles, map_each = _line).set_param_file_format("multiline"))

    # An editor needs the generated headers to exist, so the group has every input.
    deps = [dep[OutputGroupInfo] for dep in targets_of(ctx.rule.attr, _EDGES) if OutputGroupInfo in dep]
    inputs = [groups.amdgpu_commands for groups in deps if hasattr(groups, "amdgpu_commands")] + [each for command, _ in compiles for each in inputs_of(command)]
    return [OutputGroupInfo(amdgpu_commands = depset(own + [source for _, source in compiles], transitive = inputs))]

compile_commands = aspect(implementation = _compile_commands_impl, attr_aspects = _EDGES)
