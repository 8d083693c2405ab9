"""The actions that build the host half of a HIP source, and that join the halves.

The host half only refers to its bundle by a symbol, so it compiles beside the device half, and is not
compiled again for another selection. A small object file, the stub, defines that symbol.
"""

load("//amdgpu/private:providers.bzl", "UnitInfo")
load("//amdgpu/private/actions:bundle.bzl", "COMPRESS_OPTIONS", "DEVICE_LABEL", "HOST_LABEL", "bundler_environment")
load("//amdgpu/private/actions:check.bzl", "is_read_again", "target_as_json")
load("//amdgpu/private/actions:command.bzl", "COMMON_OPTIONS", "contexts_as_json", "units_as_json", "wave_size_macros")
load("//amdgpu/private/actions:compile.bzl", "file_arguments", "unit_inputs", "user_arguments")
load("//amdgpu/private/model:match.bzl", "full_forms")
load("//amdgpu/private/model:target_id.bzl", "target_id")
load(":device_actions.bzl", "run_hip_clang", "run_hip_step")

visibility("//...")

# What clang gave the host half while it still defined these macros.
_HOST_WAVE = 64

def host_unit(*, toolchain, support, source, context, copts, options):
    """Describes the compile of a source's host half, as `compile_unit` does for the other.

    Args:
      toolchain: `AmdgpuToolchainInfo`.
      support: `HipSupportInfo`.
      source: The file.
      context: The headers, defines and include folders.
      copts: The user's options.
      options: Those on which both halves agree.

    Returns:
      A struct.
    """

    # Position-independent code suits programs and shared libraries alike, so one compile serves both.
    own = COMMON_OPTIONS + ["--offload-host-only", "-fPIC"] + wave_size_macros(_HOST_WAVE) + toolchain.copts + options + support.host_options
    inputs = depset(transitive = [toolchain.hip_headers, support.files])
    return UnitInfo(source = source, language = "hip", context = context, toolchain_options = tuple(own), copts = tuple(copts), libraries = (), inputs = inputs)

def compile_host_half(actions, *, toolchain, support, unit, precompiled, stem):
    """Declares the compile of a source's host half.

    Args:
      actions: `ctx.actions`.
      toolchain: `AmdgpuToolchainInfo`.
      support: `HipSupportInfo`.
      unit: What `host_unit` returned.
      precompiled: The wrapper header, or None.
      stem: The output's name, without extension.

    Returns:
      A struct of `unit`, `output` and `depfile`.
    """
    output, depfile = actions.declare_file(stem + ".o"), actions.declare_file(stem + ".d")
    last = file_arguments(actions.args(), "hip", unit.source, output, depfile)
    run_hip_clang(
        actions,
        toolchain,
        support,
        precompiled,
        arguments = [actions.args().add_all(unit.toolchain_options)] + user_arguments(actions, unit.context, unit.copts) + [last],
        inputs = unit_inputs(unit),
        outputs = [output, depfile],
        mnemonic = "HipCompileHost",
        progress_message = "Compiling %s for the host" % unit.source.short_path,
    )
    return struct(unit = unit, output = output, depfile = depfile)

def device_code(*, gpus, targets, own, shared = [], compiles, members = [], links = {}):
    """Describes what goes into one bundle. _build/hip_pieces.py reads it.

    Args:
      gpus: Target IDs, in table order.
      targets: A dict from each of those, and from each generic that they may share, to `DeviceTargetInfo`.
      own: A dict from each GPU with an action of its own to a pair of its code object and depfile.
      shared: The folders from `compile_shared`, for the other GPUs.
      compiles: A dict from each GPU to its list of structs of `unit`, `output` (bitcode or None) and `depfile`.
      members: Without `rdc`, the one source's compile for each GPU, as `members_as_json` takes them.
      links: With `rdc`, a dict from each GPU to what `link_device_code` returned.

    Returns:
      A struct.
    """
    return struct(gpus = gpus, targets = targets, own = own, shared = shared, compiles = compiles, members = members, links = links)

def pieces_as_json(label, code):
    """Returns where the code objects of `device_code` are, as a value for `json.encode`."""
    return {
        "gpus": code.gpus,
        "label": label,
        "own": [{"depfile": depfile and depfile.path, "file": file.path, "id": gpu} for gpu, (file, depfile) in code.own.items()],
        "shared": [folder.path for folder in code.shared],
    }

def code_object_files(code):
    """Returns the files and folders that hold the code objects of `device_code`."""
    return [file for file, _ in code.own.values()] + code.shared

def _bundle_as_json(request):
    return json.encode(pieces_as_json(request.label, request.code) | request.fields | {
        "device_label": DEVICE_LABEL,
        "full_forms": {gpu: full_forms(gpu) for gpu in request.code.gpus},
        "host_label": HOST_LABEL,
    })

