"""`amdgpu_library`."""

load("//amdgpu/private:providers.bzl", "DeviceCodeInfo")
load("//amdgpu/private/config:device_only.bzl", "device_only")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE")
load(":device_code.bzl", "DEVICE_CODE_ATTRS", "compile_device_code")

visibility("//...")

_ALIAS_ATTRS = ["compatible_with", "deprecation", "tags", "target_compatible_with", "testonly", "visibility"]

_amdgpu_library = rule(
    implementation = lambda ctx: [compile_device_code(ctx)],
    attrs = DEVICE_CODE_ATTRS,
    provides = [DeviceCodeInfo],
    toolchains = [TOOLCHAIN_TYPE],
)

def amdgpu_library(
        *,
        name,
        srcs = [],
        hip_srcs = [],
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

    ```starlark
    amdgpu_library(name = "grid", srcs = ["grid.c"], hdrs = ["grid.h"])
    ```

    It is compiled once for each code object that some `amdgpu_device_library` needs it for, and
    builds nothing by itself. All of its kernels go into every library that depends on it.
    Any of these attributes may `select()` on `@amdgpu_targets//amdgpu/compiling`.

    Args:
      name: The target's name.
      srcs: (list of labels) C (`.c`), C++ (`.cc`, `.cpp`, `.cxx`), OpenCL C (`.cl`), HIP (`.hip`, `.cu`,
        `.hip.cpp`, `.cu.cc`), assembly (`.s`, `.S`), LLVM IR (`.ll`, `.bc`), machine code (`.o`) and private
        headers, in any mix.
      hip_srcs: (list of labels) Sources that are HIP whatever their extension.
      hdrs: (list of labels) Headers for this library and those that depend on it.
      textual_hdrs: (list of labels) The same as `hdrs`.
      deps: (list of labels) Other `amdgpu_library` targets, and `cc_library` targets. Of those, only the
        headers, defines and include folders are used, never the sources.
      copts: (list of strings) Options for clang, in every language.
      conlyopts: (list of strings) Options for C only.
      cxxopts: (list of strings) Options for C++ and HIP only.
      defines: (list of strings) Macros for this library and those that depend on it.
      local_defines: (list of strings) Macros for this library only.
      includes: (list of strings) Include folders, relative to the package, also for those that depend on it.
      linkopts: (list of strings) Options for ld.lld, with or without `-Wl,`. Kernels stay exported whatever a
        `--version-script` here says.
      additional_linker_inputs: (list of labels) Files that `linkopts` name with `$(location ...)`.
      **kwargs: Common attributes, such as `visibility`. `target_compatible_with` holds for the whole
        device library; to leave GPUs out, use its `requires`.
    """
    device_only(
        rule = _amdgpu_library,
        name = name + ".code",
        alias = {key: kwargs.pop(key) for key in _ALIAS_ATTRS if key in kwargs} | {"name": name},
        attrs = dict(
            srcs = srcs,
            hip_srcs = hip_srcs,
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
