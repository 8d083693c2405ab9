"""Runs this module's Python on a version of its own choice, whatever the user's default is."""

load("//amdgpu/private:providers.bzl", "BuildToolInfo")

visibility("//...")

_TOOLCHAIN_TYPE = Label("@rules_python//python:toolchain_type")
_VERSION = str(Label("@rules_python//python/config_settings:python_version"))

# MODULE.bazel asks rules_python for this version.
_own_python = transition(implementation = lambda _settings, _attr: {_VERSION: "3.11"}, inputs = [], outputs = [_VERSION])

def _packed(ctx):
    """Returns the main file and, beside it, the zip file of all others."""
    main, output, request = [ctx.actions.declare_file(ctx.label.name + end) for end in [".py", ".zip", ".json"]]
    ctx.actions.symlink(output = main, target_file = ctx.file.main)
    sources = {file.path.removeprefix(ctx.file.main.dirname + "/"): file.path for file in ctx.files.srcs}
    ctx.actions.write(request, json.encode({"label": output.short_path, "output": output.path, "sources": sources}))
    packer = ctx.attr.packer[BuildToolInfo]
    ctx.actions.run(
        executable = packer.python,
        arguments = ["-I", "-S", "-B", packer.main.path, "pack", request.path],
        inputs = [request] + ctx.files.srcs,
        tools = [packer.files],
        outputs = [output],
        mnemonic = "AmdgpuPackTool",
        progress_message = "Packing %{output}",
        toolchain = _TOOLCHAIN_TYPE,
    )
    return [main, output]

def _build_tool_impl(ctx):
    runtime = ctx.toolchains[_TOOLCHAIN_TYPE].py3_runtime
    program = _packed(ctx) if ctx.attr.packer else [ctx.file.main] + ctx.files.srcs
    own = program + ([runtime.interpreter] if runtime.interpreter else [])
    tool = BuildToolInfo(
        python = runtime.interpreter or runtime.interpreter_path,
        main = program[0],
        files = depset(own, transitive = [runtime.files or depset()]),
    )
    return [tool, DefaultInfo(files = depset(program))]

build_tool = rule(
    implementation = _build_tool_impl,
    doc = """The interpreter and the sources, for actions to run directly.

    A `py_binary` would add a launcher that needs a `python3` on `PATH`, and that takes longer than
    the tool itself.""",
    attrs = {
        "main": attr.label(allow_single_file = [".py"]),
        "packer": attr.label(cfg = "exec", doc = "The same tool, unpacked. It packs this one, which then starts sooner."),
        "srcs": attr.label_list(allow_files = [".py", ".toml"]),
    },
    cfg = _own_python,
    toolchains = [_TOOLCHAIN_TYPE],
)
