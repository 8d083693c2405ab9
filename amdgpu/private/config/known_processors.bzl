"""Shows a transition which processors the compiler knows.

A transition cannot see the toolchain, but it does see attributes after `select()`.
"""

load("//amdgpu/private:providers.bzl", "CompilerInfo", "ConditionsInfo")
load("//amdgpu/private/model:table.bzl", "TABLE")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE")

visibility("//...")

KNOWS_KEYS = {"knows_" + name: [name] for name in TABLE.processors}

def _known_processors():
    known = []
    for condition, names in KNOWS_KEYS.items():
        known += select({Label("//amdgpu/private:" + condition): names, "//conditions:default": []})
    return known

KNOWN_PROCESSORS = _known_processors()

def _current_compiler_impl(ctx):
    toolchain = ctx.toolchains[TOOLCHAIN_TYPE]
    compiler = None
    if toolchain and toolchain.amdgpu.processors:
        compiler = struct(llvm = toolchain.amdgpu.llvm_version, processors = {name: None for name in toolchain.amdgpu.processors})
    return [CompilerInfo(compiler = compiler), ConditionsInfo(keys = compiler.processors if compiler else {})]

current_compiler = rule(
    implementation = _current_compiler_impl,
    toolchains = [config_common.toolchain_type(TOOLCHAIN_TYPE, mandatory = False)],
)
