"""The compile step that `amdgpu_library` and `amdgpu_device_library` share."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//amdgpu/private:context.bzl", "amdgpu_context")
load("//amdgpu/private:providers.bzl", "DeviceBuildInfo", "DeviceCodeInfo")
load("//amdgpu/private/actions:command.bzl", "library_command")
load("//amdgpu/private/actions:compile.bzl", "compile_source", "object_stem")
load("//amdgpu/private/actions:languages.bzl", "LANGUAGES", "language_of", "missing_support")
load("//amdgpu/private/actions:options.bzl", "linker_options", "option_problems")
load("//amdgpu/private/rules:attributes.bzl", "CC_ATTRS", "HEADER_EXTENSIONS", "folder_problems", "library_headers", "read_defines", "read_options")

visibility("//...")

DEVICE_CODE_ATTRS = CC_ATTRS | {
    "deps": attr.label_list(providers = [[DeviceCodeInfo], [CcInfo]]),
    "hip_srcs": attr.label_list(allow_files = True),
    "srcs": attr.label_list(allow_files = ["." + extension for extension in LANGUAGES.keys() + HEADER_EXTENSIONS + ["o", "hsaco"]]),
    # It also gives `DeviceBuildInfo`.
    "_flags": attr.label(default = "//amdgpu/private:device_build"),
}

def compile_device_code(ctx):
    """Declares the compile actions of a rule with `DEVICE_CODE_ATTRS`.

    Args:
      ctx: The rule's context.

    Returns:
      `DeviceCodeInfo`.
    """
    context, build = amdgpu_context(ctx), ctx.attr._flags[DeviceBuildInfo]
    toolchain, flags = context.toolchain, context.flags
    deps = [dep[DeviceCodeInfo] for dep in ctx.attr.deps if DeviceCodeInfo in dep]
    cc_contexts = [dep[CcInfo].compilation_context for dep in ctx.attr.deps if DeviceCodeInfo not in dep]
    sources = {file: language_of(file) for file in ctx.files.srcs}
    sources |= {file: None if file.extension in HEADER_EXTENSIONS else "hip" for file in ctx.files.hip_srcs}
    headers = library_headers(ctx, [file for file in sources if file.extension in HEADER_EXTENSIONS], [dep.headers for dep in deps] + cc_contexts)

    first, copts = ["-D" + define for define in read_defines(ctx, "local_defines")] + list(flags.copts), read_options(ctx, "copts")
    cxxopts = first + list(flags.cxxopts) + copts + read_options(ctx, "cxxopts")
    options = {"c": first + copts + read_options(ctx, "conlyopts"), "c++": cxxopts, "hip": cxxopts, None: first + copts}
    linkopts = linker_options(read_options(ctx, "linkopts"))
    label = str(ctx.label).removesuffix(".code")
    problems = option_problems(label, options["c"] + cxxopts, linker_options(flags.linkopts) + linkopts) + folder_problems(sources)

    units, objects, commands = [], [], {}
    missing = [toolchain.problem] if toolchain.problem else []
    for source, language in sources.items():
        lacking = missing_support(toolchain, language)
        if source.extension == "hsaco":
            problems.append("%s is already linked, so it must be a device library's only source, with no `deps`" % source.short_path)
        elif source.extension == "o":
            objects.append(source)
        elif lacking:
            missing.append("%s needs %s" % (source.short_path, lacking))
        elif language and not toolchain.problem:
            if language not in commands:
                commands[language] = library_command(context, build, ctx.label, language, headers, options.get(language, options[None]))
            units.append(compile_source(context, commands[language], source, object_stem(ctx.label.name, source)))
            objects.append(units[-1].output)

    own = {
        "link_inputs": ctx.files.additional_linker_inputs,
        "linkopts": [tuple(linkopts)] if linkopts else [],
        "missing": missing,
        "problems": problems,
        "units": units,
    }
    return DeviceCodeInfo(
        headers = headers,
        # In this order, a library's weak function wins over that of a dep, as in a cc_binary.
        objects = depset(objects, transitive = [dep.objects for dep in deps], order = "topological"),
        **{field: depset(own[field], transitive = [getattr(dep, field) for dep in deps]) for field in own}
    )
