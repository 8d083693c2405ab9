"""Builds a program as some flags on the command line would, so that one build holds many sets of them."""

_LISTS = ["copt", "cxxopt", "linkopt"]
_FLAGS = {name: "//command_line_option:" + name for name in _LISTS + ["compilation_mode"]}

_set_flags = transition(
    implementation = lambda _, attr: {flag: getattr(attr, name) for name, flag in _FLAGS.items()},
    inputs = [],
    outputs = _FLAGS.values(),
)

def _with_flags_impl(ctx):
    program, link = ctx.attr.program[0][DefaultInfo], ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = link, target_file = program.files_to_run.executable)
    return [DefaultInfo(files = depset([link], transitive = [program.default_runfiles.files]))]

with_flags = rule(
    implementation = _with_flags_impl,
    attrs = {name: attr.string_list() for name in _LISTS} | {
        "compilation_mode": attr.string(default = "fastbuild"),
        "program": attr.label(cfg = _set_flags),
    },
)
