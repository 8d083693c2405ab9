"""The rule behind `hip_library`. It plans, and declares every action of both halves. docs/design.md has the map."""

load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//amdgpu/private:context.bzl", "amdgpu_context")
load("//amdgpu/private:providers.bzl", "HipAttributesInfo", "HipBuildsInfo", "HipLibraryInfo")
load("//amdgpu/private/actions:bundle.bzl", "COMPRESS_ATTRS", "bundle_layout", "write_bundle")
load("//amdgpu/private/actions:check.bzl", "check_module", "check_options")
load("//amdgpu/private/actions:command.bzl", "flat")
load("//amdgpu/private/actions:hip_modules.bzl", "source_modules")
load("//amdgpu/private/actions:host_library.bzl", "host_tools")
load("//amdgpu/private/actions:languages.bzl", "missing_support")
load("//amdgpu/private/actions:listings.bzl", "listings")
load("//amdgpu/private/actions:manifest.bzl", "write_hip_manifest")
load("//amdgpu/private/actions:run.bzl", "refuse")
load("//amdgpu/private/actions:stub.bzl", "write_anchor", "write_stub")
load("//amdgpu/private/config:device_target.bzl", "wave_size")
load(
    "//amdgpu/private/config:request.bzl",
    "HOST_HALF",
    "PLANNER_ATTRS",
    "REQUEST_ATTRS",
    "plan_request",
    "policy_of",
    "required_features",
    "split_by_half",
    "to_programs_configuration",
)
load("//amdgpu/private/model:selection.bzl", "parse_exact", "parse_requires")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE")
load(":cc_library.bzl", "read_cc_library")
load(":device_link.bzl", "linked_module")
load(":graph.bzl", "hip_graph", "merge_graphs", "replaced_links")
load(":halves.bzl", "HALVES_ATTRS", "read_halves")
load(":host_halves.bzl", "HOST_HALVES_ATTRS", "compile_host_halves")
load(":host_link.bzl", "HOST_LINK_ATTRS", "exported_headers", "host_providers", "prebuilt_archives")
load(":selection.bzl", "fail_on_uncovered_deps", "lacking_gpus")

visibility("//...")

_OUTPUT_GROUPS = ["assembly", "bundles", "code_objects", "ir", "manifest", "resources"]

def _gpus(ctx, plan, halves):
    """Returns a struct for each code object of the plan, with all that its compiles need."""
    builds, requires = ctx.attr._builds[HipBuildsInfo].builds, parse_requires(required_features(ctx.attr))[0]
    exact, gpus = parse_exact(ctx.attr.exact)[0], []
    for code_object in plan.code_objects:
        build, index = builds[code_object, wave_size(code_object, requires)], halves.variant_of[code_object]
        gpus.append(struct(
            build = build,
            graph = halves.variants[index].graph,
            half = halves.variants[index].half,
            may_share = policy_of(ctx) != "exact" and build.target.processor.name not in exact,
            variant = index,
        ))
    return gpus

def _compile_device_code(ctx, context, halves, host_halves, gpus):
    """Returns the `modules`, the manifest's `work`, the `validations` and the `optional_kernels`; with `rdc`, also its `link` and `info`."""
    if not ctx.attr.rdc:
        each = source_modules(context, ctx.label.name, host_halves.batches, gpus)
        return struct(modules = each.modules, work = each.work, validations = each.validations, optional_kernels = ctx.attr.optional_kernels, link = None, info = None)
    linked = linked_module(ctx, context, halves, host_halves, gpus, prebuilt_archives(ctx.attr.deps[0]))
    return struct(
        modules = [linked.module] if linked.module.code_objects or linked.module.host_units else [],
        work = {unit.source.short_path: struct(staged = [], one_stage = {}) for unit in host_halves.units},
        validations = [],
        optional_kernels = linked.optional_kernels,
        link = linked.link,
        info = linked.info,
    )

def _ship(ctx, context, plan, device, host_command, lacking):
    """Checks and bundles each module. Returns their `stubs`, the `modules` of `HipLibraryInfo`, and the output `groups`."""
    options = check_options(serves = plan.serves, named = plan.selectors, optional_kernels = device.optional_kernels)
    layout = bundle_layout(context, ctx.attr, plan.code_objects, flat(host_command.trailing))
    stubs, shipped = [], []
    groups = {group: [] for group in _OUTPUT_GROUPS} | listings(context, device.modules)
    groups["_validation"] = list(device.validations)
    for module in device.modules:
        files = {built.target.id: built.file for built in module.code_objects}
        bundle = write_bundle(context, layout, files, module.stem)
        checked = check_module(context, module, module.stem, options)

        # A validation would force a device link that a later one replaces, so there the stub waits for the checks.
        waits = bool(device.link)
        stubs.append(write_stub(context, host_command, module, bundle, lacking = lacking, link = device.link, checked = checked if waits else []))
        shipped.append(struct(bundle = bundle, files = files))
        own = {"_validation": [] if waits else checked, "bundles": [bundle], "code_objects": files.values()}
        for group, listed in own.items():
            groups[group] += listed
    return struct(stubs = stubs, modules = shipped, groups = groups)

def _library_info(ctx, plan, **fields):
    defaults = {"gpus": [], "host_units": [], "link_stubs": [], "optional_kernels": [], "rdc": None}
    return HipLibraryInfo(label = ctx.label, partial = ctx.attr.partial, skipped = plan.skipped, **(defaults | fields))

