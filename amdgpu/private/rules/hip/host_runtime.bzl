"""The libraries that clang's host code calls, and that the link of the `cc` toolchain would lack."""

load("@rules_cc//cc:find_cc_toolchain.bzl", "find_cc_toolchain", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//amdgpu/private:context.bzl", "amdgpu_context")
load("//amdgpu/private/actions:cc_toolchain.bzl", "gcc_release", "is_clang")
load("//amdgpu/private/actions:host_library.bzl", "LINKABLE_MORE_THAN_ONCE", "host_tools", "library_of_objects", "linking_context_of")
load("//amdgpu/private/actions:run.bzl", "refuse", "run")
load("//amdgpu/private/config:switch.bzl", "UNLESS_OFF")
load("//amdgpu/private/toolchain:settings.bzl", "to_host")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE")

visibility("//...")

# The conversions of `_Float16` and `__bf16`, and the GCC whose libgcc first has them.
_CONVERSIONS = {"__extendbf*": 13, "__extendhf*": 12, "__trunc?fbf2": 13, "__trunc?fhf2": 12}

# These follow the user's options, which may ask for another C, for LTO, or for more warnings.
_C_OPTIONS = ["-std=gnu11", "-U_FORTIFY_SOURCE", "-fno-builtin", "-fno-lto", "-fvisibility=hidden", "-w"]

def _extracted(ctx, context, archive, patterns):
    """Takes only some members of an archive. The others would replace the functions of libgcc and libgcov."""
    output = ctx.actions.declare_file(ctx.label.name + ".o")
    words = ["-flavor", "gnu", "-m", "elf_x86_64", "-r", archive.path, "-o", output.path] + ["--undefined-glob=" + pattern for pattern in patterns]
    run(context, context.toolchain.lld, words, inputs = [archive], outputs = [output], tools = [context.toolchain.files], mnemonic = "HipHostRuntime")
    return output

def _static(ctx, host, objects = [], compiled = []):
    return depset(library_of_objects(host, ctx.label.name, objects, compiled, alwayslink = False, is_static = True))

def _lacking(ctx, host, option, library):
    """A clang links its own. With GCC, only the link that needs the library fails."""
    if is_clang(host["cc_toolchain"]):
        return {}
    file = ctx.actions.declare_file("_missing/%s.o" % ctx.label.name)
    fix = "Install it beside that clang, name it in `host_runtimes` of amdgpu_toolchain, or use --@amdgpu_targets//:skip_copt=" + option
    refuse(ctx.actions, [file], "a HIP source is compiled with %s, and the toolchain's clang has no %s for this CPU. %s" % (option, library, fix))
    return {"libraries": _static(ctx, host, [file])}

def _conversions(ctx, context, host, found):
    patterns = [pattern for pattern, since in _CONVERSIONS.items() if gcc_release(host["cc_toolchain"]) < since]
    return {"libraries": _static(ctx, host, [_extracted(ctx, context, found.builtins, patterns)])} if found and found.builtins and patterns else {}

def _openmp(ctx, _context, host, found):
    """It comes before the libgomp of GCC's -fopenmp and has its functions too, so all code shares one runtime."""
    if not found or not found.openmp:
        return _lacking(ctx, host, "-fopenmp", "libomp")
    return {"libraries": depset([cc_common.create_library_to_link(dynamic_library = found.openmp[0], **host)])}

def _profile(ctx, context, host, found):
    if not found or not found.profile:
        return _lacking(ctx, host, "-fprofile-*", "libclang_rt.profile")
    libraries = _static(ctx, host, [_extracted(ctx, context, found.profile, ["__llvm_profile_*"])])
    return {"libraries": libraries, "user_link_flags": ["-Wl,-u,__llvm_profile_runtime"]}

def _compiled(ctx, _context, host, _found):
    _, objects = cc_common.compile(name = ctx.label.name, srcs = ctx.files.srcs, user_compile_flags = _C_OPTIONS, **host)
    return {"libraries": _static(ctx, host, compiled = [objects])}

_FROM_THE_TOOLCHAIN = {"conversions": _conversions, "openmp": _openmp, "profile": _profile}

def _host_runtime_impl(ctx):
    context, cc = amdgpu_context(ctx), find_cc_toolchain(ctx)
    is_x86_64 = cc.cpu in ["k8", "x86_64"] or cc.target_gnu_system_name.startswith("x86_64")
    found = context.toolchain.host_runtimes if is_x86_64 else None
    linked = _FROM_THE_TOOLCHAIN.get(ctx.label.name, _compiled)(ctx, context, host_tools(ctx, ["coverage"]), found)
    return [CcInfo(linking_context = linking_context_of(ctx.label, **linked) if linked else None)]

_host_runtime = rule(
    implementation = _host_runtime_impl,
    attrs = {"srcs": attr.label_list(allow_files = [".c"]), "_flags": attr.label(default = "//amdgpu/private:flags")},
    cfg = to_host,
    fragments = ["cpp"],
    provides = [CcInfo],
    toolchains = [TOOLCHAIN_TYPE] + use_cc_toolchain(),
)

def host_runtime(name, **kwargs):
    """Declares one. It is built only for a link that needs it.

    Args:
      name: Without `srcs`, it says which library of the toolchain this is.
      **kwargs: `srcs`, and common attributes.
    """
    _host_runtime(name = name, tags = [LINKABLE_MORE_THAN_ONCE], target_compatible_with = UNLESS_OFF, visibility = ["//visibility:public"], **kwargs)
