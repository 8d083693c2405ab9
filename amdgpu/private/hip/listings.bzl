"""The output groups `assembly`, `ir` and `resources` of a HIP target, with a file for each bundle and GPU."""

load("//amdgpu/private/actions:command.bzl", "contexts_as_json")
load("//amdgpu/private/actions:compile.bzl", "unit_inputs")
load("//amdgpu/private/actions:listings.bzl", "list_resources", "listings_of_link")
load("//amdgpu/private/model:target_id.bzl", "target_id")
load(":device_actions.bzl", "members_as_json", "run_hip_step")
load(":host_actions.bzl", "code_object_files", "pieces_as_json")

visibility("//...")

def _request_as_json(request):
    contexts = {}
    return json.encode(pieces_as_json(request.label, request.code) | {
        "clang": request.clang,
        "members": members_as_json(request.code.members, contexts),
        "options": request.options,
        "outputs": {gpu: file.path for gpu, file in request.outputs.items()},
    } | {"contexts": contexts_as_json(contexts)})

def _listings_of_source(actions, toolchain, support, label, code, names, options):
    outputs = {gpu: actions.declare_file(name) for gpu, name in names.items()}
    generic_libraries = [member.generic_isa for member in code.members if member.generic]
    run_hip_step(
        actions,
        toolchain,
        support,
        "hip_listing",
        struct(clang = toolchain.clang.executable.path, code = code, label = label, options = options, outputs = outputs),
        _request_as_json,
        inputs = depset(code_object_files(code) + generic_libraries, transitive = [unit_inputs(member.unit) for member in code.members]),
        outputs = outputs.values(),
        mnemonic = "AmdgpuListing",
        progress_message = "Writing %{output}",
    )
    return outputs.values()

def hip_listings(actions, *, toolchain, support, label, code, files, stem):
    """Declares the listings of one bundle. No default output needs them.

    Args:
      actions: `ctx.actions`.
      toolchain: `AmdgpuToolchainInfo`.
      support: `HipSupportInfo`.
      label: The library, for messages.
      code: What `device_code` returned.
      files: What `unpack_device_code` returned.
      stem: Starts the names of the outputs.

    Returns:
      A dict from the name of each output group to a list of files.
    """
    stems = {gpu: "%s.%s" % (stem, target_id.in_label(gpu)) for gpu in code.gpus}
    if code.members:
        assembly = _listings_of_source(actions, toolchain, support, label, code, {gpu: stems[gpu] + ".s" for gpu in stems}, ["-S"])
        ir = _listings_of_source(actions, toolchain, support, label, code, {gpu: stems[gpu] + ".ll" for gpu in stems}, ["-S", "-emit-llvm"])
    else:
        pairs = [listings_of_link(actions, toolchain, link.lto, stems[gpu]) for gpu, link in code.links.items()]
        assembly, ir = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    resources = [list_resources(actions, support.tool, toolchain, gpu, files[gpu], toolchain.llvm_version, stems[gpu]) for gpu in stems]
    return {"assembly": assembly, "ir": ir, "resources": resources}
