"""Compiles one source for one code object: to bitcode, or for assembly to an object file."""

load(":clang.bzl", "run_clang")
load(":ir.bzl", "checked_ir")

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

_MODES = {"dbg": ["-O0", "-g"], "fastbuild": ["-O3"], "opt": ["-O3", "-DNDEBUG"]}

_COMMON = [
    "--no-default-config",  # conda's adds an absolute sysroot
    "-nogpulib",
    "-ffile-compilation-dir=.",
    "-Wno-unused-command-line-argument",
    "-Wno-builtin-macro-redefined",
] + ['-D__%s__="redacted"' % name for name in ["DATE", "TIME", "TIMESTAMP"]]

# Without -nostdlibinc, clang searches /usr/include.
_DEVICE = ["--target=amdgcn-amd-amdhsa", "-nostdlibinc"]

# Generics need version 6. Clang 19's driver warns about it, so the front end is told directly.
_BITCODE = ["-emit-llvm", "-Xclang", "-mcode-object-version=6"]
_OBJECT = ["-mcode-object-version=6"]

_FLAGS = {
    "assembler": _DEVICE + _OBJECT,
    "assembler-with-cpp": _DEVICE + _OBJECT,
    "c": _DEVICE + _BITCODE + ["-ffreestanding"],
    "c++": _DEVICE + _BITCODE + ["-ffreestanding", "-fno-exceptions", "-fno-rtti"],
    "cl": _DEVICE + _BITCODE + ["-cl-std=CL2.0"],
    "hip": _BITCODE + [
        "--offload-device-only",
        "--no-gpu-bundle-output",
        "-fgpu-rdc",
        # These stop the driver from looking for a ROCm of its own.
        "-nogpuinc",
        "--hip-version=6.4.0",
        "-include",
        "__clang_hip_runtime_wrapper.h",
    ],
    "ir": _DEVICE + _BITCODE + ["-Wno-override-module"],
}

# Before this, a C function with the amdgpu_kernel attribute is hidden, and the link drops it.
_LLVM_EXPORTING_KERNELS = 22

def missing_support(toolchain, language):
    """Checks that the toolchain can compile a language.

    Args:
      toolchain: The resolved toolchain.
      language: A value of `LANGUAGES`.

    Returns:
      What it lacks and how to get that, or nothing.
    """
    lacking = []
    if language == "hip" and not toolchain.hip_copts:
        lacking.append("the HIP headers (hip-dev from ROCm, libamdhip64-dev on Debian)")
    if language in ["hip", "cl"] and not toolchain.device_libs:
        lacking.append("ROCm's device libraries (a rocm-device-libs with code object version 6)")
    return lacking and "%s. Install that beside the compiler, or point to it with amdgpu.local(rocm_path = ...)" % " and ".join(lacking)

def compile_source(ctx, *, toolchain, target, source, output_stem, context, copts, device_libs):
    """Declares the action for one source.

    Args:
      ctx: The rule's context.
      toolchain: The resolved toolchain.
      target: `DeviceTargetInfo`.
      source: A file with one of the extensions in `LANGUAGES`.
      output_stem: The output's name, without extension.
      context: The headers, defines and include folders, as in `DeviceCodeInfo`.
      copts: The user's options for this language.
      device_libs: The device libraries for this target.

    Returns:
      The output.
    """
    language = LANGUAGES[source.extension]
    is_assembly = language.startswith("assembler")
    output = ctx.actions.declare_file(output_stem + (".o" if is_assembly else ".bc"))
    if language == "ir":
        source = checked_ir(ctx, toolchain, target, source, output_stem)

    args = ctx.actions.args()
    args.add_all(_COMMON)
    args.add_all(_FLAGS[language])
    args.add_all(_MODES[ctx.var["COMPILATION_MODE"]])
    args.add_all(toolchain.copts)
    args.add(target.id, format = "--offload-arch=%s" if language == "hip" else "-mcpu=%s")
    unusual_wave = target.wave != target.processor.wave_sizes[0]
    if unusual_wave:
        args.add("-mwavefrontsize64")
    if language in ["c", "c++"] and toolchain.compiler.llvm < _LLVM_EXPORTING_KERNELS:
        args.add("-fvisibility=protected")

    headers = [context.headers]
    if language == "hip":
        args.add_all(toolchain.hip_copts)
        args.add("-cuid=%s:%s" % (ctx.label, source.short_path))  # by default it hashes absolute paths
        args.add("-D__AMDGCN_WAVEFRONT_SIZE=%d" % target.wave)  # HIP 6 needs it; clang 22 dropped it
        headers.append(toolchain.hip_headers)

    # Linking the device libraries here gives their functions this target's attributes, but adds
    # half to a small compile. C gets them free at the link, unless the wave size has to reach them.
    if is_assembly or not (language in ["hip", "cl"] or unusual_wave):
        device_libs = []
    elif language == "cl":
        device_libs = [toolchain.device_libs["opencl.bc"]] + device_libs
    for library in device_libs:
        args.add_all(["-Xclang", "-mlink-builtin-bitcode", "-Xclang", library])

    args.add_all(context.defines, format_each = "-D%s")
    args.add_all(context.quote_includes, before_each = "-iquote")
    args.add_all(context.includes, format_each = "-I%s")
    args.add_all(context.system_includes, before_each = "-isystem")
    args.add_all(copts)
    args.add_all(["-x", language, "-c", source, "-o", output])
    run_clang(
        ctx,
        toolchain,
        [args],
        depset([source] + device_libs, transitive = headers),
        output,
        mnemonic = "AmdgpuCompile",
        local = language == "hip" and toolchain.hip_uses_host_headers,
    )
    return output
