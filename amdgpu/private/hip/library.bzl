"""The rule behind `hip_library`: the host half, joined with the device half of each GPU."""

load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//amdgpu/private:providers.bzl", "DeviceTargetInfo")
load("//amdgpu/private/actions:bundle.bzl", "NO_BUNDLER")
load("//amdgpu/private/actions:host_library.bzl", "host_tools", "library_of_objects")
load("//amdgpu/private/actions:run.bzl", "refuse")
load("//amdgpu/private/config:request.bzl", "PLANNER_ATTRS", "REQUEST_ATTRS", "folded_plan", "plan_request", "required_features", "split_by_gpu")
load("//amdgpu/private/model:plan.bzl", "plan_as_dict")
load("//amdgpu/private/model:selection.bzl", "parse_requires")
load("//amdgpu/private/rules:attributes.bzl", "object_stem", "read_defines", "read_options")
load("//amdgpu/private/rules:bundle.bzl", "fail_on_bundle_conflict")
load("//amdgpu/private/rules:publish.bzl", "MANIFEST_FORMAT", "short_label")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE", "find_toolchain")
load(":graph.bzl", "merge_graphs")
load(":host_actions.bzl", "bundle_device_code", "check_device_code", "compile_host_half", "host_unit", "unpack_device_code", "write_hip_manifest")
load(":listings.bzl", "hip_listings")
load(":modules.bzl", "code_of_device_link", "code_of_source", "precompile_for_gpus", "sharing_groups")
load(":precompiled.bzl", "is_worth_precompiling", "precompile_wrapper")
load(":providers.bzl", "HipDeviceInfo", "HipLibraryInfo", "HipSupportInfo")
load(":sources.bzl", "HOST_ONLY_EXTENSIONS", "SOURCE_ATTRS", "options_of_both_halves", "read_sources", "source_name", "why_no_hip")

visibility("//...")

def _unmet_needs(ctx, target):
    """Another target's device link chose the GPU and the wave size, and they may not suit this library."""
    needed = parse_requires(required_features(ctx.attr))[0] or []
    has = [name for name in target.processor.capabilities if not name.startswith("wavefrontsize")] + ["wavefrontsize%d" % target.wave]
    fix = "Give the target that links it the same `requires` and `wavefront_size`"
    return ["%s needs %s, and is linked for %s without it. %s" % (short_label(ctx.label), name, target.id, fix) for name in needed if name not in has]

def _for_device_code(ctx):
    """As a dep of device code, a library is its headers, and with `rdc` its bitcode."""
    half = ctx.attr.code[0][HipDeviceInfo]
    return [half.headers, HipLibraryInfo(
        compiles = half.compiles.values() if ctx.attr.rdc else [],
        host_objects = [],
        modules = [],
        problems = _unmet_needs(ctx, half.build.target) if ctx.attr.rdc else [],
    )]

def _fail_on_mismatch(halves, sources, rdc):
    wanted = sorted([source.short_path for source in sources])
    for gpu, half in halves.items():
        if half.problem:
            fail(half.problem)
        if not rdc and sorted(half.compiles) != wanted:
            fail(("`srcs` is %s for %s and %s for the host. A source's halves go together, so choose inside it with " +
                  "#if, or set `rdc = True`") % (sorted(half.compiles), gpu, wanted))
    fail_on_bundle_conflict(halves.keys())

def _finish_module(ctx, common, code, host_compiles, host_objects, stem):
    """Declares all that follows the compiles of one bundle."""
    joined = bundle_device_code(ctx.actions, code = code, host_objects = host_objects, is_device_link = ctx.attr.rdc, compress = ctx.attr.compress, stem = stem, **common)
    is_checked = common["support"].checks != "off"
    files = unpack_device_code(ctx.actions, code = code, stem = stem, **common)
    return struct(
        bundle = joined.bundle,
        files = files,
        groups = hip_listings(ctx.actions, code = code, files = files, stem = stem, **common) | {
            "_validation": [check_device_code(ctx.actions, code = code, host_compiles = host_compiles, stem = stem, **common)] if is_checked else [],
            "bundles": [joined.bundle],
            "code_objects": files.values(),
        },
        record = joined.record,
        sources = tuple(host_objects),
        stub = joined.stub,
    )

