"""Runs this module's Python on a version of its own choice, whatever the user's default is."""

load("//amdgpu/private:providers.bzl", "BuildToolInfo")

visibility("//...")

_TOOLCHAIN_TYPE = Label("@rules_python//python:toolchain_type")
_VERSION = str(Label("@rules_python//python/config_settings:python_version"))

# MODULE.bazel asks rules_python for this version.
_own_python = transition(implementation = lambda _settings, _attr: {_VERSION: "3.11"}, inputs = [], outputs = [_VERSION])

def _build_tool_impl(ctx):
    runtime = ctx.toolchains[_TOOLCHAIN_TYPE].py3_runtime
    own = [ctx.file.main] + ctx.files.srcs + ([runtime.interpreter] if runtime.interpreter else [])
    return [BuildToolInfo(
        python = runtime.interpreter or runtime.interpreter_path,
        main = ctx.file.main,
        files = depset(own, transitive = [runtime.files or depset()]),
    )]

build_tool = rule(
    implementation = _build_tool_impl,
    doc = """The interpreter and the sources, for actions to run directly.

    A `py_binary` would add a launcher that needs a `python3` on `PATH`, and that takes longer than
    the tool itself.""",
    attrs = {"main": attr.label(allow_single_file = [".py"]), "srcs": attr.label_list(allow_files = [".py"])},
    cfg = _own_python,
    toolchains = [_TOOLCHAIN_TYPE],
)

def _on_own_python_impl(ctx):
    binary = ctx.attr.binary[0][DefaultInfo]
    link = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = link, target_file = binary.files_to_run.executable, is_executable = True)
    return [DefaultInfo(executable = link, runfiles = binary.default_runfiles)]

on_own_python = rule(
    implementation = _on_own_python_impl,
    doc = "A `py_binary` under another name. Its `python_version` would do, but needs rules_python 1.1.",
    attrs = {"binary": attr.label(cfg = _own_python)},
    executable = True,
)
