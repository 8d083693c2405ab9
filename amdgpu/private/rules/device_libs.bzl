"""Picks the files of ROCm's device libraries that go with the code object being built."""

load("//amdgpu/private:providers.bzl", "DeviceTargetInfo", "TOOLCHAIN_TYPE")
load("//amdgpu/private/actions:clang.bzl", "run_clang")

visibility("//...")

# The precise variant of each math option. Newer releases have dropped some of these files.
_LIBRARIES = [
    "ocml.bc",
    "ockl.bc",
    "oclc_abi_version_600.bc",
    "oclc_correctly_rounded_sqrt_on.bc",
    "oclc_daz_opt_off.bc",
    "oclc_finite_only_off.bc",
    "oclc_unsafe_math_off.bc",
]

def _isa_version(ctx, toolchain, target):
    """A GPU that is newer than the libraries lacks only this one constant."""
    major, minor, stepping = [int(part) for part in target.processor.isa_version.split(".")]
    source = ctx.actions.declare_file("oclc_isa_version.ll")
    output = ctx.actions.declare_file("oclc_isa_version.bc")
    ctx.actions.write(source, "@__oclc_ISA_version = linkonce_odr hidden addrspace(4) constant i32 %d\n" % (
        major * 1000 + minor * 100 + stepping
    ))
    args = ["-cc1", "-triple", "amdgcn-amd-amdhsa", "-emit-llvm-bc", "-disable-llvm-passes", "-w", source.path, "-o", output.path]
    run_clang(ctx, toolchain, args, depset([source]), output, mnemonic = "AmdgpuIsaVersion")
    return output

def _device_libs_impl(ctx):
    toolchain, target = ctx.toolchains[TOOLCHAIN_TYPE], ctx.attr._target[DeviceTargetInfo]
    if not target.processor or toolchain.problem or not toolchain.device_libs:
        return []
    shipped = toolchain.device_libs
    names = _LIBRARIES + ["oclc_wavefrontsize64_%s.bc" % ("on" if target.wave == 64 else "off")]
    isa = shipped.get("oclc_isa_version_%s.bc" % target.processor.name.removeprefix("gfx"))
    files = [shipped[name] for name in names if name in shipped] + [isa or _isa_version(ctx, toolchain, target)]
    return [DefaultInfo(files = depset(files))]

device_libs = rule(
    implementation = _device_libs_impl,
    attrs = {"_target": attr.label(default = "//amdgpu/private:device_target")},
    toolchains = [TOOLCHAIN_TYPE],
)