def _build(ctx, context, plan, manifest):
    host = host_tools(ctx)
    halves = read_halves(ctx, context, host, plan.code_objects)
    gpus = _gpus(ctx, plan, halves)
    host_halves = compile_host_halves(ctx, context, host["cc_toolchain"], halves, gpus)
    device = _compile_device_code(ctx, context, halves, host_halves, gpus)
    write_hip_manifest(context, plan, device.work, manifest)
    lacking = lacking_gpus(ctx, context.toolchain, plan)
    shipped = _ship(ctx, context, plan, device, host_halves.command, lacking)

    link_stubs = shipped.stubs if ctx.attr.rdc else []
    own = _library_info(
        ctx,
        plan,
        context = struct(flags = context.flags, toolchain = context.toolchain),
        gpus = gpus,
        host_units = host_halves.units,
        link_stubs = link_stubs,
        modules = shipped.modules,
        optional_kernels = device.optional_kernels,
        rdc = device.info,
    )

    libraries = [own] + ctx.split_attr._attributes[HOST_HALF][HipAttributesInfo].graph.libraries.to_list()
    if ctx.attr.is_program:
        fail_on_uncovered_deps(context.label, plan, libraries, merge_graphs(ctx.attr.dynamic_deps).libraries.to_list())
    replaced = replaced_links(libraries)
    for_the_host = struct(
        # HIP launches a template from the first library that registers it, and shared libraries come first.
        is_static = ctx.attr.rdc or bool(lacking),
        anchor = write_anchor(context, host_halves.command, device.link, bool(link_stubs)) if ctx.attr.rdc else None,
        link_stubs = link_stubs,
        notes = host_halves.notes,
        objects = [unit.output for unit in host_halves.units] + ([] if ctx.attr.rdc else shipped.stubs),
        replaced = [stub for library in libraries if library.label in replaced for stub in library.link_stubs],
        runtimes = host_halves.runtimes,
    )
    groups = {group: depset(files) for group, files in (shipped.groups | {"manifest": [manifest]}).items()}
    return host_providers(ctx, host, for_the_host) + [own, OutputGroupInfo(**groups)]

def _refuse(ctx, plan, manifest, message):
    """As `_build`, with files that cannot be built, so that what depends on them is still analysed."""
    stub = ctx.actions.declare_file(ctx.label.name + ".o")
    refuse(ctx.actions, [stub, manifest], message)
    own = _library_info(ctx, plan, modules = [struct(bundle = stub, files = {gpu: stub for gpu in plan.code_objects})])
    for_the_host = struct(anchor = None, is_static = True, link_stubs = [], notes = [], objects = [stub], replaced = [], runtimes = [])
    groups = {group: depset([manifest if group == "manifest" else stub]) for group in _OUTPUT_GROUPS}
    return host_providers(ctx, host_tools(ctx), for_the_host) + [own, OutputGroupInfo(**groups)]

def _why_not_built(ctx, toolchain):
    if ctx.attr.side == "guard":
        return "this configuration only shows which deps select() on the GPU"
    lacking = missing_support(toolchain, "hip")
    return toolchain.problem or (lacking and "HIP needs " + lacking)

def _hip_library_impl(ctx):
    if ctx.attr.side == "device":
        return [CcInfo(compilation_context = exported_headers(ctx.attr.deps[0]))]  # for a device library's sources

    context = amdgpu_context(ctx, ctx.attr.public_name)
    plan = plan_request(ctx, context.label if ctx.attr.side == "host" else None, folds = False)
    manifest = ctx.actions.declare_file(ctx.attr.public_name + ".manifest.json")
    problem = _why_not_built(ctx, context.toolchain)
    return _refuse(ctx, plan, manifest, problem) if problem else _build(ctx, context, plan, manifest)

def _attributes_target(attributes, side):
    return Label(attributes) if side == "host" else None

hip_library_rule = rule(
    implementation = _hip_library_impl,
    attrs = HALVES_ATTRS | HOST_HALVES_ATTRS | HOST_LINK_ATTRS | COMPRESS_ATTRS | REQUEST_ATTRS | PLANNER_ATTRS | {
        # Its one `cc_library`, under the name that other rules' aspects follow.
        "deps": attr.label_list(aspects = [read_cc_library], cfg = to_programs_configuration),
        "attributes": attr.string(),
        "dynamic_deps": attr.label_list(aspects = [hip_graph]),
        "exports": attr.label(),
        "has_select": attr.bool(),
        "is_program": attr.bool(),
        "known_groups": attr.string(),
        "optional_kernels": attr.string_list(),
        "partial": attr.bool(),
        "public_name": attr.string(),
        "rdc": attr.bool(),
        "side": attr.string(values = ["device", "guard", "host"]),
        # Bazel runs the validations of all that a public attribute leads to, and the guard must build nothing.
        "_attributes": attr.label(default = _attributes_target, cfg = split_by_half),
        "_builds": attr.label(default = "//amdgpu/private:hip_builds"),
        "_flags": attr.label(default = "//amdgpu/private:flags_for_hip"),
    },
    fragments = ["cpp"],
    provides = [CcInfo],
    toolchains = [TOOLCHAIN_TYPE] + use_cc_toolchain(),
)
