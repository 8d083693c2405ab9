"""Picks the files of ROCm's device libraries. For HIP, clang's driver does that itself."""

load(":options.bzl", "is_on")

visibility("//...")

NO_LIBRARIES = struct(options = ("-nogpulib",), files = depset())

ISA_LIBRARY = "oclc_isa_version_"

def _math_modes(copts):
    """Returns whether each switch of the libraries is on. For C, the driver would pick OpenCL's less exact square root."""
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

_PRECISE_MATH = _math_modes([])

def device_libraries(toolchain, target, isa, math = _PRECISE_MATH):
    """Lists the libraries for a target. Newer releases have dropped some switches.

    Args:
      toolchain: `AmdgpuToolchainInfo`.
      target: `DeviceTargetInfo`.
      isa: The library that names it.
      math: Whether each switch is on.

    Returns:
      The files.
    """
    switches = math | {"wavefrontsize64": target.wave == 64}
    names = ["ocml.bc", "ockl.bc"] + ["oclc_%s_%s.bc" % (name, "on" if on else "off") for name, on in switches.items()]
    files = [toolchain.device_libs.get(name) for name in names] + [isa, toolchain.device_libs.get("oclc_abi_version_%d00.bc" % target.version)]
    return [file for file in files if file]

def compile_libraries(toolchain, build, language, copts):
    """Chooses the `libraries` of a command that is not HIP.

    Linking them in the compile gives their functions this source's attributes, but adds half to a small
    compile. C gets them free at the link, unless it needs other variants than the link's.

    Args:
      toolchain: `AmdgpuToolchainInfo`.
      build: `DeviceBuildInfo`.
      language: A value of `LANGUAGES`.
      copts: The options that apply.

    Returns:
      The value.
    """
    target, math = build.target, _math_modes(copts)
    is_usual = language != "cl" and target.wave == target.processor.wave_sizes[0] and math == _PRECISE_MATH
    if is_usual or language.startswith("assembler") or not build.isa_library:
        return NO_LIBRARIES
    files = ([toolchain.device_libs["opencl.bc"]] if language == "cl" else []) + device_libraries(toolchain, target, build.isa_library, math)
    options = [word for file in files for word in ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", file.path]]
    return struct(options = NO_LIBRARIES.options + tuple(options), files = depset(files))
