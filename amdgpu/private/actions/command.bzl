"""The command that compiles one source.

It is kept as a value, a unit, because the checks run it again with changes.
tools/amdgpu_targets/_build/units.py reads what `units_as_json` writes.
"""

load("//amdgpu/private:providers.bzl", "UnitInfo")
load(":device_libs.bzl", "PRECISE_MATH", "device_libraries", "math_modes")
load(":options.bzl", "applied_options")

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

MODE_OPTIONS = {"dbg": ["-O0", "-g"], "fastbuild": ["-O3"], "opt": ["-O3", "-DNDEBUG"]}

COMMON_OPTIONS = [
    "--no-default-config",  # conda's adds an absolute sysroot
    "-nogpulib",
    "-ffile-compilation-dir=.",
    "-Wno-unused-command-line-argument",
    "-Wno-builtin-macro-redefined",
] + ['-D__%s__="redacted"' % name for name in ["DATE", "TIME", "TIMESTAMP"]]

# Without -nostdlibinc, clang searches /usr/include.
_DEVICE = ["--target=amdgcn-amd-amdhsa", "-nostdlibinc"]

# Unless functions are convergent, clang 19 may copy a call of a barrier into both sides of a branch.
_C = _DEVICE + ["-ffreestanding", "-fconvergent-functions"]

_LANGUAGE_OPTIONS = {
    "assembler": _DEVICE,
    "assembler-with-cpp": _DEVICE,
    "c": _C,
    "c++": _C + ["-fno-exceptions", "-fno-rtti"],
    "cl": _DEVICE + ["-cl-std=CL2.0"],
    "hip": ["--offload-device-only", "--no-gpu-bundle-output"],
    "ir": _DEVICE + ["-Wno-override-module"],
}

# Before this, a C function with the amdgpu_kernel attribute is hidden, and the link drops it.
_LLVM_EXPORTING_KERNELS = 22

def language_of(file):
    """Returns a source's value of `LANGUAGES`, or None."""
    stem = file.basename.removesuffix("." + file.extension)
    language = LANGUAGES.get(file.extension)
    return "hip" if language == "c++" and stem.endswith((".cu", ".hip")) else language

def missing_support(toolchain, language):
    """Checks that the toolchain can compile a language.

    Args:
      toolchain: `AmdgpuToolchainInfo`.
      language: A value of `LANGUAGES`.

    Returns:
      What it lacks and how to get that, or nothing.
    """
    lacking = []
    if language == "hip" and not toolchain.hip_include:
        lacking.append("the HIP headers (hip-dev from ROCm, libamdhip64-dev on Debian)")
    if language in ["hip", "cl"] and not toolchain.device_libs:
        lacking.append("ROCm's device libraries (a rocm-device-libs with code object version 6)")
    return lacking and "%s. Install that beside the compiler, or point to it with amdgpu.local(rocm_path = ...)" % " and ".join(lacking)

def hip_options(toolchain, cuid):
    """Returns what both halves of a HIP source are compiled with. `cuid` tells it from other sources."""
    return [
        # These stop the driver from looking for a ROCm of its own.
        "-nogpuinc",
        "--hip-version=6.4.0",
        "-include",
        "__clang_hip_runtime_wrapper.h",
        "-idirafter",
        toolchain.hip_include,
        "-cuid=" + cuid,  # by default it hashes absolute paths
    ]

def wave_size_macros(wave):
    """Returns the macros that clang 22 dropped, and that HIP 6 and much other code still reads."""
    return ["-D__AMDGCN_WAVEFRONT_SIZE%s=%d" % (end, wave) for end in ["", "__"]]

def _language_options(target, mode, language):
    # Clang 19's driver warns about version 6, so the front end is told directly.
    version = ([] if language.startswith("assembler") else ["-Xclang"]) + ["-mcode-object-version=%d" % target.version]
    wave = [] if target.wave == target.processor.wave_sizes[0] else ["-mwavefrontsize64"]
    return COMMON_OPTIONS + _LANGUAGE_OPTIONS[language] + version + wave_size_macros(target.wave) + MODE_OPTIONS[mode] + wave

