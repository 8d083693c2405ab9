"""The compile step that `amdgpu_library` and `amdgpu_device_library` share."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//amdgpu/private:providers.bzl", "DeviceCodeInfo")
load("//amdgpu/private/actions:command.bzl", "LANGUAGES", "compile_unit", "hip_options", "language_of", "missing_support")
load("//amdgpu/private/actions:compile.bzl", "compile_source")
load("//amdgpu/private/actions:options.bzl", "code_generation_options", "linker_options", "option_problems")
load(":attributes.bzl", "CC_ATTRS", "HEADER_EXTENSIONS", "compilation_context", "object_stem", "read_defines", "read_options")

visibility("//...")

DEVICE_CODE_ATTRS = CC_ATTRS | {
    "deps": attr.label_list(providers = [[DeviceCodeInfo], [CcInfo]]),
    "hip_srcs": attr.label_list(allow_files = True),
    "srcs": attr.label_list(allow_files = ["." + extension for extension in LANGUAGES.keys() + HEADER_EXTENSIONS + ["o", "hsaco"]]),
    "_build": attr.label(default = "//amdgpu/private:device_build"),
}

def _compile(ctx, toolchain, build, source, language, context, copts):
    is_hip = language == "hip"
    unit = compile_unit(
        toolchain = toolchain,
        build = build,
        source = source,
        language = language,
        context = context,
        copts = copts,
        options = ["-fgpu-rdc"] + hip_options(toolchain, "%s:%s" % (ctx.label, source.short_path)) + toolchain.hip_copts if is_hip else [],
        inputs = toolchain.hip_headers if is_hip else depset(),
    )
    is_local = is_hip and not [option for option in toolchain.hip_copts if option.startswith("--sysroot")]
    return compile_source(ctx.actions, toolchain = toolchain, build = build, unit = unit, stem = object_stem(ctx.label.name, source), is_local = is_local)

def compile_device_code(ctx, toolchain, build):
    """Declares the compile actions of a rule with `DEVICE_CODE_ATTRS`.

    Args:
      ctx: The rule's context.
      toolchain: `AmdgpuToolchainInfo`.
      build: `DeviceBuildInfo`.

    Returns:
      `DeviceCodeInfo`.
    """
    deps = [dep[DeviceCodeInfo] for dep in ctx.attr.deps if DeviceCodeInfo in dep]
    cc_contexts = [dep[CcInfo].compilation_context for dep in ctx.attr.deps if DeviceCodeInfo not in dep]
    sources = {file: language_of(file) for file in ctx.files.srcs}
    sources |= {file: None if file.extension in HEADER_EXTENSIONS else "hip" for file in ctx.files.hip_srcs}
    headers = [file for file in sources if file.extension in HEADER_EXTENSIONS]
    context = compilation_context(ctx, headers, [dep.context for dep in deps] + cc_contexts)

    copts = ["-D" + define for define in read_defines(ctx, "local_defines")] + read_options(ctx, "copts")
    cxxopts = build.copts + build.cxxopts + copts + read_options(ctx, "cxxopts")
    options = {"c": build.copts + copts + read_options(ctx, "conlyopts"), "c++": cxxopts, "hip": cxxopts, None: build.copts + copts}
    linkopts = linker_options(read_options(ctx, "linkopts"))
    label = str(ctx.label).removesuffix(".code")
    problems = option_problems(label, options["c"] + cxxopts, linker_options(build.linkopts) + linkopts)

    units, objects, late_options = [], [], {}
    missing = [toolchain.problem] if toolchain.problem else []
    for source, language in sources.items():
        lacking = missing_support(toolchain, language)
        if source.is_directory:
            problems.append("%s is a folder in `srcs`; list its sources one by one, or put a folder of headers in `hdrs`" % source.short_path)
        elif source.extension == "hsaco":
            problems.append("%s is already linked, so it must be a device library's only source, with no `deps`" % source.short_path)
        elif source.extension == "o":
            objects.append(source)
        elif lacking:
            missing.append("%s needs %s" % (source.short_path, lacking))
        elif language and not toolchain.problem:
            own = options.get(language, options[None])
            units.append(_compile(ctx, toolchain, build, source, language, context, own))
            objects.append(units[-1].output)
            late_options |= {option: None for option in code_generation_options(list(units[-1].unit.applied_options))}

    own = {
        "link_inputs": ctx.files.additional_linker_inputs,
        "linkopts": [(option,) for option in late_options] + ([tuple(linkopts)] if linkopts else []),
        "missing": missing,
        "problems": problems,
        "units": units,
    }
    return DeviceCodeInfo(
        context = context,
        # In this order, a library's weak function wins over that of a dep, as in a cc_binary.
        objects = depset(objects, transitive = [dep.objects for dep in deps], order = "topological"),
        **{field: depset(own[field], transitive = [getattr(dep, field) for dep in deps]) for field in own}
    )
