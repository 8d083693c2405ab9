"""Compiles a HIP source for a group of GPUs in two stages, with the bytes that plain clang gives each.

The front end's output holds only IR. So after an edit that leaves the IR as it was, Bazel runs no back end.
"""

load("//amdgpu/private:providers.bzl", "UnitInfo")
load("//amdgpu/private/model:sharing.bzl", "twin_key")
load("//amdgpu/private/model:target_id.bzl", "target_id")
load(":command.bzl", "arguments", "environment_of", "inputs_of")
load(":hints.bzl", "BACK_END_HINTS", "compile_hints")
load(":run.bzl", "run_build_tool")

visibility("//...")

def gpu_group(commands, lld):
    """Prepares what the actions of all sources share.

    Args:
      commands: The `CommandInfo` of GPUs with equal features, options and inputs.
      lld: As in `DeviceBuildInfo`.

    Returns:
      A value for `compile_in_stages`.
    """
    twin_sets = {}
    for command in commands:
        twin_sets.setdefault(twin_key(command.target), []).append(command)
    return struct(
        commands = commands,
        inputs = depset([lld], transitive = [inputs for command in commands for inputs in inputs_of(command)]),
        name = target_id.in_label(commands[0].target.id),
        twin_sets = twin_sets.values(),
    )

def group_request(commands, source):
    """Returns the build tool's `Group`."""
    twins = {command.target.id: twin_key(command.target) for command in commands}
    return {"arguments": arguments(commands[0], source), "source": source.path, "twins": twins}

def _front_end_request(request):
    label, commands, source, (output, depfile, log) = request
    return json.encode({"depfile": depfile.path, "group": group_request(commands, source), "label": label, "log": log.path, "output": output.path})

def _twin(target, output):
    return {"elf_mach": target.processor.elf_mach, "id": target.id, "output": output.path, "subarch": target.processor.subarch or ""}

def _back_end_request(request):
    label, lld, staged, units = request
    twins = [_twin(unit.command.target, unit.output) for unit in units]
    return json.encode({"clang": units[0].command.clang.path, "label": label, "lld": lld.path, "log": units[0].log.path, "staged": staged.path, "twins": twins})

def _back_end(context, twins, source, staged, depfile, stem):
    actions, toolchain = context.actions, context.toolchain
    stems = ["%s.%s" % (stem, target_id.in_label(command.target.id)) for command in twins]
    log = actions.declare_file(stems[0] + ".log")
    units = [
        UnitInfo(command = command, source = source, output = actions.declare_file(own + ".hsaco"), depfile = depfile, log = log)
        for command, own in zip(twins, stems)
    ]
    run_build_tool(
        context,
        "compiling.back_end",
        _back_end_request,
        (context.label, toolchain.lld.executable, staged, units),
        inputs = depset([staged], transitive = [command.libraries.files for command in twins]),
        outputs = [unit.output for unit in units] + [log],
        tools = [toolchain.clang, toolchain.lld, toolchain.files],
        hints = BACK_END_HINTS,
        mnemonic = "HipBackEnd",
        progress_message = "Generating %{output}",
    )
    return units

def compile_in_stages(context, group, source, stem):
    """Declares one front end for a group, and one back end for each set of twins in it.

    Args:
      context: See `amdgpu_context`.
      group: What `gpu_group` returned.
      source: The file.
      stem: Starts the names of the outputs.

    Returns:
      A struct of the `units` of all GPUs, and of the front end's output, `staged`, and its `log`.
    """
    toolchain, command = context.toolchain, group.commands[0]
    outputs = [context.actions.declare_file("%s.%s.%s" % (stem, group.name, end)) for end in ["staged", "staged.d", "staged.log"]]
    run_build_tool(
        context,
        "compiling.front_end",
        _front_end_request,
        (context.label, group.commands, source, outputs),
        inputs = depset([source], transitive = [group.inputs]),
        outputs = outputs,
        tools = [toolchain.clang, toolchain.lld, toolchain.compiler_files],
        hints = compile_hints(command),
        is_local = command.is_local,
        mnemonic = "HipFrontEnd",
        progress_message = "Compiling %{output}",
        **environment_of(command)
    )
    staged, depfile, log = outputs
    units = [unit for twins in group.twin_sets for unit in _back_end(context, twins, source, staged, depfile, stem)]
    return struct(units = units, staged = staged, log = log)
