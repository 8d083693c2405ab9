"""The rules of //amdgpu/run."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load("@bazel_skylib//lib:shell.bzl", "shell")
load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("//amdgpu/private:providers.bzl", "BuildToolInfo")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE", "find_toolchain")
load(":simulator.bzl", "SIMULATOR_ATTRS", "find_simulator")

visibility("//...")

# Under `bazel test` its files are in the test's runfiles. Run by itself, it takes paths from the user's folder.
_SCRIPT = """\
#!/bin/sh
runfiles=$(cd "$0.runfiles" 2>/dev/null && pwd) || runfiles=$TEST_SRCDIR
if [ "$0.runfiles"/{workspace} -ef . ]; then cd "${{BUILD_WORKING_DIRECTORY:-.}}" || exit; fi
exec {words} "$@"
"""

def _in_runfiles(ctx, short_path):
    return '"$runfiles"/' + shell.quote(paths.normalize("%s/%s" % (ctx.workspace_name, short_path)))

def _script(ctx, arguments, runfiles):
    tool = ctx.attr.tool[BuildToolInfo]
    python = shell.quote(tool.python) if type(tool.python) == "string" else _in_runfiles(ctx, tool.python.short_path)
    words = [python, "-I -S -B", _in_runfiles(ctx, tool.main.short_path)] + arguments
    script = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.write(script, _SCRIPT.format(words = " ".join(words), workspace = shell.quote(ctx.workspace_name)), is_executable = True)
    return [DefaultInfo(executable = script, runfiles = runfiles.merge(ctx.runfiles(transitive_files = tool.files)))]

def _on_gpu_impl(ctx):
    return _script(ctx, ["on_gpu"], ctx.runfiles())

def _simulated_impl(ctx):
    simulator = find_simulator(ctx, find_toolchain(ctx))
    settings = ["%s=%s" % (name, _in_runfiles(ctx, path)) for name, path in simulator.tools.items()]
    settings.append("has_rocm_rpath=%s" % ctx.attr._rocm_rpath[BuildSettingInfo].value)
    return _script(ctx, ["simulated"] + settings + ["--"], simulator.runfiles)

_ATTRS = {"tool": attr.label(providers = [BuildToolInfo])}

on_gpu = rule(implementation = _on_gpu_impl, attrs = _ATTRS, executable = True)

simulated = rule(implementation = _simulated_impl, attrs = _ATTRS | SIMULATOR_ATTRS, executable = True, toolchains = [TOOLCHAIN_TYPE])
