"""The actions that build the device half of HIP sources."""

load("//amdgpu/private/actions:command.bzl", "contexts_as_json", "library_options", "units_as_json")
load("//amdgpu/private/actions:compile.bzl", "depfile_options", "file_arguments", "unit_arguments", "unit_inputs")
load("//amdgpu/private/actions:link.bzl", "code_generation", "code_generation_arguments")
load("//amdgpu/private/actions:run.bzl", "run_build_tool", "run_llvm")
load("//amdgpu/private/model:target_id.bzl", "target_id")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE")

visibility("//...")

def run_hip_step(actions, toolchain, support, step, request, to_json, *, tools = [], **kwargs):
    """Declares a step of the build tool that may run clang. The arguments are as for `run_build_tool`."""
    run_build_tool(
        actions,
        support.tool,
        step,
        request,
        to_json,
        tools = [toolchain.clang, toolchain.compiler_files] + tools,
        execution_requirements = toolchain.execution_requirements,
        toolchain = TOOLCHAIN_TYPE,
        **kwargs
    )

def run_hip_clang(actions, toolchain, support, precompiled, *, arguments, inputs, tools = [], **kwargs):
    """Declares a run of clang, with the wrapper header `precompiled` or None. The rest is as for `run_llvm`."""
    run_llvm(
        actions,
        toolchain,
        support.scripts["try_precompiled.sh"] if precompiled else toolchain.clang,
        arguments = ([precompiled.path, toolchain.clang.executable.path] if precompiled else []) + arguments,
        inputs = depset([precompiled], transitive = [inputs]) if precompiled else inputs,
        tools = [toolchain.clang, toolchain.compiler_files] + tools,
        **kwargs
    )

def compile_for_one_gpu(actions, *, toolchain, support, target, unit, precompiled = None, stem):
    """Declares the compile of a source to a code object, which is what plain clang runs for each GPU.

    Args:
      actions: `ctx.actions`.
      toolchain: `AmdgpuToolchainInfo`.
      support: `HipSupportInfo`.
      target: `DeviceTargetInfo`.
      unit: What `compile_unit` returned.
      precompiled: The wrapper header for this GPU, or None.
      stem: The output's name, without extension.

    Returns:
      A struct of `unit`, `output` and `depfile`.
    """
    output, depfile = actions.declare_file(stem + ".hsaco"), actions.declare_file(stem + ".d")
    last = file_arguments(actions.args(), "hip", unit.source, output, depfile)
    run_hip_clang(
        actions,
        toolchain,
        support,
        precompiled,
        arguments = unit_arguments(actions, unit, target) + [last],
        inputs = unit_inputs(unit),
        outputs = [output, depfile],
        tools = [toolchain.lld],
        mnemonic = "HipCompile",
        progress_message = "Compiling %s for %s" % (unit.source.short_path, target.id),
    )
    return struct(unit = unit, output = output, depfile = depfile)

def _relocatable_as_json(request):
    contexts, compile = {}, request.compile
    return json.encode({
        "clang": request.clang,
        "id": request.id,
        "label": request.label,
        "options": library_options(compile.unit.libraries) + depfile_options(compile.depfile) + ["-emit-llvm", "-c"],
        "output": compile.output.path,
        "unit": units_as_json([compile], contexts)[0],
    } | {"contexts": contexts_as_json(contexts)})

def compile_relocatable(actions, *, toolchain, support, label, target, unit, stem):
    """Declares the compile of a source to bitcode, for a device link.

    Args:
      actions: `ctx.actions`.
      toolchain: `AmdgpuToolchainInfo`.
      support: `HipSupportInfo`.
      label: The library, for messages.
      target: `DeviceTargetInfo`.
      unit: What `compile_unit` returned.
      stem: The output's name, without extension.

    Returns:
      A struct of `unit`, `output` and `depfile`.
    """
    compile = struct(unit = unit, output = actions.declare_file(stem + ".bc"), depfile = actions.declare_file(stem + ".d"))
    run_hip_step(
        actions,
        toolchain,
        support,
        "hip_relocatable",
        struct(clang = toolchain.clang.executable.path, compile = compile, id = target.id, label = label),
        _relocatable_as_json,
        inputs = unit_inputs(unit),
        outputs = [compile.output, compile.depfile],
        mnemonic = "HipCompile",
        progress_message = "Compiling %s for %s" % (unit.source.short_path, target.id),
    )
    return compile

