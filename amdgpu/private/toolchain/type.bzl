"""The toolchain type."""

visibility("//...")

TOOLCHAIN_TYPE = Label("//amdgpu:toolchain_type")

def find_toolchain(ctx):
    """Returns the `AmdgpuToolchainInfo` of a rule that has `TOOLCHAIN_TYPE`."""
    return ctx.toolchains[TOOLCHAIN_TYPE].amdgpu
