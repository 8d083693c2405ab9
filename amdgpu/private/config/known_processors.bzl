"""Shows a transition which processors the compiler knows.

A transition cannot see the toolchain, but it does see attributes after `select()`.
"""

load("//amdgpu/private:providers.bzl", "CompilerInfo", "ConditionsInfo", "TOOLCHAIN_TYPE")
load("//amdgpu/private/model:table.bzl", "TABLE")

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
    compiler = toolchain and toolchain.compiler
    return [CompilerInfo(compiler = compiler), ConditionsInfo(keys = compiler.processors if compiler else {})]

current_compiler = rule(
    implementation = _current_compiler_impl,
    toolchains = [config_common.toolchain_type(TOOLCHAIN_TYPE, mandatory = False)],
)
