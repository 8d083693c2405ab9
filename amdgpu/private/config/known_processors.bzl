"""Shows a transition which processors the compiler knows.

A transition cannot see the toolchain, but it does see attributes after `select()`.
"""

load("//amdgpu/private:providers.bzl", "CompilerInfo", "ConditionsInfo")
load("//amdgpu/private/model:table.bzl", "TABLE")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE")

visibility("//...")

def _group(name):
    """Each select() takes memory in every library, so the GPUs of one LLVM release share one.

    A GPU that is wrongly taken as known is only analysed in vain. A generic would change the plan.
    """
    p = TABLE.processors.get(name)
    return name if not p or p.is_generic else "llvm_%d" % p.llvm_since

KNOWS_KEYS = {"knows_" + _group(name): [_group(name)] for name in TABLE.processors}

_GROUPS = {name: _group(name) for name in TABLE.processors}

def _known_groups():
    known = ""
    for condition, (group,) in KNOWS_KEYS.items():
        known += select({Label("//amdgpu/private:" + condition): group + " ", "//conditions:default": ""})
    return known

# A string, because each library would copy every list.
KNOWN_GROUPS = _known_groups()

def known_processors(text):
    """Returns a dict of the processors that an attribute with `KNOWN_GROUPS` names, or None without a compiler."""
    groups = text.split(" ")
    return {name: None for name, group in _GROUPS.items() if group in groups} or None

def _current_compiler_impl(ctx):
    toolchain = ctx.toolchains[TOOLCHAIN_TYPE]
    compiler = None
    if toolchain and toolchain.amdgpu.processors:
        compiler = struct(llvm = toolchain.amdgpu.llvm_version, processors = {name: None for name in toolchain.amdgpu.processors})
    return [CompilerInfo(compiler = compiler), ConditionsInfo(keys = {_group(name): None for name in compiler.processors} if compiler else {})]

current_compiler = rule(
    implementation = _current_compiler_impl,
    toolchains = [config_common.toolchain_type(TOOLCHAIN_TYPE, mandatory = False)],
)
