"""Turns the halves of a HIP target into modules: one for each source, or one for its device link."""

load("//amdgpu/private:providers.bzl", "ModuleInfo")
load("//amdgpu/private/model:sharing.bzl", "front_end_key")
load("//amdgpu/private/model:target_id.bzl", "target_id")
load("//amdgpu/private/rules:attributes.bzl", "object_stem")
load(":command.bzl", "source_name")
load(":compile.bzl", "compile_source")
load(":link.bzl", "code_object_info", "link_code_object")
load(":stages.bzl", "compile_in_stages", "gpu_group", "precompile")

visibility("//...")

# Without `pch`, clang's own forced header is precompiled. That costs more than it saves in two compiles.
_FEWEST_SOURCES_TO_PRECOMPILE = 3

def _groups(context, halves):
    """Sorts the GPUs that may share work by their front end. Any with its own folder of libraries is alone."""
    groups = {}
    for half in halves:
        key = front_end_key(half.build.target, context.toolchain.llvm_version)
        if key:
            groups.setdefault((key, half.command.libraries.options), []).append(half)
    return [gpu_group(members) for members in groups.values()]

def source_modules(context, name, host, sources, halves, sharing, has_pch):
    """Declares the compiles of a target without `rdc`.

    Args:
      context: See `amdgpu_context`.
      name: The target's name.
      host: A pair of the host half's `CommandInfo` and `bin_dir`.
      sources: The HIP sources.
      halves: The `HipDeviceInfo` of each GPU, in table order.
      sharing: Those of them that need not run plain clang's own command.
      has_pch: Whether the user has named a header to precompile.

    Returns:
      A list of `ModuleInfo`, and a dict from each source's short path to the outputs of its front ends.
    """
    groups, headers, host_header = _groups(context, sharing), {}, None
    if groups and len(sources) >= (1 if has_pch else _FEWEST_SOURCES_TO_PRECOMPILE):
        for group in groups:
            commands = [(half.command, half.build.bin_dir) for half in group.halves]
            headers[group.name] = precompile(context, commands, "_pch/%s/%s" % (name, group.name))
        host_header = precompile(context, [host], "_pch/%s/host" % name, for_a_gpu = headers.values()[0])

    modules, staged = [], {}
    for source in sources:
        stem, path = object_stem(name, source), source.short_path
        units, staged[path], logs = {}, [], []
        for group in groups:
            shared, output, log = compile_in_stages(context, group, path, headers.get(group.name), stem)
            units |= {unit.command.target.id: unit for unit in shared}
            staged[path].append(output)
            logs.append(log)
        code_objects = []
        for half in halves:
            target = half.build.target
            unit = units.get(target.id) or compile_source(context, half.command, half.sources[path], "%s.%s" % (stem, target_id.in_label(target.id)))
            code_objects.append(code_object_info(target, file = unit.output, units = depset([unit])))
            logs.append(unit.log)
        own = compile_source(context, host[0], source, stem, host_header)
        objects = {source_name(host[0].owner, source): own.output}
        modules.append(ModuleInfo(stem = stem, code_objects = code_objects, host_units = [own], host_objects = objects, logs = {log: None for log in logs + [own.log]}.keys()))
    return modules, staged

def linked_module(context, name, command, sources, halves, inherited, archives, is_program):
    """Declares the host halves and the device link of a target with `rdc`.

    Args:
      context: See `amdgpu_context`.
      name: The target's name.
      command: The host half's `CommandInfo`.
      sources: The HIP sources.
      halves: The `HipDeviceInfo` of each GPU, in table order.
      inherited: The `host_objects` of its deps.
      archives: Its deps' prebuilt archives.
      is_program: Whether no later link can define what this one lacks.

    Returns:
      `ModuleInfo`.
    """
    units = [compile_source(context, command, source, object_stem(name, source)) for source in sources]
    code_objects = [
        link_code_object(
            context,
            half.build,
            "%s.%s" % (name, target_id.in_label(half.build.target.id)),
            units = half.graph.units,
            objects = half.graph.bitcode,
            driver = half.command,
            archives = archives,
            is_open = not is_program,
        )
        for half in halves
        if half.graph.bitcode or archives
    ]
    return ModuleInfo(
        stem = name,
        code_objects = code_objects,
        host_units = units,
        host_objects = {source_name(command.owner, unit.source): unit.output for unit in units} | dict(inherited),
        logs = [unit.log for half in halves for unit in half.code.units] + [unit.log for unit in units],
    )
