"""The rule behind `hip_library`: the host half, joined with the device half of each GPU."""

load("@rules_cc//cc:find_cc_toolchain.bzl", "find_cc_toolchain", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//amdgpu/private:context.bzl", "amdgpu_context", "short_label")
load("//amdgpu/private:providers.bzl", "DeviceTargetInfo", "HipDeviceInfo", "HipLibraryInfo")
load("//amdgpu/private/actions:bundle.bzl", "COMPRESS_ATTRS", "bundle_layout", "write_bundle", "write_stub")
load("//amdgpu/private/actions:check.bzl", "check_module", "check_options")
load("//amdgpu/private/actions:command.bzl", "flat", "hip_command")
load("//amdgpu/private/actions:hip_modules.bzl", "linked_module", "source_modules")
load("//amdgpu/private/actions:listings.bzl", "listings")
load("//amdgpu/private/actions:manifest.bzl", "write_hip_manifest")
load("//amdgpu/private/actions:run.bzl", "refuse")
load("//amdgpu/private/config:request.bzl", "PLANNER_ATTRS", "REQUEST_ATTRS", "plan_request", "policy_of", "split_by_gpu", "with_programs_families")
load("//amdgpu/private/model:selection.bzl", "parse_exact")
load("//amdgpu/private/rules/device:publish.bzl", "is_recorded")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE")
load(":coverage.bzl", "host_half_notes")
load(":graph.bzl", "hip_graph", "merge_graphs")
load(":host_half.bzl", "HOST_HALF_ATTRS", "host_half")
load(":host_link.bzl", "HOST_LINK_ATTRS", "host_providers", "prebuilt_archives")
load(":mismatches.bzl", "fail_on_mismatched_halves", "fail_on_uncovered_deps", "unmet_needs")
load(":sources.bzl", "read_sources", "source_attrs", "why_no_hip")

visibility("//...")

def _for_device_code(ctx):
    """As a dep of device code, a library is its headers, and with `rdc` its bitcode."""
    half = ctx.attr.code[0][HipDeviceInfo]
    if not half.code:
        return [half.cc_info]
    problems = unmet_needs(ctx.attr, short_label(ctx.label), half.build.target)
    return [half.cc_info, HipLibraryInfo(units = half.code.units, bitcode = half.code.bitcode, problems = problems)]

def _shipped(ctx, plan, bundle, files, sources):
    """Returns an item of `HipLibraryInfo.modules`."""
    optional = tuple(ctx.attr.optional_kernels)
    return struct(bundle = bundle, files = tuple(files.items()), label = ctx.label, optional_kernels = optional, skipped = tuple(plan.skipped.items()), sources = sources)

def _build(ctx, context, sources, cc, plan, manifest):
    """Returns the `UnitInfo` of the host halves, the stubs, `HipLibraryInfo` and the output groups."""
    attr, name = ctx.attr, ctx.label.name
    halves = [ctx.split_attr.code[gpu][HipDeviceInfo] for gpu in plan.code_objects]
    fail_on_mismatched_halves(halves, sources.hip, attr.rdc)
    command = hip_command(context, None, ctx.label, sources, cc, attr.rdc)
    links, archives = [], []
    if attr.rdc:
        deps = merge_graphs(None, attr.graph_deps)
        links, archives = [str(ctx.label)] + deps.links.to_list(), prebuilt_archives(sources.deps)
        modules = [linked_module(context, name, command, sources.hip, halves, deps.host_objects.to_list(), archives, attr.is_program)]
        staged = {source.short_path: [] for source in sources.hip}
    else:
        exact = parse_exact(attr.exact)[0]
        sharing = [half for half in halves if policy_of(ctx) != "exact" and half.build.target.processor.name not in exact]
        modules, staged = source_modules(context, name, (command, ctx.bin_dir.path), sources.hip, halves, sharing, bool(ctx.file.pch))
    write_hip_manifest(context, plan, staged, manifest)

    options = check_options(serves = plan.serves, named = plan.selectors, is_recorded = is_recorded(ctx), optional_kernels = attr.optional_kernels)
    layout = bundle_layout(context, attr, plan.code_objects, flat(command.trailing))
    stubs, shipped, groups = [], [], {group: [] for group in ["_validation", "assembly", "bundles", "code_objects", "ir", "resources"]}
    for module in [module for module in modules if module.code_objects or module.host_objects]:
        files = {built.target.id: built.file for built in module.code_objects}
        bundle = write_bundle(context, layout, files, module.stem)
        stubs.append(write_stub(context, command, module, bundle, links, archives))
        shipped.append(_shipped(ctx, plan, bundle, files, tuple(module.host_objects) or (str(ctx.label),)))
        own = {"_validation": check_module(context, module, module.stem, options), "bundles": [bundle], "code_objects": files.values()}
        for group, listed in (own | listings(context, module)).items():
            groups[group] += listed

    units = [unit for module in modules for unit in module.host_units]
    objects = [unit.output for unit in units]
    own = [pair for pair in modules[0].host_objects.items() if pair[1] in objects] if attr.rdc else []
    return units, stubs, HipLibraryInfo(host_halves = objects, host_objects = own, links = links[:1], modules = shipped), groups

def _refuse(ctx, plan, manifest, message):
    """As `_build`, with files that cannot be built, so that what depends on them is still analysed."""
    stub = ctx.actions.declare_file(ctx.label.name + ".o")
    refuse(ctx.actions, [stub, manifest], message)
    return [], [stub], HipLibraryInfo(modules = [_shipped(ctx, plan, stub, {gpu: stub for gpu in plan.code_objects}, (str(ctx.label),))]), {}

def _hip_library_impl(ctx):
    if ctx.attr._target[DeviceTargetInfo].processor:
        return _for_device_code(ctx)

    context, sources = amdgpu_context(ctx, ctx.attr.public_name), read_sources(ctx)
    plan = plan_request(ctx, context.label, folds = False)
    manifest = ctx.actions.declare_file(ctx.attr.public_name + ".manifest.json")
    missing = why_no_hip(context.toolchain)
    half = host_half(ctx, context, sources, find_cc_toolchain(ctx))
    units, stubs, own, groups = _refuse(ctx, plan, manifest, missing) if missing else _build(ctx, context, sources, half.cc, plan, manifest)
    notes = [host_half_notes(ctx, context, unit) for unit in units if half.has_notes]
    if ctx.attr.is_program and ctx.attr.families:
        fail_on_uncovered_deps(context.label, plan, merge_graphs(own, ctx.attr.graph_deps), merge_graphs(None, ctx.attr.dynamic_deps))
    output_groups = OutputGroupInfo(manifest = depset([manifest]), **{group: depset(files) for group, files in groups.items()})
    return host_providers(ctx, sources, half, [unit.output for unit in units], stubs, notes) + [own, output_groups]

hip_library_rule = rule(
    implementation = _hip_library_impl,
    attrs = source_attrs(with_programs_families) | HOST_HALF_ATTRS | HOST_LINK_ATTRS | COMPRESS_ATTRS | REQUEST_ATTRS | PLANNER_ATTRS | {
        "code": attr.label(cfg = split_by_gpu),
        "dynamic_deps": attr.label_list(aspects = [hip_graph]),
        "is_program": attr.bool(),
        "known_groups": attr.string(),
        "optional_kernels": attr.string_list(),
        "public_name": attr.string(),
        "_target": attr.label(default = "//amdgpu/private:device_target"),
    },
    fragments = ["cpp"],
    provides = [CcInfo],
    toolchains = [TOOLCHAIN_TYPE] + use_cc_toolchain(),
)
