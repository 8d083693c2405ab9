"""`amdgpu_library`, and the compile step that it shares with `amdgpu_device_library`."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//amdgpu/private:providers.bzl", "DeviceCodeInfo", "DeviceTargetInfo", "TOOLCHAIN_TYPE")
load("//amdgpu/private/actions:compile.bzl", "LANGUAGES", "compile_source", "missing_support")
load("//amdgpu/private/actions:options.bzl", "expand_options", "linker_options", "option_problems")
load("//amdgpu/private/config:device_only.bzl", "device_only")

visibility("//...")

_ALIAS_ATTRS = ["compatible_with", "deprecation", "tags", "target_compatible_with", "testonly", "visibility"]
_HEADERS = ["cuh", "def", "h", "hh", "hpp", "hxx", "inc", "inl", "ipp"]
_LANGUAGE_OPTIONS = {"c": "conlyopts", "c++": "cxxopts", "hip": "cxxopts"}

LIBRARY_ATTRS = {
    "additional_linker_inputs": attr.label_list(allow_files = True),
    "conlyopts": attr.string_list(),
    "copts": attr.string_list(),
    "cxxopts": attr.string_list(),
    "defines": attr.string_list(),
    "deps": attr.label_list(providers = [[DeviceCodeInfo], [CcInfo]]),
    "hdrs": attr.label_list(allow_files = True),
    "includes": attr.string_list(),
    "linkopts": attr.string_list(),
    "local_defines": attr.string_list(),
    "srcs": attr.label_list(allow_files = ["." + extension for extension in LANGUAGES.keys() + _HEADERS]),
    "textual_hdrs": attr.label_list(allow_files = True),
    "_device_libs": attr.label(default = "//amdgpu/private:device_libs"),
    "_target": attr.label(default = "//amdgpu/private:device_target"),
}

def _folders(ctx, relative):
    """A folder of this repository, among the sources and among the generated files."""
    source = paths.normalize(paths.join(ctx.label.workspace_root, relative))
    return [source, paths.normalize(paths.join(ctx.bin_dir.path, source))]

def _context(ctx, code_deps):
    cc_deps = [dep[CcInfo].compilation_context for dep in ctx.attr.deps if DeviceCodeInfo not in dep]
    own = {
        "defines": expand_options(ctx, "defines"),
        "headers": ctx.files.hdrs + ctx.files.textual_hdrs + [file for file in ctx.files.srcs if file.extension not in LANGUAGES],
        "includes": [],
        "quote_includes": _folders(ctx, "."),
        "system_includes": [
            folder
            for include in expand_options(ctx, "includes")
            for folder in _folders(ctx, paths.join(ctx.label.package, include))
        ],
    }
    inherited = {field: [getattr(dep, field) for dep in code_deps + cc_deps] for field in own}
    inherited["system_includes"] += [dep.external_includes for dep in cc_deps]

    # In this order, a library's own folders are searched before those of its deps.
    return {field: depset(own[field], transitive = [depset(transitive = inherited[field])], order = "preorder") for field in own}

def compile_library(ctx, toolchain, target):
    """Declares the compile actions of a rule with `LIBRARY_ATTRS`.

    Args:
      ctx: The rule's context.
      toolchain: The resolved toolchain.
      target: `DeviceTargetInfo`.

    Returns:
      `DeviceCodeInfo`.
    """
    deps = [dep[DeviceCodeInfo] for dep in ctx.attr.deps if DeviceCodeInfo in dep]
    context = _context(ctx, deps)
    copts = ["-D" + define for define in expand_options(ctx, "local_defines")] + expand_options(ctx, "copts")
    linkopts = linker_options(ctx)
    own_options = {attribute: expand_options(ctx, attribute) for attribute in _LANGUAGE_OPTIONS.values()}

    label = str(ctx.label).removesuffix(".code")
    problems = option_problems(label, copts + linkopts + own_options["conlyopts"] + own_options["cxxopts"])
    objects = []
    for source in depset(ctx.files.srcs).to_list():
        language = LANGUAGES.get(source.extension)
        missing = missing_support(toolchain, language)
        if source.is_directory:
            problems.append("%s is a folder in `srcs`; list its sources one by one, or put a folder of headers in `hdrs`" % source.short_path)
        elif missing:
            problems.append("%s needs %s" % (source.short_path, missing))
        elif language:
            objects.append(compile_source(
                ctx,
                toolchain = toolchain,
                target = target,
                source = source,
                output_stem = "_objs/%s/%s" % (ctx.label.name, source.short_path.replace("../", "_external/", 1)),
                context = struct(**context),
                copts = copts + own_options.get(_LANGUAGE_OPTIONS.get(language), []),
                device_libs = ctx.files._device_libs,
            ))

    own = {
        "link_inputs": ctx.files.additional_linker_inputs,
        "linkopts": [tuple(linkopts)] if linkopts else [],
        "objects": objects,
        "problems": problems,
    }
    return DeviceCodeInfo(**(context | {
        field: depset(own[field], transitive = [getattr(dep, field) for dep in deps])
        for field in own
    }))

def _library_impl(ctx):
    toolchain, target = ctx.toolchains[TOOLCHAIN_TYPE], ctx.attr._target[DeviceTargetInfo]
    if toolchain.problem:
        return [DeviceCodeInfo()]
    return [compile_library(ctx, toolchain, target)]

_amdgpu_library = rule(
    implementation = _library_impl,
    attrs = LIBRARY_ATTRS,
    toolchains = [TOOLCHAIN_TYPE],
)

def amdgpu_library(
        *,
        name,
        srcs = [],
        hdrs = [],
        textual_hdrs = [],
        deps = [],
        copts = [],
        conlyopts = [],
        cxxopts = [],
        defines = [],
        local_defines = [],
        includes = [],
        linkopts = [],
        additional_linker_inputs = [],
        **kwargs):
    """Device code that device libraries share.

    It is compiled once for each code object that some `amdgpu_device_library` needs it for, and
    builds nothing by itself. All of its kernels go into every library that depends on it.
    Any of these attributes may `select()` on `@amdgpu_targets//amdgpu/compiling`.

    Args:
      name: The target's name.
      srcs: C (`.c`), C++ (`.cc`, `.cpp`, `.cxx`), OpenCL C (`.cl`), HIP (`.hip`, `.cu`), assembly
        (`.s`, `.S`), LLVM IR (`.ll`, `.bc`) and private headers, in any mix.
      hdrs: Headers for this library and those that depend on it.
      textual_hdrs: The same as `hdrs`.
      deps: Other `amdgpu_library` targets, and `cc_library` targets. Of those, only the headers, defines
        and include folders are used, never the sources.
      copts: Options for clang, in every language.
      conlyopts: Options for C only.
      cxxopts: Options for C++ and HIP only.
      defines: Macros for this library and those that depend on it.
      local_defines: Macros for this library only.
      includes: Include folders, relative to the package, also for those that depend on it.
      linkopts: Options for ld.lld, with or without `-Wl,`. A `--version-script` cannot hide a kernel.
      additional_linker_inputs: Files that `linkopts` name with `$(location ...)`.
      **kwargs: Common attributes, such as `visibility`. `target_compatible_with` holds for the whole
        device library; to leave GPUs out, use its `requires`.
    """
    device_only(
        rule = _amdgpu_library,
        name = name + ".code",
        alias = {key: kwargs.pop(key) for key in _ALIAS_ATTRS if key in kwargs} | {"name": name},
        attrs = dict(
            srcs = srcs,
            hdrs = hdrs,
            textual_hdrs = textual_hdrs,
            deps = deps,
            copts = copts,
            conlyopts = conlyopts,
            cxxopts = cxxopts,
            defines = defines,
            local_defines = local_defines,
            includes = includes,
            linkopts = linkopts,
            additional_linker_inputs = additional_linker_inputs,
            **kwargs
        ),
    )