def options_by_language(toolchain, target, mode):
    """Returns a dict from each value of `LANGUAGES` to a tuple of the options that all its compiles start with."""
    return {language: tuple(_language_options(target, mode, language) + toolchain.copts) for language in _LANGUAGE_OPTIONS}

def compile_unit(*, toolchain, build, source, language, context, copts, options = [], inputs = depset()):
    """Describes how one source is compiled for one target.

    Args:
      toolchain: `AmdgpuToolchainInfo`.
      build: `DeviceBuildInfo`.
      source: The file.
      language: A value of `LANGUAGES`.
      context: The headers, defines and include folders.
      copts: The user's options, build-wide ones first.
      options: More options that are not the user's.
      inputs: A depset of the files that `options` need.

    Returns:
      `UnitInfo`, which a depset can hold.
    """
    target = build.target
    is_assembly = language.startswith("assembler")
    has_other_wave = target.wave != target.processor.wave_sizes[0]
    if language in ["c", "c++"] and toolchain.llvm_version < _LLVM_EXPORTING_KERNELS:
        copts = copts + ["-fvisibility=protected"]

    applied = applied_options(toolchain.copts + options + copts, target.processor.name, language == "hip")

    # Linking the device libraries here gives their functions this source's attributes, but adds half
    # to a small compile. C gets them free at the link, unless it needs other variants than the link's.
    math = math_modes(applied)
    libraries = []
    if not is_assembly and (language in ["hip", "cl"] or has_other_wave or math != PRECISE_MATH):
        libraries = device_libraries(toolchain, target, build.isa_library, math)
    if language == "cl":
        libraries = [toolchain.device_libs["opencl.bc"]] + libraries

    return UnitInfo(
        source = source,
        language = language,
        context = context,
        toolchain_options = build.language_options[language] + tuple(options),
        copts = tuple(copts),
        applied_options = tuple(applied),
        libraries = tuple(libraries),
        inputs = inputs,
    )

def target_option(unit):
    """Returns the option that a target ID follows."""
    return "--offload-arch=" if unit.language == "hip" else "-mcpu="

def library_options(libraries):
    """Returns the options that link device libraries into a compile."""
    return [word for file in libraries for word in ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", file.path]]

def define_options(context):
    """Returns the `-D` options of a context."""
    return ["-D" + define for define in context.defines.to_list()]

def folder_options(context):
    """Returns the options for the include folders of a context."""
    kinds = {"-iquote": context.quote_includes, "-I": context.includes, "-isystem": context.system_includes}
    return [word for option, folders in kinds.items() for folder in folders.to_list() for word in [option, folder]]

def units_as_json(compiles, contexts):
    """Describes compiles for the build tool.

    Args:
      compiles: Structs of `unit`, `output` and `depfile`.
      contexts: A dict that collects each context and each depset of inputs once, since one may list
        thousands of headers.

    Returns:
      A value for `json.encode`.
    """
    return [
        {
            "context": contexts.setdefault(each.unit.context, len(contexts)),
            "copts": each.unit.copts,
            "depfile": each.depfile and each.depfile.path,
            "inputs": contexts.setdefault(each.unit.inputs, len(contexts)),
            "language": each.unit.language,
            "output": each.output and each.output.path,
            "source": each.unit.source.path,
            "target_option": target_option(each.unit),
            "toolchain_options": each.unit.toolchain_options,
        }
        for each in compiles
    ]

def _context_as_json(context):
    if type(context) == "depset":
        return {"headers": [file.path for file in context.to_list()]}
    return {"headers": [file.path for file in context.headers.to_list()], "options": define_options(context) + folder_options(context)}

def contexts_as_json(contexts):
    """Returns what `units_as_json` has collected, as a value for `json.encode`."""
    return [_context_as_json(context) for context in contexts]
