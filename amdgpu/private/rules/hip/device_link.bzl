"""The module of a HIP target with `rdc`: one device link for each GPU, of its own code and that of its deps."""

load("//amdgpu/private:context.bzl", "short_label")
load("//amdgpu/private:providers.bzl", "ModuleInfo", "RdcInfo")
load("//amdgpu/private/actions:command.bzl", "device_command")
load("//amdgpu/private/actions:compile.bzl", "compile_source", "object_stem")
load("//amdgpu/private/actions:link.bzl", "link_code_object")
load("//amdgpu/private/config:request.bzl", "required_features")
load("//amdgpu/private/model:selection.bzl", "parse_requires")
load("//amdgpu/private/model:target_id.bzl", "target_id")

visibility("//...")

_UNMET = "%s needs %s, and is linked for %s without it. Give the target that links it the same `requires` and `wavefront_size`"
_UNPLANNED = "%s has a select(), and is not planned for %s in wave%d, for which %s links it. Give both the same `families` and `wavefront_size`"

def _key(target):
    return (target.id, target.wave)

def _compile(context, half, build, name):
    """Returns a value of `RdcInfo.compiled`."""
    units = []
    for batch in [batch for batch in half.batches if batch.sources]:
        command = device_command(context, half, batch.options, build)
        for source in batch.sources:
            units.append(compile_source(context, command, source, "%s.%s" % (object_stem(name, source), target_id.in_label(build.target.id))))
    return struct(units = units, bitcode = half.bitcode)

def _code_of_dep(context, dep, build, name):
    """The link chooses the GPU and the wave size. If the dep has not compiled for those, its sources are compiled here."""
    target = build.target
    has = [feature for feature in target.processor.capabilities if not feature.startswith("wavefrontsize")] + ["wavefrontsize%d" % target.wave]
    for feature in dep.rdc.needs:
        if feature not in has:
            fail(_UNMET % (short_label(dep.label), feature, target.id))
    if _key(target) in dep.rdc.compiled:
        return dep.rdc.compiled[_key(target)]
    if not dep.rdc.half:
        fail(_UNPLANNED % (short_label(dep.label), target.id, target.wave, context.label))
    return _compile(context, dep.rdc.half, build, "%s/_deps/%s/%s/%s" % (name, dep.label.workspace_name or "_", dep.label.package or "_", dep.label.name))

def _with_rdc(graph):
    return [library for library in graph.libraries.to_list() if library.rdc]

def _link(ctx, context, gpu, codes, archives):
    units = [unit for code in codes for unit in code.units]
    objects = [file for code in codes for file in [unit.output for unit in code.units] + code.bitcode]
    if not objects and not archives:
        return None
    return link_code_object(
        context,
        gpu.build,
        "%s.%s" % (ctx.label.name, target_id.in_label(gpu.build.target.id)),
        units = depset(units),
        objects = depset(objects),
        driver = device_command(context, gpu.half, gpu.half.batches[0].options, gpu.build),
        archives = archives,
        is_open = not ctx.attr.is_program,
    )

def linked_module(ctx, context, halves, host_halves, gpus, archives):
    """Declares the compiles and the links.

    Args:
      ctx: The context of the rule behind `hip_library`.
      context: See `amdgpu_context`.
      halves: What `read_halves` returned.
      host_halves: What `compile_host_halves` returned.
      gpus: In table order, structs of each GPU's `build`, `half` and `graph`.
      archives: The prebuilt archives among its deps.

    Returns:
      A struct of the `module`, the target's `RdcInfo` as `info`, the `link` for `write_stub`, and all `optional_kernels`.
    """
    name, compiled, code_objects = ctx.label.name, {}, []
    for gpu in gpus:
        own = _compile(context, gpu.half, gpu.build, name)
        compiled[_key(gpu.build.target)] = own
        inherited = [_code_of_dep(context, dep, gpu.build, name) for dep in _with_rdc(gpu.graph)]
        code_objects.append(_link(ctx, context, gpu, [own] + inherited, archives))
    code_objects = [built for built in code_objects if built]

    usual = halves.variants[0]
    deps = _with_rdc(usual.graph)
    replaces = [dep.label for dep in deps]
    host_units = host_halves.units + [unit for dep in deps for unit in dep.host_units]
    logs = [unit.log for built in code_objects for unit in built.units.to_list()] + [unit.log for unit in host_units]
    return struct(
        info = RdcInfo(
            compiled = compiled,
            half = None if ctx.attr.has_select else usual.half,
            needs = parse_requires(required_features(ctx.attr))[0] or [],
            replaces = replaces,
        ),
        link = struct(archives = archives, label = ctx.label, replaces = replaces),
        module = ModuleInfo(stem = name, code_objects = code_objects, host_units = host_units, logs = logs),
        optional_kernels = depset(ctx.attr.optional_kernels + [pattern for dep in deps for pattern in dep.optional_kernels]).to_list(),
    )
