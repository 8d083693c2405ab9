"""Shows what is in a module's code objects: their assembly, their IR and their kernels' resources.

No default output needs these actions, so they run only for their output groups.
"""

load("//amdgpu/private/model:table.bzl", "TABLE")
load("//amdgpu/private/model:target_id.bzl", "target_id")
load(":command.bzl", "environment_of", "inputs_of", "whole_command")
load(":link.bzl", "run_link")
load(":run.bzl", "paths_of", "refuse", "run", "run_build_tool")

visibility("//...")

# What tools/amdgpu_targets/_formats/resources.py needs to know of a processor.
_FACTS = ["elf_mach", "lds_bytes", "lds_granule", "max_waves_per_eu", "wave_sizes", "wgp_mode"] + [
    "sgpr_" + end
    for end in ["addressable", "granule", "total"]
] + ["vgpr_" + end for end in ["block", "granule", "total"]]

_NO_PYTHON = "the output group `resources` needs Python, which --@amdgpu_targets//:checks=off turns off; drop that flag"

def measured(name, file, llvm = None):
    """Returns the build tool's `Measured` for a target ID and its file. Without `llvm`, the file says what built it."""
    processor = TABLE.processors[target_id.split(name)[0]]
    return {"facts": {key: getattr(processor, key) for key in _FACTS}, "file": file.path, "gpus": processor.members, "id": name, "llvm": llvm}

def _resources_request(request):
    llvm, outputs, code_objects = request
    return json.encode({
        "label": outputs[0].short_path,
        "outputs": {output.path: measured(built.target.id, built.file, llvm if built.link or built.units else None) for output, built in zip(outputs, code_objects)},
    })

def _resources(context, code_objects, outputs):
    if not context.flags.tool:
        refuse(context.actions, outputs, _NO_PYTHON)
        return
    request = (context.toolchain and context.toolchain.llvm_version, outputs, code_objects)
    inputs = [built.file for built in code_objects]
    run_build_tool(context, "checks.list_resources", _resources_request, request, inputs = inputs, outputs = outputs, mnemonic = "AmdgpuResources")

def _compiles_request(request):
    label, units, options, outputs = request
    commands = [whole_command(unit.command, unit.source, options + ["-o", output.path]) for unit, output in zip(units, outputs)]
    return json.encode({"commands": commands, "label": label})

def _of_compiles(context, units, groups):
    inputs = depset([unit.source for unit in units], transitive = [each for unit in units for each in inputs_of(unit.command)])
    for group, options in [("assembly", ["-S"]), ("ir", ["-S", "-emit-llvm"])]:
        run_build_tool(
            context,
            "compiling.listing",
            _compiles_request,
            (context.label, units, options, groups[group]),
            inputs = inputs,
            outputs = groups[group],
            tools = [context.toolchain.clang, context.toolchain.compiler_files],
            is_local = units[0].command.is_local,
            mnemonic = "AmdgpuListing",
            **environment_of(units[0].command)
        )

def _preprocessed(context, unit, name):
    if unit.command.language == "assembler":
        return unit.source
    output = context.actions.declare_file(name)
    words = whole_command(unit.command, unit.source, ["-E", "-P", "-o", output.path])[1:]
    inputs = depset([unit.source], transitive = inputs_of(unit.command))
    run(context, context.toolchain.clang, words, inputs = inputs, outputs = [output], tools = [context.toolchain.compiler_files], mnemonic = "AmdgpuPreprocess")
    return output

def _of_link(context, built, stem, outputs):
    """One run of the link's LTO gives both, and sources in assembly are appended."""
    toolchain = context.toolchain
    by_hand = [unit for unit in built.units.to_list() if unit.command.language.startswith("assembler")]
    sources = [_preprocessed(context, unit, "_listings/%s.%d.s" % (stem, index)) for index, unit in enumerate(by_hand)]
    before = paths_of(outputs + [toolchain.clang.executable] + sources) + ["--", toolchain.lld.executable.path]
    run_link(context, built.link, "listing.sh", before, [], inputs = sources, outputs = outputs, tools = [toolchain.clang], mnemonic = "AmdgpuListing")

def _outputs(context, module, built):
    """Returns a code object's stem, and a dict from the name of each output group to its file in it."""
    stem = "%s.%s" % (module.stem, target_id.in_label(built.target.id))
    ends = {"resources": ".resources.json"} | ({"assembly": ".s", "ir": ".ll"} if built.link or built.units else {})
    return stem, {group: context.actions.declare_file(stem + end) for group, end in ends.items()}

def listings(context, modules):
    """Declares the listings of a target's modules. A prebuilt code object has no assembly or IR.

    A device library and its target for one code object both declare that one's actions, so those know of neither.

    Args:
      context: See `amdgpu_context`.
      modules: A list of `ModuleInfo`.

    Returns:
      A dict from the name of each output group to a list of files.
    """
    groups, compiled = {"assembly": [], "ir": [], "resources": []}, {}
    for module in modules:
        units, shown = [], {"assembly": [], "ir": []}
        for built in module.code_objects:
            stem, outputs = _outputs(context, module, built)
            for group, file in outputs.items():
                groups[group].append(file)
            if built.link:
                _of_link(context, built, stem, [outputs["assembly"], outputs["ir"]])
            if built.link or not built.units:
                _resources(context, [built], [outputs["resources"]])
                continue
            units += built.units.to_list()
            compiled[outputs["resources"]] = built
            for group, files in shown.items():
                files.append(outputs[group])

        # A large HIP target has many thousands of these files, so each action serves all GPUs.
        if units:
            _of_compiles(context, units, shown)
    if compiled:
        _resources(context, compiled.values(), compiled.keys())
    return groups
