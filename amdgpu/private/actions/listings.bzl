"""Shows what is in a code object: its assembly, its IR and its kernels' resources.

No default output needs these actions, so they run only for their output groups.
"""

load("//amdgpu/private/model:table.bzl", "TABLE")
load("//amdgpu/private/model:target_id.bzl", "target_id")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE")
load(":compile.bzl", "unit_arguments", "unit_inputs")
load(":link.bzl", "code_generation_arguments")
load(":run.bzl", "refuse", "run_build_tool", "run_llvm")

visibility("//...")

# What tools/amdgpu_targets/_formats/resources.py needs to know of a processor.
_FACTS = [
    "elf_mach",
    "lds_bytes",
    "lds_granule",
    "max_waves_per_eu",
    "sgpr_addressable",
    "sgpr_granule",
    "sgpr_total",
    "vgpr_block",
    "vgpr_granule",
    "vgpr_total",
    "wave_sizes",
    "wgp_mode",
]

_NO_PYTHON = "the output group `resources` needs Python, which --@amdgpu_targets//:checks=off turns off; drop that flag"

def measured_as_json(name, file, llvm = None):
    """Describes a code object to the build tool.

    Args:
      name: Its target ID.
      file: The code object.
      llvm: The release that built it, or None to go by what the file says.

    Returns:
      A value for `json.encode`.
    """
    processor = TABLE.processors[target_id.split(name)[0]]

    # In a HIP target, a GPU's file may hold code that it shares through its generic.
    candidates = [TABLE.processors[each] for each in [processor.name, processor.generic] if each]
    return {"facts": [{key: getattr(each, key) for key in _FACTS} for each in candidates], "file": file.path, "gpus": processor.members, "id": name, "llvm": llvm}

def _request_as_json(request):
    name, file, llvm, output = request
    return json.encode({"code_object": measured_as_json(name, file, llvm), "label": file.short_path, "output": output.path})

def list_resources(actions, tool, toolchain, name, file, llvm, stem):
    """Declares `<stem>.resources.json`.

    A library and its target for one code object both declare it, so the action knows of neither.

    Args:
      actions: `ctx.actions`.
      tool: `BuildToolInfo`, or None if the build may not use Python.
      toolchain: `AmdgpuToolchainInfo`, or None in a rule that has none.
      name: The target ID of the code object.
      file: The code object.
      llvm: The release that built it, or None to go by what the file says.
      stem: The output's name, without extensions.

    Returns:
      The file.
    """
    output = actions.declare_file(stem + ".resources.json")
    if not tool:
        refuse(actions, [output], _NO_PYTHON)
        return output
    run_build_tool(
        actions,
        tool,
        "list_resources",
        (name, file, llvm, output),
        _request_as_json,
        inputs = [file],
        outputs = [output],
        toolchain = TOOLCHAIN_TYPE if toolchain else None,
        mnemonic = "AmdgpuResources",
        progress_message = "Writing %{output}",
    )
    return output

def _assembly_source(actions, toolchain, target, compiled, name):
    if compiled.unit.language == "assembler":
        return compiled.unit.source
    output = actions.declare_file(name)
    last = actions.args().add_all(["-E", "-P", "-x", compiled.unit.language, compiled.unit.source, "-o", output])
    run_llvm(
        actions,
        toolchain,
        toolchain.clang,
        arguments = unit_arguments(actions, compiled.unit, target) + [last],
        inputs = unit_inputs(compiled.unit),
        outputs = [output],
        tools = [toolchain.compiler_files],
        is_local = compiled.is_local,
        mnemonic = "AmdgpuPreprocess",
        progress_message = "Preprocessing %{output}",
    )
    return output

def listings_of_link(actions, toolchain, lto, stem, sources = []):
    """Declares the assembly and the IR that a link generates. One run of its LTO gives both.

    Args:
      actions: `ctx.actions`.
      toolchain: `AmdgpuToolchainInfo`.
      lto: The link's `code_generation`.
      stem: The outputs' name, without extension.
      sources: Files of assembly to append.

    Returns:
      The two files.
    """
    assembly, ir = actions.declare_file(stem + ".s"), actions.declare_file(stem + ".ll")
    args = actions.args().add_all([assembly, ir, toolchain.clang.executable] + sources + ["--", toolchain.lld.executable])
    run_llvm(
        actions,
        toolchain,
        lto.build.support["listing.sh"],
        arguments = [code_generation_arguments(args, lto)],
        inputs = depset(sources, transitive = [lto.inputs]),
        outputs = [assembly, ir],
        tools = [toolchain.clang, toolchain.lld, toolchain.files],
        mnemonic = "AmdgpuListing",
        progress_message = "Writing %{output}",
    )
    return assembly, ir

def listings(actions, *, tool, toolchain, library, code_objects, files):
    """Declares the listings of a library.

    Args:
      actions: `ctx.actions`.
      tool: `BuildToolInfo`, or None if the build may not use Python.
      toolchain: `AmdgpuToolchainInfo`, or None in a rule that has none.
      library: Starts the names of the outputs.
      code_objects: A list of `CodeObjectInfo`. A prebuilt one has no assembly or IR.
      files: A dict from each of their target IDs to its public file.

    Returns:
      A dict from the name of each output group to its depset.
    """
    groups = {"assembly": [], "ir": [], "resources": []}
    for built in code_objects:
        stem = "%s.%s" % (library, target_id.in_label(built.target.id))
        if not built.file:
            for listed in groups.values():
                listed.append(files[built.target.id])  # whose action says why it cannot be built
            continue
        groups["resources"].append(list_resources(actions, tool, toolchain, built.target.id, built.file, toolchain.llvm_version if built.link else None, stem))
        if built.link:
            by_hand = [each for each in built.code.units.to_list() if each.unit.language.startswith("assembler")]
            sources = [
                _assembly_source(actions, toolchain, built.target, each, "_listings/%s.%d.s" % (stem, index))
                for index, each in enumerate(by_hand)
            ]
            assembly, ir = listings_of_link(actions, toolchain, built.link, stem, sources)
            groups["assembly"].append(assembly)
            groups["ir"].append(ir)
    return {group: depset(listed) for group, listed in groups.items()}
