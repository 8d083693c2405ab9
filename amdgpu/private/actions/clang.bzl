"""Runs the toolchain's clang."""

load("//amdgpu/private:providers.bzl", "TOOLCHAIN_TYPE")

visibility("//...")

def run_clang(ctx, toolchain, args, inputs, output, *, mnemonic, local = False):
    """Declares an action that runs the toolchain's clang.

    Args:
      ctx: The rule's context.
      toolchain: The resolved toolchain.
      args: Clang's arguments: strings and `Args`.
      inputs: A depset.
      output: The one output.
      mnemonic: Names the kind of action.
      local: Whether it reads files of this machine even though the toolchain does not.
    """
    ctx.actions.run(
        executable = toolchain.clang,
        arguments = args,
        inputs = inputs,
        tools = toolchain.compiler_files,
        outputs = [output],
        mnemonic = mnemonic,
        progress_message = "Compiling %{output}",
        execution_requirements = {"no-remote-exec": ""} if local else toolchain.execution_requirements,
        toolchain = TOOLCHAIN_TYPE,
    )
