"""Writes `<name>.manifest.json`: a target's plan, and what was built for it."""

load("//amdgpu/private/model:plan.bzl", "plan_as_dict")
load("//amdgpu/private/model:target_id.bzl", "target_id")
load(":run.bzl", "paths_of", "run_build_tool")

visibility("//...")

_FORMAT = 1

def code_object_name(library, code_object):
    """Returns the name of a device library's public file for a target ID."""
    return "%s.%s.hsaco" % (library, target_id.in_label(code_object))

def _keys(plan):
    return plan_as_dict(plan) | {"code_object_version": plan.code_object_version, "format": _FORMAT}

def _library_text(pair):
    library, plan = pair
    files = {name: {"file": code_object_name(library.rpartition("/")[2], name), "gpus": plan.serves[name]} for name in plan.code_objects}
    return json.encode_indent(_keys(plan) | {"files": files}, indent = "  ")

def write_manifest(actions, library, plan):
    """Declares the manifest of a device library or an import, which needs no compile, and returns it."""
    output = actions.declare_file(library + ".manifest.json")

    # As `Args`, the text is made only if the file is built.
    actions.write(output, actions.args().add_all([(library, plan)], map_each = _library_text).set_param_file_format("multiline"))
    return output

def _hip_request(request):
    label, plan, work, output = request
    entries = [{"code_object": name, "gpus": [target_id.join(gpu, target_id.split(name)[1]) for gpu in plan.serves[name]]} for name in plan.code_objects]
    return json.encode({
        "keys": _keys(plan) | {"kind": "hip", "sources": {source: entries for source in work}},
        "label": label,
        "one_stage": {source: each.one_stage for source, each in work.items()},
        "output": output.path,
        "staged": {source: paths_of(each.staged) for source, each in work.items()},
    })

def write_hip_manifest(context, plan, work, output):
    """Declares the manifest of a HIP target.

    Args:
      context: See `amdgpu_context`.
      plan: Its plan.
      work: A dict from each source's short path to a struct of `staged`, the outputs of its front ends, and
        `one_stage`, a dict from each GPU whose options leave it no front end to the reason.
      output: The file.
    """
    inputs = [file for each in work.values() for file in each.staged]
    run_build_tool(context, "compiling.manifest", _hip_request, (context.label, plan, work, output), inputs = inputs, outputs = [output], mnemonic = "HipManifest")
