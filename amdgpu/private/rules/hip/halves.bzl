"""Works out what a HIP target compiles, and with which options, for the host and for each GPU.

The options are those of its `cc_library`. Where a `select()` gives a GPU other attributes than the host,
that GPU's values take the place of the host's in the same command.
"""

load("@rules_cc//cc:action_names.bzl", "CPP_COMPILE_ACTION_NAME")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//amdgpu/private:providers.bzl", "CcLibraryInfo", "HalfInfo", "HipAttributesInfo")
load("//amdgpu/private/actions:cc_options.bzl", "options_of_halves", "read_command")
load("//amdgpu/private/actions:cc_toolchain.bzl", "is_clang")
load("//amdgpu/private/actions:command.bzl", "search_options")
load("//amdgpu/private/actions:options.bzl", "cc_option_problems", "hip_option_problems", "linker_options")
load("//amdgpu/private/config:request.bzl", "HOST_HALF")
load("//amdgpu/private/rules:attributes.bzl", "folder_problems", "merged_headers")
load(":attributes.bzl", "BIN_DIR")
load(":file_types.bzl", "files_of_kind", "kind_of")
load(":hipify.bzl", "folders_of_converted")

visibility("//...")

_TRIPLES = {"aarch64": "aarch64", "ppc": "powerpc64le", "riscv64": "riscv64", "x86_64": "x86_64"}

HALVES_ATTRS = {"_" + cpu: attr.label(default = "@platforms//cpu:" + cpu) for cpu in _TRIPLES}

def _triple(ctx, cc_toolchain):
    """Many toolchains name no whole triple, and the platform then says which CPU it is."""
    if "-linux" in cc_toolchain.target_gnu_system_name:
        return cc_toolchain.target_gnu_system_name
    for cpu, name in _TRIPLES.items():
        if ctx.target_platform_has_constraint(getattr(ctx.attr, "_" + cpu)[platform_common.ConstraintValueInfo]):
            return name + "-unknown-linux-gnu"
    return None

def _toolchains_own_words(host):
    variables = cc_common.create_compile_variables(cc_toolchain = host["cc_toolchain"], feature_configuration = host["feature_configuration"])
    return cc_common.get_memory_inefficient_command_line(
        feature_configuration = host["feature_configuration"],
        action_name = CPP_COMPILE_ACTION_NAME,
        variables = variables,
    )

def _in_bin_dir(words, library):
    return [word.replace(BIN_DIR, library[CcLibraryInfo].bin_dir) for word in words]

def _are_system_folders(library, on_host):
    """`includes` gives -isystem before Bazel 9, and -I from then on. The host's command shows which."""
    real = {folder: None for folder in library[CcInfo].compilation_context.includes.to_list()}
    return not any([folder in real for folder in _in_bin_dir(on_host.exported.folders, library)])

def _exported_context(ctx, host, library, on_host, attributes, name):
    """Returns the `CompilationContext` that a `cc_library` with one GPU's attributes would have."""
    exported = attributes.exported
    folders = {"system_includes" if _are_system_folders(library, on_host) else "includes": _in_bin_dir(exported.folders, library)}
    return cc_common.compile(
        name = name,
        compilation_contexts = attributes.deps,
        defines = _in_bin_dir(exported.defines, library),
        include_prefix = exported.include_prefix,
        public_hdrs = list(exported.hdrs + exported.textual_hdrs),
        quote_includes = _in_bin_dir([BIN_DIR], library) if not ctx.label.workspace_root else [],
        strip_include_prefix = exported.strip_include_prefix,
        **(host | folders)
    )[0]

def _search_of(library, attributes, context):
    local = [("-D" + define,) for define in _in_bin_dir(attributes.local_defines, library)]
    options = search_options(merged_headers({}, [context] + attributes.implementation_deps))
    defines = [option for option in options if len(option) == 1]
    return defines + local + options[len(defines):]

def _with_other_values(command, old_search, new_search, copts):
    """Returns a result of `read_command` with one GPU's defines, folders and `copts`."""
    if old_search == new_search:
        return struct(before = command.before, search = command.search, after = command.after, copts = copts, last = command.last)

    # The toolchain decides where the host's values stand. Each goes once, since --copt may give it too.
    old = {"".join(option): True for option in old_search}
    search = new_search + [option for option in command.search if not old.pop("".join(option), False)]
    after, last = [
        [item for item in part if item.is_toolchains or not old.pop("".join(item.option), False)]
        for part in [command.after, command.last]
    ]
    return struct(before = command.before, search = search, after = after, copts = copts, last = last)

def _with_first_folders(command, folders):
    """Without a sandbox the originals of converted files are there too, so these come first."""
    search = [("-iquote", folder) for folder in folders] + command.search
    return struct(before = command.before, search = search, after = command.after, copts = command.copts, last = command.last)

