"""Gathers what every HIP target is built with. All GPUs' configurations share one instance."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("@rules_cc//cc:action_names.bzl", "CPP_COMPILE_ACTION_NAME")
load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("//amdgpu/private:providers.bzl", "BuildToolInfo")
load("//amdgpu/private/actions:host_library.bzl", "host_tools")
load("//amdgpu/private/config:device_target.bzl", "to_host")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE", "find_toolchain")
load(":host_options.bzl", "translate_options")
load(":providers.bzl", "HipSupportInfo")

visibility("//...")

def _cxx_command(host, user_options):
    configuration = host["feature_configuration"]
    variables = cc_common.create_compile_variables(cc_toolchain = host["cc_toolchain"], feature_configuration = configuration, user_compile_flags = user_options)
    return cc_common.get_memory_inefficient_command_line(feature_configuration = configuration, action_name = CPP_COMPILE_ACTION_NAME, variables = variables)

def _hip_support_impl(ctx):
    toolchain, host = find_toolchain(ctx), host_tools(ctx)
    cc = host["cc_toolchain"]
    command = _cxx_command(host, ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts)
    options, host_options = translate_options(command, cc.built_in_include_directories, cc.sysroot, cc.target_gnu_system_name)

    lld = None
    if not toolchain.problem:
        lld = ctx.actions.declare_file("linker/lld")
        ctx.actions.symlink(output = lld, target_file = toolchain.lld.executable, is_executable = True)
    return [HipSupportInfo(
        checks = ctx.attr._checks[BuildSettingInfo].value,
        copts = ctx.attr._copt[BuildSettingInfo].value + ctx.attr._cxxopt[BuildSettingInfo].value,
        files = cc.all_files,
        host_options = host_options,
        lld = lld,
        options = options,
        scripts = {file.basename: file for file in ctx.files._scripts},
        tool = ctx.attr._tool[BuildToolInfo],
    )]

hip_support = rule(
    implementation = _hip_support_impl,
    attrs = {
        "_checks": attr.label(default = "//:checks"),
        "_copt": attr.label(default = "//:copt"),
        "_cxxopt": attr.label(default = "//:cxxopt"),
        "_scripts": attr.label_list(allow_files = True, default = [
            "//amdgpu/private/templates:bundle.sh",
            "//amdgpu/private/templates:link_if_complete.sh",
            "//amdgpu/private/templates:try_precompiled.sh",
        ]),
        "_tool": attr.label(default = "//amdgpu/private/toolchain:build_tool", cfg = "exec"),
    },
    cfg = to_host,
    fragments = ["cpp"],
    toolchains = [TOOLCHAIN_TYPE] + use_cc_toolchain(),
)