def _build_hip(ctx, toolchain, support, sources, plan, manifest):
    """Returns a dict from each source's name to its host half, and the list of modules."""
    halves = {gpu: ctx.split_attr.code[gpu][HipDeviceInfo] for gpu in plan.code_objects}
    _fail_on_mismatch(halves, sources.hip, ctx.attr.rdc)
    common = {"label": short_label(ctx.label), "support": support, "toolchain": toolchain}
    groups = sharing_groups(toolchain, folded_plan(ctx), halves)

    units = [
        host_unit(
            toolchain = toolchain,
            support = support,
            source = source,
            context = sources.context,
            copts = sources.copts,
            options = options_of_both_halves(toolchain, support, ctx.label, source, ctx.attr.rdc),
        )
        for source in sources.hip
    ]
    for_host, for_gpus = None, {}
    if is_worth_precompiling(toolchain, support, sources):
        stem = "_objs/%s/wrapper" % ctx.label.name
        for_host = precompile_wrapper(ctx.actions, unit = units[0], stem = stem, **common)

        # Whoever asks for exact code gets plain clang's very command.
        if groups and not ctx.attr.rdc:
            for_gpus = precompile_for_gpus(ctx.actions, halves = halves, groups = groups, with_others = not ctx.attr.exact, source = sources.hip[0], stem = stem, **common)

    compiles, modules, records = {}, [], {}
    for source, unit in zip(sources.hip, units):
        name, stem = source_name(ctx.label, source), object_stem(ctx.label.name, source)
        compiles[name] = compile_host_half(ctx.actions, toolchain = toolchain, support = support, unit = unit, precompiled = for_host, stem = stem)
        if not ctx.attr.rdc:
            code = code_of_source(ctx.actions, halves = halves, groups = groups, precompiled = for_gpus, source = source, stem = stem, **common)
            modules.append(_finish_module(ctx, common, code, [compiles[name]], {name: compiles[name].output}, stem))
            records[source.short_path] = modules[-1].record

    objects = {name: each.output for name, each in compiles.items()}
    linked = objects | dict(merge_graphs(None, ctx.attr.rdc_deps).host_objects.to_list())
    if ctx.attr.rdc and linked:
        modules.append(_finish_module(ctx, common, code_of_device_link(halves), compiles.values(), linked, ctx.label.name))
        records = {source.short_path: modules[-1].record for source in sources.hip}
    write_hip_manifest(ctx.actions, plan = plan_as_dict(plan) | {"format": MANIFEST_FORMAT}, records = records, output = manifest, **common)
    return objects, modules

def _refuse_hip(ctx, plan, manifest, message):
    """As `_build_hip`, with files that cannot be built, so that what depends on them is still analysed."""
    stub = ctx.actions.declare_file(ctx.label.name + ".o")
    refuse(ctx.actions, [stub, manifest], message)
    return {}, [struct(bundle = stub, files = {gpu: stub for gpu in plan.code_objects}, groups = {}, sources = (str(ctx.label),), stub = stub)]

def _compile_plain_sources(ctx, host, sources):
    """C and assembly have no device half, and go to the `cc` toolchain."""
    files = [file for file in ctx.files.srcs if file.extension in HOST_ONLY_EXTENSIONS]
    return [cc_common.compile(
        name = ctx.label.name + ".plain",
        srcs = files,
        private_hdrs = sources.headers,
        compilation_contexts = [dep[CcInfo].compilation_context for dep in [ctx.attr.interface] + ctx.attr.implementation_deps],
        local_defines = read_defines(ctx, "local_defines"),
        user_compile_flags = read_options(ctx, "copts") + read_options(ctx, "conlyopts"),
        additional_inputs = ctx.files.additional_compiler_inputs,
        **host
    )[1]] if files else []

