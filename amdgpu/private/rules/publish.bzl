"""Gives code objects their public names, and describes them in a manifest."""

load("//amdgpu/private:public_providers.bzl", "AmdgpuLibraryInfo")
load("//amdgpu/private/actions:check.bzl", "check_code_objects")
load("//amdgpu/private/actions:listings.bzl", "listings")
load("//amdgpu/private/actions:run.bzl", "refuse")
load("//amdgpu/private/model:plan.bzl", "plan_as_dict")
load("//amdgpu/private/model:target_id.bzl", "target_id")

visibility("//...")

MANIFEST_FORMAT = 1

# Lets tests/faults read what the checks find. It does nothing in another module.
_RECORD_TAG = "amdgpu-record-findings"

def short_label(label):
    """Returns a label as its own module spells it, for a message."""
    return str(label) if label.repo_name else "//%s:%s" % (label.package, label.name)

def _file_name(library, code_object):
    return "%s.%s.hsaco" % (library, target_id.in_label(code_object))

def _manifest_text(pair):
    library, plan = pair
    stem = library.rpartition("/")[2]
    return json.encode_indent(plan_as_dict(plan) | {
        "code_object_version": plan.code_object_version,
        "files": {name: {"file": _file_name(stem, name), "gpus": plan.serves[name]} for name in plan.code_objects},
        "format": MANIFEST_FORMAT,
    }, indent = "  ")

def write_manifest(actions, library, plan):
    """Writes `<library>.manifest.json`.

    Args:
      actions: `ctx.actions`.
      library: The library's name.
      plan: Its plan.

    Returns:
      The file.
    """
    manifest = actions.declare_file(library + ".manifest.json")

    # As `Args`, the text is made only if the file is built.
    text = actions.args().add_all([(library, plan)], map_each = _manifest_text)
    actions.write(manifest, text.set_param_file_format("multiline"))
    return manifest

def publish(ctx, *, library, code_objects, serves, skipped, checker, toolchain, named = [], output_groups = {}):
    """Links code objects from wherever they were built into the library's folder, and checks them.

    Args:
      ctx: The rule's context.
      library: The library's name.
      code_objects: A list of `CodeObjectInfo`.
      serves: A dict from each of their target IDs to the GPUs that it serves.
      skipped: For `AmdgpuLibraryInfo`.
      checker: `CheckerInfo`.
      toolchain: `AmdgpuToolchainInfo`, or None in a rule that has none.
      named: The selectors that the user gave.
      output_groups: More output groups.

    Returns:
      The rule's providers.
    """
    files, unbuilt = {}, []
    for built in code_objects:
        files[built.target.id] = ctx.actions.declare_file(_file_name(library, built.target.id))
        if built.file:
            ctx.actions.symlink(output = files[built.target.id], target_file = built.file)
        else:
            unbuilt.append(built)
    if unbuilt:
        refuse(ctx.actions, [files[built.target.id] for built in unbuilt], unbuilt[0].missing)

    checked = check_code_objects(
        ctx.actions,
        checker = checker,
        toolchain = toolchain,
        label = short_label(ctx.label.same_package_label(library)),
        name = ctx.label.name,
        code_objects = [built for built in code_objects if built.file],
        folded = serves,
        named = named,
        is_recorded = _RECORD_TAG in ctx.attr.tags and ctx.label.repo_name == Label(":publish.bzl").repo_name,
    )
    shown = listings(ctx.actions, tool = checker.tool, toolchain = toolchain, library = library, code_objects = code_objects, files = files)
    return [
        DefaultInfo(files = depset(files.values()), runfiles = ctx.runfiles(files.values())),
        AmdgpuLibraryInfo(files = files, skipped = skipped),
        OutputGroupInfo(_validation = checked, **(shown | output_groups)),
    ]
