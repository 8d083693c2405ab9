"""Validation actions, which compare what was built with the plan and with the sources."""

load("//amdgpu/private/model:instructions.bzl", "ENCODINGS")
load("//amdgpu/private/model:table.bzl", "TABLE")
load("//amdgpu/private/model:target_id.bzl", "target_id")
load(":command.bzl", "arguments", "environment_of", "flat", "inputs_of", "target_option")
load(":run.bzl", "path_of", "paths_of", "run_build_tool")

visibility("//...")

def _target(target):
    p = target.processor
    return {
        "default_wave": p.wave_sizes[0],
        "elf_mach": p.elf_mach,
        "generic_version": p.generic_version,
        "has_unified_registers": "gfx90a-insts" in p.capabilities,
        "id": target.id,
        "processor": p.name,
        "settings": {name: target.settings.get(name, "") for name in p.settings},
        "sgpr_granule": p.sgpr_granule,
        "subarchs": [p.subarch, p.major_subarch] + list(p.subarch_aliases) if p.subarch and p.llvm_since else [],
        "version": target.version,
        "wave": target.wave,
    }

def _unfolded_gpu(gpu, target, shipped):
    fitting = target_id.join(gpu.name, target.settings)
    modes = {mode: target_id.implied(mode) for mode in target_id.variants(gpu.name, gpu.settings, ["-", "+"])}
    return {
        "encodings": json.decode(ENCODINGS.get(gpu.name, "null")),
        "has_own": any([target_id.split(name)[0] == gpu.name for name in shipped]),
        "modes": [mode for mode, ids in modes.items() if fitting in ids and not any([name in shipped for name in ids])],
        "name": gpu.name,
        "reason": gpu.no_fold_reason,
    }

def _hazard(name, members, target, shipped, options):
    gpus = [gpu.name for gpu in members if gpu.fold_hazard == name and gpu.name not in shipped]
    folded = [] if target.id in options.named else options.serves.get(target.id, [])
    return {"encodings": json.decode(ENCODINGS[name]), "folded": [gpu for gpu in gpus if gpu in folded], "gpus": gpus}

def _units(units, declared, is_compiled = False):
    """`declared` collects each depset once, since one may list thousands of headers."""
    return [
        {
            "arguments": arguments(unit.command, unit.source, with_libraries = False) if is_compiled or is_read_again(unit.command) else [],
            "declared": [declared.setdefault(files, len(declared)) for files in inputs_of(unit.command)] + [0],
            "depfile": path_of(unit.depfile),
            "language": unit.command.language,
            "output": unit.output.path,
            "source": unit.source.path,
            "target_option": target_option(unit.command),
            "trusted": [unit.command.clang.path, "-nogpulib"] + flat(unit.command.trusted),
        }
        for unit in units
    ]

def _built(built, shipped, declared, options):
    members = [TABLE.processors[name] for name in built.target.processor.members]
    return {
        "file": built.file.path,
        "generated": path_of(built.generated) if built.link and not built.link.driver else None,
        "hazards": [_hazard(name, members, built.target, shipped, options) for name in {gpu.fold_hazard: None for gpu in members} if name],
        "objects": paths_of(built.link.objects) if built.link else [],
        "prebuilt": None if built.link or built.units else built.file.short_path,
        "target": _target(built.target),
        "unfolded_gpus": [_unfolded_gpu(gpu, built.target, shipped) for gpu in members if gpu.no_fold_reason],
        "units": _units(built.units.to_list(), declared),
    }

def _branches(generic, options):
    own = {}
    for library, gpu in options.branches[generic].own.to_list():
        own.setdefault(library, []).append(gpu)
    return {"foreign": options.branches[generic].foreign.to_list(), "generic": generic, "gpus": options.serves[generic], "own": own}

