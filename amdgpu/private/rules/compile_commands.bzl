"""The aspect that `amdgpu-targets compile-commands` applies, to learn how device sources are compiled."""

load("//amdgpu/private:providers.bzl", "CodeObjectInfo")
load("//amdgpu/private/actions:command.bzl", "define_options", "folder_options", "target_option")
load("//amdgpu/private/actions:compile.bzl", "unit_inputs")
load("//amdgpu/private/hip:providers.bzl", "HipDeviceInfo")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE", "find_toolchain")

visibility("//...")

_EDGES = ["deps", "implementation_deps", "interface", "library"]
_EDITABLE = ["c", "c++", "cl", "hip"]

def _targets(attr, name):
    value = getattr(attr, name, None)
    return [each for each in (value if type(value) == "list" else [value]) if type(each) == "Target"]

def _target_and_units(code):
    if HipDeviceInfo in code:
        return code[HipDeviceInfo].build.target, [each.unit for each in code[HipDeviceInfo].compiles.values()]
    if CodeObjectInfo in code and code[CodeObjectInfo].code:
        return code[CodeObjectInfo].target, [each.unit for each in code[CodeObjectInfo].code.units.to_list()]
    return None, []

def _as_json(entry):
    unit, target = entry.unit, entry.target
    options = list(unit.toolchain_options) + [target_option(unit) + target.id] + folder_options(unit.context) + define_options(unit.context)
    return json.encode({
        "arguments": [entry.clang.path] + options + list(unit.copts) + ["-x", unit.language, "-c", unit.source.path],
        "file": unit.source.path,
        "serves": [target.processor.name] + target.processor.members,
    })

def _compile_commands_impl(target, ctx):
    entries = [
        struct(clang = find_toolchain(ctx).clang.executable, target = built_for, unit = unit)
        for built_for, units in [_target_and_units(code) for code in _targets(ctx.rule.attr, "code")]
        for unit in units
        if unit.language in _EDITABLE
    ]
    own = []
    if entries:
        own = [ctx.actions.declare_file(target.label.name + ".amdgpu_commands.jsonl")]
        ctx.actions.write(own[0], ctx.actions.args().add_all(entries, map_each = _as_json).set_param_file_format("multiline"))

    # An editor needs the generated headers to exist, so the group has every input.
    deps = [dep[OutputGroupInfo] for name in _EDGES for dep in _targets(ctx.rule.attr, name) if OutputGroupInfo in dep]
    inherited = [groups.amdgpu_commands for groups in deps if hasattr(groups, "amdgpu_commands")]
    return [OutputGroupInfo(amdgpu_commands = depset(own, transitive = inherited + [unit_inputs(entry.unit) for entry in entries]))]

compile_commands = aspect(implementation = _compile_commands_impl, attr_aspects = _EDGES, toolchains = [TOOLCHAIN_TYPE])
