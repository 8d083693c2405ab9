"""Picks the files of ROCm's device libraries that go with a target and its options."""

load(":options.bzl", "is_on")
load(":run.bzl", "run_llvm")

visibility("//...")

def shipped_isa_library(toolchain, processor):
    """Returns the device library that names a processor, or None if the toolchain's are older."""
    return toolchain.device_libs.get("oclc_isa_version_%s.bc" % processor.name.removeprefix("gfx"))

def isa_library(actions, toolchain, processor):
    """Finds or builds the device library that names a processor.

    A GPU that is newer than the libraries lacks only this one constant.

    Args:
      actions: `ctx.actions`.
      toolchain: `AmdgpuToolchainInfo`.
      processor: Its facts.

    Returns:
      The file.
    """
    shipped = shipped_isa_library(toolchain, processor)
    if shipped:
        return shipped
    major, minor, stepping = [int(part) for part in processor.isa_version.split(".")]
    source = actions.declare_file("oclc_isa_version.ll")
    output = actions.declare_file("oclc_isa_version.bc")
    actions.write(source, "@__oclc_ISA_version = linkonce_odr hidden addrspace(4) constant i32 %d\n" % (
        major * 1000 + minor * 100 + stepping
    ))
    run_llvm(
        actions,
        toolchain,
        toolchain.clang,
        arguments = ["-cc1", "-triple", "amdgcn-amd-amdhsa", "-emit-llvm-bc", "-disable-llvm-passes", "-w", source.path, "-o", output.path],
        inputs = [source],
        outputs = [output],
        tools = [toolchain.files],
        mnemonic = "AmdgpuIsaVersion",
    )
    return output

def math_modes(copts):
    """Reads options as clang's driver does.

    Args:
      copts: Options for clang.

    Returns:
      A dict from each switch of the device libraries to whether it is on, in the driver's order.
    """
    fast = is_on(copts, ["-ffast-math", "-cl-fast-relaxed-math"], ["-fno-fast-math"])
    return {
        "daz_opt": is_on(
            copts,
            ["-fgpu-flush-denormals-to-zero", "-fcuda-flush-denormals-to-zero", "-cl-denorms-are-zero"],
            ["-fno-gpu-flush-denormals-to-zero", "-fno-cuda-flush-denormals-to-zero"],
        ),
        "unsafe_math": fast or is_on(copts, ["-funsafe-math-optimizations", "-cl-unsafe-math-optimizations"], ["-fno-unsafe-math-optimizations"]),
        "finite_only": fast or is_on(copts, ["-ffinite-math-only", "-cl-finite-math-only"], ["-fno-finite-math-only"]),
        "correctly_rounded_sqrt": not is_on(copts, ["-fno-hip-fp32-correctly-rounded-divide-sqrt"], ["-fhip-fp32-correctly-rounded-divide-sqrt"]),
    }

PRECISE_MATH = math_modes([])

def device_libraries(toolchain, target, isa, math):
    """Lists the device libraries for a target.

    Args:
      toolchain: `AmdgpuToolchainInfo`.
      target: `DeviceTargetInfo`.
      isa: What `isa_library` returned, or None if the toolchain has no device libraries.
      math: What `math_modes` returned.

    Returns:
      The files. Newer releases have dropped some of the switches.
    """
    if not isa:
        return []
    switches = math | {"wavefrontsize64": target.wave == 64}
    names = ["ocml.bc", "ockl.bc"] + ["oclc_%s_%s.bc" % (name, "on" if on else "off") for name, on in switches.items()]
    shipped = toolchain.device_libs
    abi = shipped.get("oclc_abi_version_%d00.bc" % target.version)
    return [shipped[name] for name in names if name in shipped] + [isa] + ([abi] if abi else [])
