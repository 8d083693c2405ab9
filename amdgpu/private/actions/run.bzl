"""The three ways in which an action runs: an LLVM tool, the build tool, or a refusal."""

load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE")

visibility("//...")

def run_llvm(actions, toolchain, executable, *, arguments, explain = None, hints = "", tools = [], is_local = False, **kwargs):
    """Declares an action that runs the toolchain's tools.

    Args:
      actions: `ctx.actions`.
      toolchain: `AmdgpuToolchainInfo`.
      executable: A `File` or a `FilesToRunProvider`.
      arguments: Strings and `Args`.
      explain: The script that prints `hints`.
      hints: Lines of `WORDS|ADVICE`. If the action fails and prints the words, the advice follows.
      tools: What it needs to run, besides `executable`.
      is_local: Whether it reads files of this machine even though the toolchain does not.
      **kwargs: For `actions.run`.
    """
    if hints:
        arguments = [getattr(executable, "executable", executable).path] + arguments
        tools = tools + [executable]
        kwargs["env"] = {"AMDGPU_HINTS": hints}
    actions.run(
        executable = explain if hints else executable,
        arguments = arguments,
        tools = tools,
        execution_requirements = {"no-remote-exec": ""} if is_local else toolchain.execution_requirements,
        toolchain = TOOLCHAIN_TYPE,
        **kwargs
    )

def run_build_tool(actions, tool, step, request, to_json, *, tools = [], **kwargs):
    """Declares an action that runs one step of tools/amdgpu_targets/_build.

    Args:
      actions: `ctx.actions`.
      tool: `BuildToolInfo`.
      step: The name of its module.
      request: What the step is to do.
      to_json: A top-level function that writes the request. It runs only when the action does.
      tools: What else it runs.
      **kwargs: For `actions.run`.
    """
    args = actions.args().add_all([request], map_each = to_json)
    args.use_param_file("%s", use_always = True).set_param_file_format("multiline")

    # Nothing of the machine's or the user's Python reaches it, and it writes no cache.
    isolated = ["-I", "-S", "-B", tool.main.path, step]
    actions.run(executable = tool.python, arguments = isolated + [args], tools = tools + [tool.files], **kwargs)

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