def _request(request):
    context, output, module, folds, options = request
    toolchain = context.toolchain
    declared = {toolchain.compiler_files if toolchain else depset(): 0}
    code_objects = module.code_objects if module else []
    shipped = [built.target.id for built in code_objects]
    return json.encode({
        "branches": [_branches(built.target.id, options) for built in code_objects if built.target.id in options.branches],
        "code_objects": [_built(built, shipped, declared, options) for built in code_objects],
        "folds": [
            {
                "generic": target.id,
                "gpus": {target_id.join(gpu, target.settings): gpu in toolchain.processors for gpu in options.serves[target.id]},
                "is_named": target.id in options.named,
                "units": _units(units, declared, is_compiled = True),
            }
            for target, units in folds
        ],
        "host_names": [unit.names.path for unit in module.host_units] if module else [],
        "host_units": _units(module.host_units if module else [], declared),
        "is_strict": context.flags.checks == "strict",
        "label": context.label,
        "optional_kernels": options.optional_kernels,
        "output": output.path,
    } | {"declared": [paths_of(files) for files in declared]})

def is_read_again(command):
    """Returns whether a check reads a command's files: assembly for its registers, or a file of options."""
    return command.language.startswith("assembler") or any([word.startswith(("@", "--config")) for word in flat(command.leading + command.trailing)])

def _read_again(units):
    """Many units have the same options, and each of those is searched once."""
    samples = {(unit.command.language, unit.command.trailing): unit.command for unit in units}
    is_read = {key: is_read_again(command) for key, command in samples.items()}
    return [unit for unit in units if is_read[unit.command.language, unit.command.trailing]]

def _declare(context, name, module, folds, options):
    toolchain, output = context.toolchain, context.actions.declare_file(name + ".checked")
    code_objects = module.code_objects if module else []
    units = [unit for built in code_objects for unit in built.units.to_list()] + (module.host_units if module else [])
    read = [unit for _, folded in folds for unit in folded] + _read_again(units)

    files = [unit.depfile for unit in units + read] + [unit.source for unit in read] + ([unit.names for unit in module.host_units] if module else [])
    files += [unit.source for unit in units if unit.command.language == "ir"]
    files += [file for built in code_objects for file in [built.file, built.generated]]
    inputs = [built.link.objects for built in code_objects if built.link] + [each for unit in read for each in inputs_of(unit.command)]
    run_build_tool(
        context,
        "checks.check",
        _request,
        (struct(flags = context.flags, label = context.label, toolchain = toolchain), output, module, folds, options),
        inputs = depset([file for file in files if file], transitive = inputs),
        outputs = [output],
        tools = [toolchain.clang, toolchain.compiler_files] if toolchain and not toolchain.problem else [],
        is_local = any([unit.command.is_local for unit in units + read]),
        mnemonic = "AmdgpuCheck",
        progress_message = "Checking %{label}",
        **(environment_of(read[0].command) if read else {})
    )
    return output

def check_options(*, serves, named, branches = {}, optional_kernels = []):
    """Gathers what the checks need to know of a target.

    Args:
      serves: A dict from a code object's target ID to the names of the GPUs that it serves.
      named: What the user asked for. A generic among these may differ from its GPUs, with a warning.
      branches: A dict from each generic that the user did not name to its `BranchesInfo`.
      optional_kernels: As on `hip_library`.

    Returns:
      A value for `check_module`.
    """
    return struct(serves = serves, named = named, branches = branches, optional_kernels = optional_kernels)

def _folds_by_source(generics):
    """Returns lists of folds that have one source each. A HIP source may be compiled again, so it gets a list for each generic."""
    folds = {}
    for built in generics:
        for unit in built.units.to_list():
            key = (unit.source.short_path, built.target.id if unit.command.language == "hip" else None)
            folds.setdefault(key, []).append((built.target, [unit]))
    return folds.values()

def check_module(context, module, name, options):
    """Declares the checks of a module.

    Starting Python costs as much as a small compile, so one action checks all of its code objects.
    The folds of each source get their own, so that an edit preprocesses no other source again.

    Args:
      context: See `amdgpu_context`.
      module: `ModuleInfo`.
      name: Starts the names of the outputs.
      options: What `check_options` returned.

    Returns:
      Files for the output group `_validation`.
    """
    if context.flags.checks == "off" or not context.flags.tool or not (module.code_objects or module.host_units):
        return []
    generics = [built for built in module.code_objects if built.target.processor.is_generic and built.units]
    outputs = [_declare(context, "%s.folds/%d" % (name, index), None, folds, options) for index, folds in enumerate(_folds_by_source(generics))]
    return outputs + [_declare(context, name, module, [], options)]