def _fail_on_mistakes(context, attributes, rdc):
    unknown = [file for file in attributes.srcs if not kind_of(file) and not file.is_directory]
    bitcode = files_of_kind(attributes.srcs, "bitcode")
    problems = folder_problems(attributes.srcs)
    if unknown:
        problems.append("%s: %s is no source, header or library; move it to `additional_compiler_inputs` or `data`" % (context.label, unknown[0].short_path))
    if bitcode and not rdc:
        problems.append("%s is bitcode, which only a device link takes; set `rdc = True`" % bitcode[0].short_path)
    flags = context.flags
    problems += hip_option_problems(context.label, flags.copts + flags.cxxopts + attributes.copts, linker_options(flags.linkopts))
    if problems:
        fail(problems[0])

def _batches(library, sources):
    """Returns a list with the sources that get each of the `cc_library`'s commands."""
    cc = library[CcLibraryInfo]
    places = {source: index for index, command in enumerate(cc.commands) for source in command.sources}
    batches = [[] for _ in cc.commands]
    for source in sources:
        batches[places.get(source.short_path, cc.usual)].append(source)
    return batches

def _halves_for(ctx, context, cc, library, attributes, compilation, commands):
    """Returns a struct of the `host` and the `device` `HalfInfo` for one value of the attributes, and of the `translated` commands."""
    _fail_on_mistakes(context, attributes, ctx.attr.rdc)
    converted = folders_of_converted(list(attributes.srcs + attributes.exported.hdrs + attributes.exported.textual_hdrs))
    translated = [
        options_of_halves(context, cc, _with_first_folders(command, converted) if converted else command, real.env)
        for command, real in zip(commands, library[CcLibraryInfo].commands)
    ]
    for each in translated:
        for problem in cc_option_problems(context.label, each.inherited, is_clang(cc.toolchain)):
            fail(problem)

    headers = [each.headers for each in [compilation] + attributes.implementation_deps]
    own_files = files_of_kind(attributes.srcs, "header") + list(attributes.inputs)
    inputs = depset(own_files, transitive = headers + [context.toolchain.hip_headers, cc.toolchain.all_files])
    sources = _batches(library, files_of_kind(attributes.srcs, "hip"))

    def half(side):
        return HalfInfo(
            batches = [struct(options = getattr(options, side), sources = own) for options, own in zip(translated, sources)],
            bitcode = files_of_kind(attributes.srcs, "bitcode"),
            headers = files_of_kind(attributes.srcs + attributes.exported.hdrs, "header"),
            inputs = inputs,
            owner = ctx.label,
            rdc = ctx.attr.rdc,
        )

    return struct(host = half("host"), device = half("device"), translated = translated)

def _fail_on_other_sources(on_host, attributes, gpu):
    host, own = [sorted([file.short_path for file in files_of_kind(each.srcs, "hip")]) for each in [on_host, attributes]]
    if own != host:
        fail("`srcs` is %s for %s and %s for the host. A source's halves go together, so choose inside it with #if, or set `rdc = True`" % (own, gpu, host))

def read_halves(ctx, context, host, code_objects):
    """Reads a HIP target.

    Args:
      ctx: The context of the rule behind `hip_library`.
      context: See `amdgpu_context`.
      host: What `host_tools` returned.
      code_objects: Those of its plan.

    Returns:
      A struct. `host` is a `HalfInfo`, and `clang_release` is that of the `cc` toolchain. `variants` is a list of each
      different device `half` with its `graph`. The first is for the host's attributes. `variant_of` gives each GPU's index.
    """
    library, on_host = ctx.attr.deps[0], ctx.split_attr._attributes[HOST_HALF][HipAttributesInfo]
    cc = struct(toolchain = host["cc_toolchain"], triple = _triple(ctx, host["cc_toolchain"]))
    toolchains_own = _toolchains_own_words(host)
    commands = [read_command(command.words, toolchains_own) for command in library[CcLibraryInfo].commands]
    real = library[CcInfo].compilation_context
    usual = _halves_for(ctx, context, cc, library, on_host, real, commands)

    variants, indexes, variant_of = [struct(half = usual.device, graph = on_host.graph)], {on_host.key: 0}, {}
    for gpu in code_objects:
        attributes = ctx.split_attr._attributes[gpu][HipAttributesInfo] if ctx.attr.has_select else on_host
        if ctx.attr.has_select and attributes.key not in indexes:
            indexes[attributes.key] = len(variants)
            if not ctx.attr.rdc:
                _fail_on_other_sources(on_host, attributes, gpu)

            # The real context also has the host's private headers.
            is_usual = attributes.exported == on_host.exported and attributes.srcs == on_host.srcs
            compilation = real if is_usual else _exported_context(ctx, host, library, on_host, attributes, "%s.%d" % (ctx.label.name, len(variants)))
            old, new = _search_of(library, on_host, real), _search_of(library, attributes, compilation)
            own = [_with_other_values(command, old, new, _in_bin_dir(attributes.copts, library)) for command in commands]
            variants.append(struct(half = _halves_for(ctx, context, cc, library, attributes, compilation, own).device, graph = attributes.graph))
        variant_of[gpu] = indexes[attributes.key] if ctx.attr.has_select else 0
    return struct(host = usual.host, clang_release = usual.translated[0].clang_release, variants = variants, variant_of = variant_of)