def _libraries(ctx, host, objects, stubs, plain):
    if not ctx.attr.rdc:
        return library_of_objects(host, ctx.label.name, objects + stubs, plain, alwayslink = ctx.attr.alwayslink, is_static = ctx.attr.linkstatic)

    # The device link of a target that depends on this one holds this code too, and comes first in the
    # host's link. So this stub is in an archive of its own, from which the linker then takes nothing.
    return (
        library_of_objects(host, ctx.label.name, objects, plain, alwayslink = ctx.attr.alwayslink, is_static = True) +
        library_of_objects(host, ctx.label.name + ".device", stubs, [], alwayslink = ctx.attr.is_program, is_static = True)
    )

def _hip_library_impl(ctx):
    if ctx.attr._target[DeviceTargetInfo].processor:
        return _for_device_code(ctx)

    toolchain, host, sources = find_toolchain(ctx), host_tools(ctx), read_sources(ctx)
    plan = plan_request(ctx, ctx.label, never_fold = True)
    manifest = ctx.actions.declare_file(ctx.attr.public_name + ".manifest.json")
    missing = why_no_hip(toolchain) or (NO_BUNDLER if ctx.attr.compress and not toolchain.bundler else None)
    if missing:
        objects, modules = _refuse_hip(ctx, plan, manifest, missing)
    else:
        objects, modules = _build_hip(ctx, toolchain, ctx.attr._support[HipSupportInfo], sources, plan, manifest)

    libraries = _libraries(ctx, host, objects.values(), [module.stub for module in modules], _compile_plain_sources(ctx, host, sources))
    deps = [ctx.attr.interface] + ctx.attr.implementation_deps
    own = cc_common.create_linker_input(
        owner = ctx.label,
        libraries = depset(libraries),
        user_link_flags = read_options(ctx, "linkopts"),
        additional_inputs = depset(ctx.files.additional_linker_inputs),
    )
    inherited = [dep[CcInfo].linking_context.linker_inputs for dep in deps]
    runfiles = ctx.runfiles(ctx.files.data).merge_all([dep[DefaultInfo].default_runfiles for dep in deps + ctx.attr.data])
    return [
        CcInfo(
            compilation_context = ctx.attr.interface[CcInfo].compilation_context,
            linking_context = cc_common.create_linking_context(linker_inputs = depset([own], transitive = inherited, order = "topological")),
        ),
        DefaultInfo(files = depset([library.pic_static_library or library.static_library for library in libraries]), runfiles = runfiles),
        HipLibraryInfo(
            compiles = [],
            host_objects = objects.items() if ctx.attr.rdc else [],
            modules = [
                struct(bundle = m.bundle, files = tuple(m.files.items()), label = ctx.label, skipped = tuple(plan.skipped.items()), sources = m.sources)
                for m in modules
            ],
            problems = [],
        ),
        OutputGroupInfo(manifest = depset([manifest]), **{
            group: depset([file for module in modules for file in module.groups[group]])
            for group in (modules[0].groups if modules else [])
        }),
    ]

hip_library_rule = rule(
    implementation = _hip_library_impl,
    attrs = SOURCE_ATTRS | REQUEST_ATTRS | PLANNER_ATTRS | {
        "additional_linker_inputs": attr.label_list(allow_files = True),
        "linkopts": attr.string_list(),
        "alwayslink": attr.bool(),
        "code": attr.label(cfg = split_by_gpu),
        "compress": attr.bool(),
        "conlyopts": attr.string_list(),
        "data": attr.label_list(allow_files = True),
        "is_program": attr.bool(),
        "known_groups": attr.string(),
        "linkstatic": attr.bool(),
        "public_name": attr.string(),
        "_target": attr.label(default = "//amdgpu/private:device_target"),
    },
    fragments = ["cpp"],
    provides = [CcInfo],
    toolchains = [TOOLCHAIN_TYPE] + use_cc_toolchain(),
)
