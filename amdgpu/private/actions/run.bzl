"""The three ways in which an action runs: an LLVM tool, the build tool, or a refusal."""

load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE")

visibility("//...")

_LOCAL = {"no-remote-exec": ""}

def run(context, executable, arguments, *, hints = "", log = None, tools = [], is_local = False, **kwargs):
    """Declares an action on the toolchain's execution platform.

    Args:
      context: See `amdgpu_context`.
      executable: A `File`, a `FilesToRunProvider` or an absolute path.
      arguments: Strings and `Args`.
      hints: Lines of `WORDS|ADVICE`. If the action fails and prints the words, the advice follows.
      log: An output for its warnings, which are then not printed. It needs `hints`.
      tools: What it needs to run, besides `executable`.
      is_local: Whether it reads files of this machine even though the toolchain does not.
      **kwargs: For `actions.run`.
    """
    if hints:
        is_path = type(executable) == "string"
        arguments = [log.path if log else "-", executable if is_path else getattr(executable, "executable", executable).path] + arguments
        tools = tools if is_path else tools + [executable]
        executable = context.flags.scripts["run.sh"]
        kwargs["env"] = kwargs.get("env", {}) | {"AMDGPU_HINTS": hints}
    toolchain = context.toolchain
    context.actions.run(
        executable = executable,
        arguments = arguments,
        tools = tools,
        execution_requirements = _LOCAL if is_local else toolchain.execution_requirements if toolchain else {},
        toolchain = TOOLCHAIN_TYPE if toolchain else None,
        **kwargs
    )

def run_build_tool(context, step, to_json, request, *, tools = [], **kwargs):
    """Declares one step of tools/amdgpu_targets/_build, whose requests.py has the type of each request.

    Args:
      context: See `amdgpu_context`.
      step: The name of its module.
      to_json: A top-level function that writes the request. It runs only when the action does.
      request: What that function takes.
      tools: What else the step runs.
      **kwargs: For `run`.
    """
    args = context.actions.args().add_all([request], map_each = to_json)
    args.use_param_file("%s", use_always = True).set_param_file_format("multiline")

    # Nothing of the machine's or the user's Python reaches it, and it writes no cache.
    tool = context.flags.tool
    run(context, tool.python, ["-I", "-S", "-B", tool.main.path, step, args], tools = tools + [tool.files], **kwargs)

def refuse(actions, outputs, message):
    """Declares an action that fails. Unlike `fail()`, it leaves `cquery` and other targets working.

    Args:
      actions: `ctx.actions`.
      outputs: The files that cannot be built.
      message: Why not.
    """
    actions.run_shell(
        command = 'printf "error: %s\\n" "$MESSAGE" >&2; exit 1',
        env = {"MESSAGE": message},
        outputs = outputs,
        mnemonic = "AmdgpuRefuse",
        progress_message = "Building %{label}",
    )

def path_of(file):
    """Returns the path of a file that may be None."""
    return file.path if file else None

def paths_of(files):
    """Returns the paths of a list or a depset of files."""
    return [file.path for file in (files.to_list() if type(files) == "depset" else files)]