def bundle_device_code(actions, *, toolchain, support, label, code, host_objects, is_device_link, compress, stem):
    """Declares the bundle, and the stub that holds it.

    Args:
      actions: `ctx.actions`.
      toolchain: `AmdgpuToolchainInfo`.
      support: `HipSupportInfo`.
      label: The library, for messages.
      code: What `device_code` returned.
      host_objects: A dict from the name of each source in the bundle to its host half.
      is_device_link: Whether other bundles may hold some of those sources too.
      compress: Whether to compress the bundle.
      stem: Starts the names of the outputs.

    Returns:
      A struct of `bundle`, `stub` and `record`, a JSON file of which GPUs share a code object.
    """
    outputs = {key: actions.declare_file(stem + end) for key, end in {"bundle": ".hipfb", "record": ".shared.json", "stub": ".hipfb.o"}.items()}
    env, objcopy = bundler_environment(actions, stem) if compress else (None, None)
    fields = {key: file.path for key, file in outputs.items()} | {
        "assembler": [toolchain.clang.executable.path, "--no-default-config"] + [option for option in support.options if option.startswith("--target=")],
        "bundler": [toolchain.bundler.executable.path] + COMPRESS_OPTIONS if compress else None,
        "env": env,
        "host_objects": {name: file.path for name, file in host_objects.items()},
        "is_device_link": is_device_link,
        "script": support.scripts["bundle.sh"].path,
    }
    run_hip_step(
        actions,
        toolchain,
        support,
        "hip_bundle",
        struct(label = label, code = code, fields = fields),
        _bundle_as_json,
        inputs = code_object_files(code) + host_objects.values(),
        outputs = outputs.values(),
        tools = [toolchain.bundler, objcopy] if compress else [support.scripts["bundle.sh"]],
        mnemonic = "HipBundle",
        progress_message = "Bundling %{output}",
    )
    return struct(**outputs)

def _unpack_as_json(request):
    return json.encode(pieces_as_json(request.label, request.code) | {"outputs": {gpu: file.path for gpu, file in request.files.items()}})

def unpack_device_code(actions, *, toolchain, support, label, code, stem):
    """Declares a copy of each GPU's code object, which is made only if something asks for it.

    Args:
      actions: `ctx.actions`.
      toolchain: `AmdgpuToolchainInfo`.
      support: `HipSupportInfo`.
      label: The library, for messages.
      code: What `device_code` returned.
      stem: Starts the names of the outputs.

    Returns:
      A dict from each GPU's target ID to its file.
    """
    files = {gpu: actions.declare_file("%s.%s.hsaco" % (stem, target_id.in_label(gpu))) for gpu in code.gpus}
    if files:
        request = struct(label = label, code = code, files = files)
        run_hip_step(actions, toolchain, support, "hip_unpack", request, _unpack_as_json, inputs = code_object_files(code), outputs = files.values(), mnemonic = "HipUnpack")
    return files

def _check_as_json(request):
    contexts, code = {}, request.code
    return json.encode(pieces_as_json(request.label, code) | {
        "clang": request.clang,
        "generated": {gpu: link.generated.path for gpu, link in code.links.items()},
        "host_units": units_as_json(request.host_compiles, contexts),
        "is_strict": request.is_strict,
        "output": request.output.path,
        "targets": {name: target_as_json(target) for name, target in code.targets.items()},
        "units": {gpu: units_as_json(compiles, contexts) for gpu, compiles in code.compiles.items()},
    } | {"contexts": contexts_as_json(contexts)})

def check_device_code(actions, *, toolchain, support, label, code, host_compiles, stem):
    """Declares the validation of one bundle.

    Args:
      actions: `ctx.actions`.
      toolchain: `AmdgpuToolchainInfo`.
      support: `HipSupportInfo`.
      label: The library, for messages.
      code: What `device_code` returned.
      host_compiles: What `compile_host_half` returned for its sources.
      stem: Starts the name of the output.

    Returns:
      The file for the output group `_validation`.
    """
    output = actions.declare_file(stem + ".checked")
    compiles = [each for compiles in code.compiles.values() for each in compiles]
    read = [each.output for each in compiles] + [each.depfile for each in compiles + host_compiles] + [depfile for _, depfile in code.own.values()]
    run_hip_step(
        actions,
        toolchain,
        support,
        "hip_check",
        struct(clang = toolchain.clang.executable.path, code = code, host_compiles = host_compiles, is_strict = support.checks == "strict", label = label, output = output),
        _check_as_json,
        inputs = depset(
            code_object_files(code) + [link.generated for link in code.links.values()] + [file for file in read if file],
            transitive = [unit_inputs(each.unit) for each in compiles if is_read_again(each.unit)],
        ),
        outputs = [output],
        mnemonic = "AmdgpuCheck",
        progress_message = "Checking %{label}",
    )
    return output

def _manifest_as_json(request):
    records = {source: file.path for source, file in request.records.items()}
    return json.encode({"label": request.label, "output": request.output.path, "plan": request.plan, "records": records})

def write_hip_manifest(actions, *, toolchain, support, label, plan, records, output):
    """Declares the manifest.

    Args:
      actions: `ctx.actions`.
      toolchain: `AmdgpuToolchainInfo`.
      support: `HipSupportInfo`.
      label: The library, for messages.
      plan: The keys that are known before the build.
      records: A dict from each source to the `record` of its bundle.
      output: The file.
    """
    request = struct(label = label, output = output, plan = plan, records = records)
    run_hip_step(actions, toolchain, support, "hip_manifest", request, _manifest_as_json, inputs = records.values(), outputs = [output], mnemonic = "HipManifest")
