"""The toolchain rule, and the macro that declares one from labels."""

load("//amdgpu:target_map.bzl", "AUDITED_LLVM")
load("//amdgpu/private:public_providers.bzl", "AmdgpuToolchainInfo")
load("//amdgpu/private/model:plan.bzl", "release_processors")
load(":kernel_files.bzl", "sort_kernel_files")
load(":settings.bzl", "to_host", "unless_off")
load(":type.bzl", "TOOLCHAIN_TYPE")

# The repositories that the module extension makes load this file too.
visibility("public")

OFF = "device code is off, because --@amdgpu_targets//:families is none"

# Analysis cannot read hip_version.h. Clang 22 runs the same commands for this version as for 7.2.
_ASSUMED_HIP_VERSION = "6.4.0"

def _folder_of(files, ending):
    """The folder under which one of `files` is `ending`, or None."""
    found = [file.path.removesuffix("/" + ending) for file in files if file.path.endswith("/" + ending)]
    return min(found, key = len) if found else None

def _tool(target):
    return target[DefaultInfo].files_to_run if target else None

def _problem(ctx):
    if ctx.attr.problem:
        return ctx.attr.problem
    if ctx.attr.llvm_version < AUDITED_LLVM[0]:
        return "the AMDGPU toolchain is LLVM %d; use LLVM %d or later" % (ctx.attr.llvm_version, AUDITED_LLVM[0])
    return None

def _hip_version(ctx):
    text = ctx.attr.hip_version or _ASSUMED_HIP_VERSION
    if [part.isdigit() for part in text.split(".")] not in [[True] * 2, [True] * 3]:
        fail("hip_version is %r; write the numbers of hip/hip_version.h, such as \"7.2\" or \"7.2.26015\"" % text)
    return text

def _host_runtimes(files):
    def named(start):
        return [file for file in files if file.basename.startswith(start)]

    return struct(
        builtins = (named("libclang_rt.builtins") or [None])[0],
        openmp = named("libomp.so"),
        profile = (named("libclang_rt.profile") or [None])[0],
    )

def _toolchain_impl(ctx):
    resources = _folder_of(ctx.files.builtin_headers, "include/stddef.h")
    files = depset(ctx.files.data)
    info = AmdgpuToolchainInfo(
        bundler = _tool(ctx.attr.bundler),
        clang = _tool(ctx.attr.clang),
        compiler_files = depset(ctx.files.builtin_headers, transitive = [files]),
        copts = (["-resource-dir", resources] if resources else []) + ctx.attr.copts,
        device_libs = {file.basename: file for file in ctx.files.device_libs},
        execution_requirements = {"no-remote-exec": ""} if ctx.attr.is_local else {},
        files = files,
        hip_copts = [ctx.expand_location(option, ctx.attr.hip_headers) for option in ctx.attr.hip_copts],
        hip_headers = depset(ctx.files.hip_headers),
        hip_include = _folder_of(ctx.files.hip_headers, "hip/hip_runtime.h"),
        hip_version = _hip_version(ctx),
        hipify = ctx.file.hipify,
        host_runtimes = _host_runtimes(ctx.files.host_runtimes),
        lld = _tool(ctx.attr.lld),
        llvm_version = ctx.attr.llvm_version,
        problem = _problem(ctx),
        processors = ctx.attr.processors or release_processors(ctx.attr.llvm_version),
        rocm_headers = depset(ctx.files.rocm_headers),
        rocm_kernels = sort_kernel_files(ctx.files.rocm_kernels, ctx.files.rocm_libraries, ctx.attr.rocm_packs),
        rocm_libraries = {file.basename: file for file in ctx.files.rocm_libraries},
        rocm_library_path = ctx.attr.rocm_library_path or None,
        rocm_needs = ctx.attr.rocm_needs,
    )
    return [platform_common.ToolchainInfo(amdgpu = info), info]

amdgpu_tools = rule(
    implementation = _toolchain_impl,
    attrs = {
        tool: attr.label(allow_files = True, cfg = "exec", executable = True)
        for tool in ["bundler", "clang", "lld"]
    } | {
        files: attr.label_list(allow_files = True, cfg = "exec")
        for files in ["builtin_headers", "data", "device_libs", "hip_headers"]
    } | {
        "copts": attr.string_list(),
        "rocm_headers": attr.label_list(allow_files = True),
        "rocm_kernels": attr.label_list(allow_files = True),
        "rocm_libraries": attr.label_list(allow_files = True),
        "rocm_library_path": attr.string(),
        "rocm_needs": attr.string_list_dict(),
        "rocm_packs": attr.string_dict(),
        "hip_copts": attr.string_list(),
        "hip_version": attr.string(),
        "hipify": attr.label(allow_single_file = True, cfg = "exec"),
        "host_runtimes": attr.label_list(allow_files = True),
        "is_local": attr.bool(),
        "llvm_version": attr.int(),
        # A toolchain that cannot build still resolves, so that `:families` works and the message is ours.
        "problem": attr.string(),
        "processors": attr.string_list(),
    },
    # Without this, an LLVM built from source would be built again for every code object.
    cfg = to_host,
)

