"""Compiles a HIP source for a group of GPUs in two stages, with the bytes that plain clang gives each.

The front end's output holds only IR. So after an edit that leaves the IR as it was, Bazel runs no back end.
"""

load("//amdgpu/private:providers.bzl", "UnitInfo")
load("//amdgpu/private/model:sharing.bzl", "twin_key")
load("//amdgpu/private/model:target_id.bzl", "target_id")
load(":command.bzl", "arguments", "inputs_of")
load(":hints.bzl", "BACK_END_HINTS", "compile_hints")
load(":run.bzl", "path_of", "run_build_tool")

visibility("//...")

def gpu_group(halves):
    """Prepares what the actions of all sources share, from the `HipDeviceInfo` of GPUs that may share a front end."""
    keys = {twin_key(half.build.target): None for half in halves}
    return struct(
        halves = halves,
        inputs = depset(transitive = [inputs for half in halves for inputs in inputs_of(half.command)]),
        name = target_id.in_label(halves[0].build.target.id),
        twin_sets = [[half for half in halves if twin_key(half.build.target) == key] for key in keys],
    )

def _member(command, bin_dir, source):
    return {
        "arguments": arguments(command, source),
        "bin_dir": bin_dir,
        "has_generated_inputs": any([file.root.path == bin_dir for file in [source] + command.headers.headers.to_list()]),
        "id": command.target.id if command.target else "host",
        "source": source.path,
        "twins": twin_key(command.target) if command.target else "",
    }

def _precompile_request(request):
    label, commands, empty, folder, for_a_gpu = request
    members = [_member(command, bin_dir, empty) for command, bin_dir in commands]
    return json.encode({"for_a_gpu": path_of(for_a_gpu), "label": label, "members": members, "output": folder.path})

def precompile(context, commands, stem, for_a_gpu = None):
    """Declares the precompiled form of what clang puts before each source of a target.

    Args:
      context: See `amdgpu_context`.
      commands: Pairs of a `CommandInfo` and its `bin_dir`, for a group of GPUs or for the host.
      stem: The output's name.
      for_a_gpu: For the host, what this returned for some GPUs.

    Returns:
      A struct of the `folder`, and of all `files` that a compile needs to use it.
    """
    empty, folder = context.flags.scripts["empty.hip"], context.actions.declare_directory(stem)
    for_a_gpu = for_a_gpu and for_a_gpu.folder
    run_build_tool(
        context,
        "compiling.precompile",
        _precompile_request,
        (context.label, commands, empty, folder, for_a_gpu),
        inputs = depset([empty, for_a_gpu] if for_a_gpu else [empty], transitive = [inputs for command, _ in commands for inputs in inputs_of(command)]),
        outputs = [folder],
        tools = [context.toolchain.clang, context.toolchain.compiler_files],
        hints = compile_hints(commands[0][0]),
        is_local = commands[0][0].is_local,
        mnemonic = "HipPrecompile",
        progress_message = "Precompiling %{output}",
    )
    return struct(folder = folder, files = [folder, empty])

def _front_end_request(request):
    label, group, name, precompiled, (output, depfile, log) = request
    return json.encode({
        "depfile": depfile.path,
        "label": label,
        "log": log.path,
        "members": [_member(half.command, half.build.bin_dir, half.sources[name]) for half in group.halves],
        "output": output.path,
        "precompiled": path_of(precompiled),
    })

def _back_end_request(request):
    label, lld, staged, units = request
    twins = [{"elf_mach": unit.command.target.processor.elf_mach, "id": unit.command.target.id, "output": unit.output.path} for unit in units]
    return json.encode({"clang": units[0].command.clang.path, "label": label, "lld": lld.path, "log": units[0].log.path, "staged": staged.path, "twins": twins})

def _back_end(context, twins, name, staged, depfile, stem):
    toolchain = context.toolchain
    stems = ["%s.%s" % (stem, target_id.in_label(half.build.target.id)) for half in twins]
    log = context.actions.declare_file(stems[0] + ".log")
    units = [
        UnitInfo(command = half.command, source = half.sources[name], output = context.actions.declare_file(own + ".hsaco"), depfile = depfile, log = log)
        for half, own in zip(twins, stems)
    ]
    run_build_tool(
        context,
        "compiling.back_end",
        _back_end_request,
        (context.label, toolchain.lld.executable, staged, units),
        inputs = depset([staged], transitive = [half.command.libraries.files for half in twins]),
        outputs = [unit.output for unit in units] + [log],
        tools = [toolchain.clang, toolchain.lld, toolchain.files],
        hints = BACK_END_HINTS,
        mnemonic = "HipBackEnd",
        progress_message = "Generating %{output}",
    )
    return units

def compile_in_stages(context, group, name, precompiled, stem):
    """Declares one front end for a group, and one back end for each set of twins in it.

    Args:
      context: See `amdgpu_context`.
      group: What `gpu_group` returned.
      name: The source's short path.
      precompiled: What `precompile` returned for the group, or None.
      stem: Starts the names of the outputs.

    Returns:
      The `UnitInfo` of each GPU; the front end's output; and its log.
    """
    toolchain, command = context.toolchain, group.halves[0].command
    outputs = [context.actions.declare_file("%s.%s.%s" % (stem, group.name, end)) for end in ["staged", "staged.d", "staged.log"]]
    run_build_tool(
        context,
        "compiling.front_end",
        _front_end_request,
        (context.label, group, name, precompiled and precompiled.folder, outputs),
        inputs = depset([half.sources[name] for half in group.halves] + (precompiled.files if precompiled else []), transitive = [group.inputs]),
        outputs = outputs,
        tools = [toolchain.clang, toolchain.lld, toolchain.compiler_files],
        hints = compile_hints(command),
        is_local = command.is_local,
        mnemonic = "HipFrontEnd",
        progress_message = "Compiling %{output}",
    )
    staged, depfile, log = outputs
    return [unit for twins in group.twin_sets for unit in _back_end(context, twins, name, staged, depfile, stem)], staged, log
