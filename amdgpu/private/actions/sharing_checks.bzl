"""Validation actions on shared work: the proof that it changed no byte, and the note on why there is none."""

load("//amdgpu/private/model:llvm_releases.bzl", "TWINS_AUDITED_LLVM")
load(":check.bzl", "is_read_again")
load(":command.bzl", "environment_of", "inputs_of", "whole_command")
load(":run.bzl", "run_build_tool")
load(":stages.bzl", "group_request")

visibility("//...")

_UNAUDITED = "clang %d was not audited for shared work, so each GPU is compiled by itself, and again after any edit. To share the work, use clang %s"

def _verify_request(request):
    label, unit, output = request
    return json.encode({
        "code_object": unit.output.path,
        "command": whole_command(unit.command, unit.source, ["-c"]),
        "gpu": unit.command.target.id,
        "label": label,
        "output": output.path,
        "source": unit.source.short_path,
    })

def verify(context, unit, lld):
    """Declares what `--//:verify` does for the `UnitInfo` of one source on one GPU, and returns its output."""
    output = context.actions.declare_file(unit.output.basename + ".verified", sibling = unit.output)
    run_build_tool(
        context,
        "checks.verify",
        _verify_request,
        (context.label, unit, output),
        inputs = depset([unit.source, unit.output, lld], transitive = inputs_of(unit.command)),
        outputs = [output],
        tools = [context.toolchain.clang, context.toolchain.lld, context.toolchain.compiler_files],
        is_local = unit.command.is_local,
        mnemonic = "HipVerify",
        progress_message = "Verifying %{output}",
        **environment_of(unit.command)
    )
    return output

def _note_request(request):
    label, groups, unaudited, output = request

    # The file only names the compile, so that no source is an input.
    asked = [group_request(commands, output) | {"source": "/dev/null"} for commands in groups]
    return json.encode({"groups": asked, "label": label, "output": output.path, "unaudited": unaudited})

def note_on_sharing(context, groups, name):
    """Declares the action that tells a user, once for a target, what keeps its GPUs from sharing work.

    Args:
      context: See `amdgpu_context`.
      groups: For each set of options, a list of the `CommandInfo` of GPUs that have them.
      name: The target's name.

    Returns:
      Its output.
    """
    toolchain, output = context.toolchain, context.actions.declare_file(name + ".sharing")
    unaudited = None
    if toolchain.llvm_version not in TWINS_AUDITED_LLVM:
        unaudited = _UNAUDITED % (toolchain.llvm_version, " or ".join([str(release) for release in TWINS_AUDITED_LLVM]))
    commands = [command for group in groups for command in group]

    # With the headers as inputs, each edit would repeat the note.
    inputs = [command.libraries.files for command in commands] + [command.inputs for command in commands if is_read_again(command)]
    run_build_tool(
        context,
        "compiling.sharing_note",
        _note_request,
        (context.label, [] if unaudited else groups, unaudited, output),
        inputs = depset(transitive = inputs),
        outputs = [output],
        tools = [toolchain.clang, toolchain.files],
        is_local = commands[0].is_local,
        mnemonic = "HipSharingNote",
        progress_message = "Reading the options of %{label}",
    )
    return output
