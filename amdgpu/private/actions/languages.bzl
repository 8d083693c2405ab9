"""The languages of device code, and the options that each one's compiles start with."""

visibility("//...")

LANGUAGES = {
    "C": "c++",
    "S": "assembler-with-cpp",
    "bc": "ir",
    "c": "c",
    "cc": "c++",
    "cl": "cl",
    "cpp": "c++",
    "cu": "hip",
    "cxx": "c++",
    "hip": "hip",
    "ll": "ir",
    "s": "assembler",
}

_MODE_OPTIONS = {"dbg": ["-O0", "-g"], "fastbuild": ["-O3"], "opt": ["-O3", "-DNDEBUG"]}

_COMMON = [
    "--no-default-config",  # conda's adds an absolute sysroot
    "-ffile-compilation-dir=.",
    "-Wno-unused-command-line-argument",
    "-Wno-builtin-macro-redefined",
] + ['-D__%s__="redacted"' % name for name in ["DATE", "TIME", "TIMESTAMP"]]

# Without -nostdlibinc, clang searches /usr/include.
_DEVICE = ["--target=amdgcn-amd-amdhsa", "-nostdlibinc"]

# Unless functions are convergent, clang 19 may copy a call of a barrier into both sides of a branch.
_C = _DEVICE + ["-ffreestanding", "-fconvergent-functions"]

_OWN_OPTIONS = {
    "assembler": _DEVICE,
    "assembler-with-cpp": _DEVICE,
    "c": _C,
    "c++": _C + ["-fno-exceptions", "-fno-rtti"],
    "cl": _DEVICE + ["-cl-std=CL2.0"],
    "hip": ["--offload-device-only", "--no-gpu-bundle-output"],
    "ir": _DEVICE + ["-Wno-override-module"],
}

def language_of(file):
    """Returns a source's value of `LANGUAGES`, or None."""
    stem = file.basename.removesuffix("." + file.extension)
    language = LANGUAGES.get(file.extension)
    return "hip" if language == "c++" and stem.endswith((".cu", ".hip")) else language

def missing_support(toolchain, language):
    """Returns what a toolchain lacks to compile a language and how to get that, or nothing."""
    needs = {
        "the HIP headers (hip-dev from ROCm, libamdhip64-dev on Debian)": language == "hip" and not toolchain.hip_include,
        "ROCm's device libraries (a rocm-device-libs with code object version 6)": language in ["hip", "cl"] and not toolchain.device_libs,
    }
    lacking = " and ".join([what for what, is_lacking in needs.items() if is_lacking])
    return lacking and lacking + ". Install that beside the compiler, or point to it with amdgpu.local(rocm_path = ...)"

def _hip_headers(toolchain):
    # The first two stop the driver from looking for a ROCm of its own.
    return ["-nogpuinc", "--hip-version=" + toolchain.hip_version, "-include", "__clang_hip_runtime_wrapper.h", "-idirafter", toolchain.hip_include or ""]

def wave_size_macros(wave):
    """Returns options for the macros of a wave size. Clang 22 dropped them, and HIP 6 and much other code still reads them."""
    return ["-D__AMDGCN_WAVEFRONT_SIZE%s=%d" % (end, wave) for end in ["", "__"]]

def device_options_for(toolchain, target, mode, language):
    """Lists the options that compiles of device code start with.

    Args:
      toolchain: `AmdgpuToolchainInfo`.
      target: `DeviceTargetInfo`.
      mode: The compilation mode.
      language: A value of `LANGUAGES`.

    Returns:
      A tuple.
    """

    # Clang 19's driver warns about version 6, so the front end is told directly.
    version = ([] if language.startswith("assembler") else ["-Xclang"]) + ["-mcode-object-version=%d" % target.version]
    wave = wave_size_macros(target.wave) + ([] if target.wave == target.processor.wave_sizes[0] else ["-mwavefrontsize64"])
    headers = _hip_headers(toolchain) if language == "hip" else []
    return tuple(_COMMON + _OWN_OPTIONS[language] + version + wave + _MODE_OPTIONS[mode] + toolchain.copts + headers)

def options_by_language(toolchain, target, mode):
    """Returns a dict of those for each language."""
    return {language: device_options_for(toolchain, target, mode, language) for language in _OWN_OPTIONS}

def host_half_options(toolchain, wave):
    """Returns the same for the host half of a HIP source."""
    return tuple(_COMMON + ["--offload-host-only"] + wave_size_macros(wave) + toolchain.copts + _hip_headers(toolchain))