def link_device_code(actions, *, toolchain, support, build, name, compiles, copts, linkopts, is_final):
    """Declares the device link for one GPU.

    Args:
      actions: `ctx.actions`.
      toolchain: `AmdgpuToolchainInfo`.
      support: `HipSupportInfo`.
      build: `DeviceBuildInfo`.
      name: Starts the names of the outputs.
      compiles: What `compile_relocatable` returned for each source, of this target and of its deps.
      copts: Compiler options, of which the last `-O` counts.
      linkopts: Options for ld.lld.
      is_final: Whether it is a program's link, after which nothing can define a missing symbol.

    Returns:
      A struct of `file`, `generated` (the folder of the object files that LTO wrote), `compiles` and
      `lto`, which is its `code_generation`.
    """
    output, generated = actions.declare_file(name + ".hsaco"), actions.declare_directory(name + ".lto")
    objects = depset([each.output for each in compiles])
    lto = code_generation(build = build, objects = objects, copts = copts, options = ["--plugin-opt=-amdgpu-internalize-symbols"] + linkopts)
    args = code_generation_arguments(actions.args(), lto, generated).add("-o", output)
    run_llvm(
        actions,
        toolchain,
        toolchain.lld if is_final else support.scripts["link_if_complete.sh"],
        arguments = ([] if is_final else [output.path, toolchain.lld.executable.path]) + [args],
        inputs = lto.inputs,
        outputs = [output, generated],
        tools = [toolchain.lld, toolchain.files],
        mnemonic = "HipDeviceLink",
        progress_message = "Linking %s for %s" % (name.removesuffix(".code"), build.target.id),
    )
    return struct(file = output, generated = generated, compiles = compiles, lto = lto)

def members_as_json(members, contexts):
    """Describes one source's compile for each of some GPUs. _build/hip_units.py reads it.

    Args:
      members: Structs of `id`, `unit`, `bin_dir` and `isa`; and of `generic` and `generic_isa`, which are
        None for a GPU that shares nothing.
      contexts: As for `units_as_json`.

    Returns:
      A value for `json.encode`.
    """
    return [
        {
            "bin_dir": member.bin_dir,
            "generic": member.generic,
            "generic_libraries": library_options([member.generic_isa or file if file == member.isa else file for file in member.unit.libraries]),
            "id": member.id,
            "libraries": library_options(member.unit.libraries),
            "unit": units_as_json([struct(unit = member.unit, output = None, depfile = None)], contexts)[0],
        }
        for member in members
    ]

def _group_as_json(request):
    contexts = {}
    members = members_as_json(request.members, contexts)
    return json.encode({
        "clang": request.clang,
        "contexts": contexts_as_json(contexts),
        "groups": request.groups.path,
        "label": request.label,
        "leader": request.leader,
        "members": members,
        "output": request.output.path,
        "precompiled": request.precompiled and request.precompiled.path,
    })

def compile_shared(actions, *, toolchain, support, label, members, precompiled, stem):
    """Declares the compiles of a source for GPUs that may share one. See _build/hip_group.py.

    Args:
      actions: `ctx.actions`.
      toolchain: `AmdgpuToolchainInfo`.
      support: `HipSupportInfo`.
      label: The library, for messages.
      members: As for `members_as_json`, all with the same generic.
      precompiled: The wrapper header for the first of them, or None.
      stem: Starts the names of the outputs.

    Returns:
      One folder for each GPU.
    """
    generic, source = members[0].generic, members[0].unit.source.short_path
    groups = actions.declare_file("%s.%s.json" % (stem, target_id.in_label(generic)))
    inputs = depset([members[0].generic_isa], transitive = [unit_inputs(member.unit) for member in members])
    request = dict(clang = toolchain.clang.executable.path, groups = groups, label = label, members = members)
    run_hip_step(
        actions,
        toolchain,
        support,
        "hip_group",
        struct(leader = None, output = groups, precompiled = None, **request),
        _group_as_json,
        inputs = inputs,
        outputs = [groups],
        mnemonic = "HipGroup",
        progress_message = "Comparing %s among the GPUs of %s" % (source, generic),
    )
    folders = []
    for member in members:
        header = precompiled if member == members[0] else None
        folders.append(actions.declare_directory("%s.%s" % (stem, target_id.in_label(member.id))))
        run_hip_step(
            actions,
            toolchain,
            support,
            "hip_compile",
            struct(leader = member.id, output = folders[-1], precompiled = header, **request),
            _group_as_json,
            inputs = depset([groups, header] if header else [groups], transitive = [inputs]),
            outputs = folders[-1:],
            tools = [toolchain.lld],
            mnemonic = "HipCompileShared",
            progress_message = "Compiling %s for %s" % (source, member.id),
        )
    return folders