def amdgpu_toolchain(
        *,
        name,
        clang,
        lld,
        llvm_version,
        processors = [],
        builtin_headers = [],
        data = [],
        bundler = None,
        device_libs = [],
        hip_headers = [],
        copts = [],
        hip_copts = [],
        hip_version = "",
        rocm_headers = [],
        rocm_libraries = [],
        rocm_kernels = [],
        host_runtimes = [],
        hipify = None,
        **kwargs):
    """Declares a toolchain from labels, for toolchains_llvm or an LLVM built from source.

    ```starlark
    amdgpu_toolchain(
        name = "llvm",
        clang = "@llvm-project//clang",
        lld = "@llvm-project//lld",
        builtin_headers = ["@llvm-project//clang:builtin_headers_gen"],
        llvm_version = 22,
    )
    ```

    Pass its label to `register_toolchains`.

    Args:
      name: The name of the `toolchain`.
      clang: (label) The clang executable.
      lld: (label) The lld executable, at least as new as clang.
      llvm_version: (integer) Clang's major version. Analysis cannot run clang, so this says what it knows.
      processors: (list of strings) The processors that clang takes. By default, those of the newest audited release
        that is not newer than `llvm_version`.
      builtin_headers: (list of labels) Clang's own headers, in a folder named `include`, and the sanitizers'
        ignore lists in `share` beside it.
      data: (list of labels) Other files that the tools need, such as their shared libraries.
      bundler: (label) clang-offload-bundler, for `compress`.
      device_libs: (list of labels) The `.bc` files of ROCm's device libraries, for HIP, OpenCL and math.
      hip_headers: (list of labels) HIP's headers, and any others that `hip_copts` names.
      copts: (list of strings) Options for every compile.
      hip_copts: (list of strings) Options for HIP, with `$(location ...)`. Without a `--sysroot` here, HIP
        reads this machine's C and C++ headers, and so stays off remote executors.
      hip_version: (string) The version in `hip/hip_version.h`, such as `7.2.26015`. Clang is told it, so that it
        does not take that of a ROCm on this machine. By default, 6.4.0.
      rocm_headers: (list of labels) The headers of ROCm's other libraries, in the folder that holds `hip/`.
      rocm_libraries: (list of labels) ROCm's shared libraries for the host, such as `libamdhip64.so`, under
        each of their names; and those that they load from folders below, such as `rocm_sysdeps/lib`.
      rocm_kernels: (list of labels) The files that those libraries read as they run, such as `rocblas/library/**`, in
        ROCm's layout.
      host_runtimes: (list of labels) Clang's libraries for x86-64 host code: `libclang_rt.builtins`,
        `libclang_rt.profile`, and `libomp.so` under its soname.
      hipify: (label) AMD's `hipify-perl` script.
      **kwargs: Attributes of `toolchain`, such as `exec_compatible_with`.
    """
    amdgpu_tools(
        name = name + ".tools",
        clang = unless_off(clang, None),
        lld = unless_off(lld, None),
        bundler = unless_off(bundler, None),
        builtin_headers = unless_off(builtin_headers, []),
        data = unless_off(data, []),
        device_libs = unless_off(device_libs, []),
        hip_headers = unless_off(hip_headers, []),
        hip_copts = unless_off(hip_copts, []),
        hip_version = hip_version,
        rocm_headers = unless_off(rocm_headers, []),
        rocm_libraries = unless_off(rocm_libraries, []),
        rocm_kernels = unless_off(rocm_kernels, []),
        host_runtimes = unless_off(host_runtimes, []),
        hipify = unless_off(hipify, None),
        llvm_version = llvm_version,
        processors = processors,
        copts = copts,
        problem = unless_off("", OFF),
        tags = ["manual"],
        visibility = ["//visibility:private"],
    )
    native.toolchain(name = name, toolchain = name + ".tools", toolchain_type = TOOLCHAIN_TYPE, **kwargs)
