"""Checks IR sources against the code object that is being built.

LLVM would keep functions for another target as they are, inside a file that is named for this one.
"""

load(":clang.bzl", "run_clang")

visibility("//...")

def checked_ir(ctx, toolchain, target, source, stem):
    """Turns IR into text that does not parse if it was compiled for something else.

    Args:
      ctx: The rule's context.
      toolchain: The resolved toolchain.
      target: `DeviceTargetInfo`.
      source: IR, as text or bitcode.
      stem: Starts the names of the outputs.

    Returns:
      The file to compile in place of `source`.
    """
    text = ctx.actions.declare_file(stem + ".text.ll")
    checked = ctx.actions.declare_file(stem + ".checked.ll")
    args = ["-cc1", "-triple", "amdgcn-amd-amdhsa", "-emit-llvm", "-disable-llvm-passes", "-w", "-x", "ir", source.path, "-o", text.path]
    run_clang(ctx, toolchain, args, depset([source]), text, mnemonic = "AmdgpuReadIr")

    refusal = "\nthis IR was not compiled for %s, wave%d; select() the right file on //amdgpu/compiling\n" % (target.id, target.wave)

    # Substitutions apply in order, so the spaces shield a fitting processor from the next one.
    fitting = [name for name in [target.processor.name, target.processor.generic] if name]
    substitutions = {'"target-cpu"="%s"' % name: '"target-cpu" = "%s"' % fitting[0] for name in fitting}
    substitutions['"target-cpu"='] = refusal
    wrong = [sign + name for name in target.processor.settings for sign in ["+", "-"] if target.settings.get(name) != sign]
    wrong += ["+wavefrontsize%d" % size for size in [32, 64] if size != target.wave]
    substitutions |= {feature + end: '"' + refusal for feature in wrong for end in [",", '"']}
    ctx.actions.expand_template(template = text, output = checked, substitutions = substitutions)
    return checked
