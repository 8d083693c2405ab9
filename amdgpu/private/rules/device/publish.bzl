"""Gives the code objects of a device library their public names, their checks and their listings."""

load("//amdgpu/private:providers.bzl", "ModuleInfo")
load("//amdgpu/private:public_providers.bzl", "AmdgpuLibraryInfo")
load("//amdgpu/private/actions:check.bzl", "check_module", "check_options")
load("//amdgpu/private/actions:listings.bzl", "listings")
load("//amdgpu/private/actions:manifest.bzl", "code_object_name")
load("//amdgpu/private/actions:run.bzl", "refuse")

visibility("//...")

def publish(ctx, context, *, library, code_objects, serves, skipped, named = [], branches = {}, output_groups = {}):
    """Links code objects from wherever they were built into the library's folder, and checks them.

    Args:
      ctx: The rule's context.
      context: See `amdgpu_context`.
      library: The library's name.
      code_objects: A list of `CodeObjectInfo`.
      serves: A dict from each of their target IDs to the GPUs that it serves.
      skipped: For `AmdgpuLibraryInfo`.
      named: The selectors that the user gave.
      branches: As for `check_options`.
      output_groups: More output groups.

    Returns:
      The rule's providers.
    """
    files, unbuilt = {}, {}
    for built in code_objects:
        files[built.target.id] = ctx.actions.declare_file(code_object_name(library, built.target.id))
        if built.file:
            ctx.actions.symlink(output = files[built.target.id], target_file = built.file)
        else:
            unbuilt[files[built.target.id]] = built.missing
    if unbuilt:
        refuse(ctx.actions, unbuilt.keys(), unbuilt.values()[0])

    module = ModuleInfo(stem = library, code_objects = [built for built in code_objects if built.file], host_units = [], logs = [])
    checked = check_module(context, module, "_checks/" + ctx.label.name, check_options(serves = serves, named = named, branches = branches))

    # The action of a file that cannot be built says why.
    shown = {group: depset(listed + unbuilt.keys()) for group, listed in listings(context, [module]).items()}
    return [
        DefaultInfo(files = depset(files.values()), runfiles = ctx.runfiles(files.values())),
        AmdgpuLibraryInfo(files = files, skipped = skipped),
        OutputGroupInfo(_validation = depset(checked), **(shown | output_groups)),
    ]
