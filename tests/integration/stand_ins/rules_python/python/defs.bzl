"""A stand-in."""

def _py_runtime_impl(ctx):
    runtime = struct(files = depset([ctx.file.interpreter]), interpreter = ctx.file.interpreter, interpreter_path = None)
    return [platform_common.ToolchainInfo(py3_runtime = runtime)]

py_runtime = rule(implementation = _py_runtime_impl, attrs = {"interpreter": attr.label(allow_single_file = True)})

def py_library(name, **_kwargs):
    native.filegroup(name = name)

py_binary = py_library
