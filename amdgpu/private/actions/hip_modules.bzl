"""Turns the halves of a HIP target without `rdc` into modules, one for each source."""

load("//amdgpu/private:providers.bzl", "ModuleInfo")
load("//amdgpu/private/model:sharing.bzl", "front_end_key", "twin_key")
load("//amdgpu/private/model:target_id.bzl", "target_id")
load(":command.bzl", "device_command", "device_options")
load(":compile.bzl", "compile_source", "object_stem")
load(":link.bzl", "code_object_info")
load(":options.bzl", "likely_one_stage")
load(":sharing_checks.bzl", "note_on_sharing", "verify")
load(":stages.bzl", "compile_in_stages", "gpu_group")

visibility("//...")

def _schedule(context, gpus, batch):
    """Decides which GPUs share actions, for the sources of the batch with this index.

    GPUs share a front end only if they have the same half, and so the same options and inputs. In one stage
    only twins have anything to share, so the others get actions that can run side by side.
    """
    sets, alone, one_stage, samples = {}, [], {}, {}
    for gpu in gpus:
        command = device_command(context, gpu.half, gpu.half.batches[batch].options, gpu.build)
        features = gpu.may_share and front_end_key(command.target, context.toolchain.llvm_version)
        options = tuple(device_options(command)) if gpu.may_share else None
        if gpu.may_share:
            samples.setdefault((options if "-Xarch_" in str(command.trailing) else None, gpu.variant), [command])
        if not features:
            alone.append(command)
            continue
        reason = likely_one_stage(options)
        twins = reason and twin_key(command.target)
        sets.setdefault((gpu.variant, features, command.libraries.options, reason, twins), []).append(command)

    groups = []
    for (_, _, _, reason, _), commands in sets.items():
        if reason and len(commands) == 1:
            alone += commands
            one_stage[commands[0].target.id] = reason
        else:
            groups.append(gpu_group(commands, gpus[0].build.lld))
    return struct(alone = alone, groups = groups, one_stage = one_stage, samples = samples.values())

def _compile_device_halves(context, schedule, source, stem, lld):
    """Returns a struct of the `units` by target ID, the outputs of the front ends, `staged`, and all `logs`."""
    shared = [compile_in_stages(context, group, source, stem) for group in schedule.groups]
    units = [unit for each in shared for unit in each.units]
    for command in schedule.alone:
        units.append(compile_source(context, command, source, "%s.%s" % (stem, target_id.in_label(command.target.id)), lld))
    return struct(
        logs = depset([each.log for each in shared] + [unit.log for unit in units]).to_list(),
        staged = [each.staged for each in shared],
        units = {unit.command.target.id: unit for unit in units},
    )

def source_modules(context, name, host_batches, gpus):
    """Declares the compiles of the device halves.

    Args:
      context: See `amdgpu_context`.
      name: The target's name.
      host_batches: For each batch of sources, the `UnitInfo` of their host halves.
      gpus: In table order, structs of each GPU's `build`, `half`, `variant` (equal where the halves are) and `may_share`.

    Returns:
      A struct of `modules`, a list of `ModuleInfo`; `work`, for `write_hip_manifest`; and `validations`.
    """
    lld = gpus[0].build.lld if gpus else None
    modules, work, validations, samples = [], {}, [], []
    for batch, host_units in enumerate(host_batches):
        schedule = _schedule(context, gpus if host_units else [], batch)
        samples += schedule.samples
        for host in host_units:
            stem = object_stem(name, host.source)
            device = _compile_device_halves(context, schedule, host.source, stem, lld)
            units = [device.units[gpu.build.target.id] for gpu in gpus]
            code_objects = [code_object_info(unit.command.target, file = unit.output, units = depset([unit])) for unit in units]
            modules.append(ModuleInfo(stem = stem, code_objects = code_objects, host_units = [host], logs = device.logs + [host.log]))
            work[host.source.short_path] = struct(staged = device.staged, one_stage = schedule.one_stage)
            if context.flags.verify:
                validations += [verify(context, unit, lld) for unit in units]
    if samples:
        validations.append(note_on_sharing(context, samples, name))
    return struct(modules = modules, work = work, validations = validations)
