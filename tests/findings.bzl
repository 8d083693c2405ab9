"""Runs the checks of some libraries so that they write what they find to files, and fail no build."""

visibility("//tests/...")

_ChecksInfo = provider(doc = "A target's check actions.", fields = ["actions"])

_checks = aspect(implementation = lambda target, _ctx: [_ChecksInfo(actions = [each for each in target.actions if each.mnemonic == "AmdgpuCheck"])])

def _record(ctx, action):
    """The last argument of a check is its request."""
    name = action.outputs.to_list()[0].short_path.removeprefix(ctx.label.package)
    output, request = [ctx.actions.declare_file(ctx.label.name + name + end) for end in ["", ".json"]]
    ctx.actions.write(request, json.encode(json.decode(action.argv[-1]) | {"output": "/dev/null"}))
    ctx.actions.run_shell(
        command = 'output=$1; shift; "$@" 2> "$output"; echo "status $?" >> "$output"',
        arguments = [output.path] + action.argv[:-1] + [request.path],
        inputs = depset([request], transitive = [action.inputs]),
        outputs = [output],
        execution_requirements = {"no-remote-exec": ""},
    )
    return output

def _findings_impl(ctx):
    return [DefaultInfo(files = depset([_record(ctx, action) for library in ctx.attr._libraries for action in library[_ChecksInfo].actions]))]

def _labels(libraries):
    return [Label(library) for library in libraries]

_findings = rule(
    implementation = _findings_impl,
    # Bazel runs no validation of what a private attribute leads to.
    attrs = {"libraries": attr.string_list(), "_libraries": attr.label_list(default = _labels, aspects = [_checks])},
)

def findings(name, libraries):
    """Declares the files `<name>/.../*.checked`, each with a check's messages and its exit status.

    Args:
      name: The target's name.
      libraries: Names of targets in this package, which have the tag `manual`.
    """
    _findings(name = name, libraries = [str(native.package_relative_label(library)) for library in libraries])
