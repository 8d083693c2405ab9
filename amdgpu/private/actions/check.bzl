"""Validation actions, which compare what was built with the plan and with the sources."""

load("//amdgpu/private/model:instructions.bzl", "ENCODINGS")
load("//amdgpu/private/model:table.bzl", "TABLE")
load("//amdgpu/private/model:target_id.bzl", "target_id")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE")
load(":command.bzl", "contexts_as_json", "units_as_json")
load(":compile.bzl", "unit_inputs")
load(":run.bzl", "run_build_tool")

visibility("//...")

def target_as_json(target):
    """Returns `DeviceTargetInfo` with the facts that the checks need, as a value for `json.encode`."""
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
        "version": target.version,
        "wave": target.wave,
    }

def _unfolded_gpus_as_json(target, shipped):
    """The GPUs of a generic that never fold, each with the modes in which a runtime would still load it."""
    found = []
    for gpu in [TABLE.processors[name] for name in target.processor.members]:
        if gpu.no_fold_reason:
            fitting = target_id.join(gpu.name, target.settings)
            modes = {mode: target_id.implied(mode) for mode in target_id.variants(gpu.name, gpu.settings, ["-", "+"])}
            found.append({
                "encodings": json.decode(ENCODINGS.get(gpu.name, "null")),
                "has_own": any([target_id.split(name)[0] == gpu.name for name in shipped]),
                "modes": [mode for mode, ids in modes.items() if fitting in ids and not any([name in shipped for name in ids])],
                "name": gpu.name,
                "reason": gpu.no_fold_reason,
            })
    return found

def _code_object_as_json(built, shipped, contexts):
    compiles = built.code.units.to_list() if built.code else []
    return {
        "file": built.file.path,
        "generated": built.generated and built.generated.path,
        "objects": [file.path for file in built.code.objects.to_list()] if built.code else [],
        "prebuilt": None if built.code else built.file.short_path,
        "target": target_as_json(built.target),
        "unfolded_gpus": _unfolded_gpus_as_json(built.target, shipped),
        "units": units_as_json(compiles, contexts),
    }

def _fold_as_json(fold, toolchain, contexts):
    return {
        "generic": fold.target.id,
        "gpus": {target_id.join(gpu, fold.target.settings): gpu in toolchain.processors for gpu in fold.gpus},
        "is_named": fold.is_named,
        "units": units_as_json(fold.compiles, contexts),
    }

def _request_as_json(request):
    contexts, shipped = {}, [built.target.id for built in request.code_objects]
    return json.encode({
        "clang": request.clang,
        "code_objects": [_code_object_as_json(built, shipped, contexts) for built in request.code_objects],
        "folds": [_fold_as_json(fold, request.toolchain, contexts) for fold in request.folds],
        "hip_include": request.toolchain.hip_include if request.clang else None,
        "is_recorded": request.is_recorded,
        "is_strict": request.is_strict,
        "label": request.label,
        "output": request.output.path,
        "toolchain_files": [file.path for file in request.toolchain.compiler_files.to_list()] if request.clang else [],
    } | {"contexts": contexts_as_json(contexts)})

def _files_of(compiles):
    own = [file for each in compiles for file in [each.output, each.depfile] if file]
    return depset(own, transitive = [unit_inputs(each.unit) for each in compiles])

def is_read_again(unit):
    """Returns whether a check reads a unit's inputs: assembly for its registers, or a file of options."""
    return unit.language.startswith("assembler") or [option for option in unit.applied_options if option.startswith(("@", "--config"))]

def _declare(actions, checker, toolchain, label, name, is_recorded, code_objects, folds):
    output = actions.declare_file(name + ".checked")
    compiles = [each for fold in folds for each in fold.compiles]
    files, inputs = [], [_files_of(compiles)]
    for built in code_objects:
        files += [file for file in [built.file, built.generated] if file]
        if built.code:
            units = built.code.units.to_list()
            files += [each.depfile for each in units if each.depfile]
            inputs += [built.code.objects, _files_of([each for each in units if is_read_again(each.unit)])]

    has_clang = toolchain and not toolchain.problem
    is_local = [each for each in compiles if each.is_local]
    request = struct(
        clang = toolchain.clang.executable.path if has_clang else None,
        code_objects = code_objects,
        folds = folds,
        is_recorded = is_recorded,
        is_strict = checker.is_strict,
        label = label,
        output = output,
        toolchain = toolchain,
    )
    run_build_tool(
        actions,
        checker.tool,
        "check",
        request,
        _request_as_json,
        inputs = depset(files, transitive = inputs),
        outputs = [output],
        tools = [toolchain.clang, toolchain.compiler_files] if has_clang else [],
        execution_requirements = {"no-remote-exec": ""} if is_local else toolchain.execution_requirements if has_clang else {},
        toolchain = TOOLCHAIN_TYPE if toolchain else None,
        mnemonic = "AmdgpuCheck",
        progress_message = "Checking %{label}",
    )
    return output

def check_code_objects(actions, *, checker, toolchain, label, name, code_objects, folded = {}, named = [], is_recorded = False):
    """Declares the checks of a library.

    Starting Python costs as much as a small compile, so one action checks all of its code objects.
    Only a HIP source gets its own for each generic, because that check may compile it again.

    Args:
      actions: `ctx.actions`.
      checker: `CheckerInfo`.
      toolchain: `AmdgpuToolchainInfo`, or None in a rule that has none.
      label: The library, for messages.
      name: Starts the names of the outputs.
      code_objects: A list of `CodeObjectInfo`.
      folded: A dict from a code object's target ID to the names of the GPUs that it serves.
      named: What the user asked for. A generic among these may differ from its GPUs, with a warning.
      is_recorded: Whether each action writes its messages and status to its output, and succeeds.

    Returns:
      A depset for the output group `_validation`.
    """
    if not checker.tool or not code_objects:
        return depset()
    outputs, light = [], []
    for built in code_objects:
        if not built.code or not built.target.processor.is_generic:
            continue
        fold = {"gpus": folded[built.target.id], "is_named": built.target.id in named, "target": built.target}
        compiles = [each for each in built.code.units.to_list() if each.depfile]
        light.append(struct(compiles = [each for each in compiles if each.unit.language != "hip"], **fold))
        for index, each in enumerate([each for each in compiles if each.unit.language == "hip"]):
            own_name = "_checks/%s/%s.%d" % (name, target_id.in_label(built.target.id), index)
            outputs.append(_declare(actions, checker, toolchain, label, own_name, is_recorded, [], [struct(compiles = [each], **fold)]))
    return depset(outputs + [_declare(actions, checker, toolchain, label, "_checks/" + name, is_recorded, code_objects, light)])
