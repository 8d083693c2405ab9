"""`<library>.cc_options`: what the `cc` toolchain would give a `cc_library` with the same features.

It is a target of its own so that the host and all GPUs share one answer.
"""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("@rules_cc//cc:action_names.bzl", "CPP_COMPILE_ACTION_NAME")
load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("//amdgpu/private:providers.bzl", "CcOptionsInfo")
load("//amdgpu/private/actions:cc_options.bzl", "COPTS_MARK", "DEFINES_MARK", "USER_MARK", "clang_release", "translate_options")
load("//amdgpu/private/actions:host_library.bzl", "NEED_BAZELS_ACTIONS", "host_tools")
load("//amdgpu/private/toolchain:settings.bzl", "to_host")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE", "find_toolchain")

visibility("//...")

def _cc_options_impl(ctx):
    host = host_tools(ctx, NEED_BAZELS_ACTIONS)
    cc, configuration = host["cc_toolchain"], host["feature_configuration"]
    variables = cc_common.create_compile_variables(
        cc_toolchain = cc,
        feature_configuration = configuration,
        preprocessor_defines = depset([DEFINES_MARK]),
        user_compile_flags = [USER_MARK] + ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts + [COPTS_MARK],
        # Some toolchains instrument a compile only if it has this.
        variables_extension = {"gcov_gcno_file": "unused.gcno"} if ctx.configuration.coverage_enabled else {},
    )
    command = cc_common.get_memory_inefficient_command_line(feature_configuration = configuration, action_name = CPP_COMPILE_ACTION_NAME, variables = variables)
    for_host, for_device = translate_options(command, cc, ctx.attr._skip_copt[BuildSettingInfo].value, find_toolchain(ctx).llvm_version)
    is_local = (cc.sysroot or "/").startswith("/") or any([folder.startswith("/") for folder in cc.built_in_include_directories])
    return [CcOptionsInfo(device = for_device, files = cc.all_files, host = for_host, is_clang = clang_release(cc) > 0, is_local = is_local)]

cc_options = rule(
    implementation = _cc_options_impl,
    attrs = {"_skip_copt": attr.label(default = "//:skip_copt")},
    cfg = to_host,
    fragments = ["cpp"],
    provides = [CcOptionsInfo],
    toolchains = [TOOLCHAIN_TYPE] + use_cc_toolchain(),
)
