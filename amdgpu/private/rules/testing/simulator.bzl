"""The simulated driver and the toolchain's runtimes, for the rules that run one on the other."""

load("//amdgpu/private/toolchain:rocm_runtime.bzl", "with_their_needs")

visibility("//...")

_RUNTIMES = {"rocr": "libhsa-runtime64.so", "hip": "libamdhip64.so"}

# What decides whether code loads. ROCm's other libraries are large, and need not be inputs.
_LOADERS = tuple(_RUNTIMES.values() + ["libamd_comgr.so"])

SIMULATOR_ATTRS = {
    "_driver": attr.label(default = "//amdgpu/simulator:libamdgpu_simulator.so", allow_single_file = True),
    "_probe": attr.label(default = "//amdgpu/simulator:load_probe", cfg = "target", executable = True),
    "_program_probe": attr.label(default = "//amdgpu/simulator:libprogram_probe.so", allow_single_file = True),
    "_rocm_rpath": attr.label(default = "//:rocm_rpath"),
}

def find_simulator(ctx, toolchain):
    """Gathers what tools/amdgpu_targets/_simulator runs.

    Args:
      ctx: The context of a rule with `SIMULATOR_ATTRS`.
      toolchain: `AmdgpuToolchainInfo`.

    Returns:
      A struct of `tools`, the short paths of `probe.Tools`; their `runfiles`; and `lacks`, the name of a runtime
      that the toolchain does not have, or None.
    """
    tools = {"driver": ctx.file._driver, "probe": ctx.executable._probe, "program_probe": ctx.file._program_probe}
    lacking = []
    for runtime, name in _RUNTIMES.items():
        found = [file for file in toolchain.rocm_libraries.values() if file.basename.startswith(name)]
        if found:
            tools[runtime] = found[0]
        else:
            lacking.append(name)

    files = [file for name, file in toolchain.rocm_libraries.items() if name.startswith(_LOADERS)]
    if not toolchain.rocm_library_path and not lacking:
        files += with_their_needs(toolchain, [tools["hip"]]).keys()
    return struct(
        lacks = lacking[0] if lacking else None,
        runfiles = ctx.runfiles(tools.values() + files).merge(ctx.attr._probe[DefaultInfo].default_runfiles),
        tools = {name: file.short_path for name, file in tools.items()},
    )
