"""`amdgpu_import`."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("//amdgpu/private:context.bzl", "amdgpu_context", "short_label")
load("//amdgpu/private:providers.bzl", "PlanInfo", "SwitchInfo")
load("//amdgpu/private:public_providers.bzl", "AmdgpuLibraryInfo")
load("//amdgpu/private/actions:link.bzl", "code_object_info")
load("//amdgpu/private/config:device_only.bzl", "hidden_attributes")
load("//amdgpu/private/config:device_target.bzl", "device_target_info")
load("//amdgpu/private/config:request.bzl", "as_list")
load("//amdgpu/private/model:match.bzl", "why_uncovered")
load("//amdgpu/private/model:prebuilt.bzl", "plan_prebuilt")
load("//amdgpu/private/model:selection.bzl", "named_gpus", "parse_code_object")
load("//amdgpu/private/toolchain:settings.bzl", "unless_off")
load(":manifest.bzl", "manifest_providers")
load(":publish.bzl", "publish")

visibility("//...")

def _by_target_id(code_objects):
    """Turns the user's dict around, so that its keys are canonical target IDs."""
    found = {}
    for file, text in code_objects.items():
        name, error = parse_code_object(text)
        if error:
            fail("code_objects[%s]: %s" % (file, error))
        if name in found:
            fail("code_objects: %s and %s are both %s; keep one" % (found[name], file, name))
        found[name] = file
    return found

def _import_manifest_impl(ctx):
    switch, available = ctx.attr._switch[SwitchInfo], _by_target_id(ctx.attr.code_objects).keys()
    is_own = ctx.attr.families and not switch.is_off
    plan, error = plan_prebuilt(ctx.attr.families if is_own else switch.selection, available, ctx.attr._rocm[BuildSettingInfo].value)
    if error:
        fail(error)
    if is_own and plan.skipped and not plan.code_objects:
        fail("no file of `code_objects` runs on %s; add one, or change `families`" % ",".join(plan.selectors))
    return manifest_providers(ctx, plan)

def _lacking(plan):
    """Returns the GPUs that the selection names, in a mode for which the import has no file."""
    return [gpu for gpu in named_gpus(plan.selectors) if why_uncovered(gpu, plan.code_objects)]

_import_manifest = rule(
    implementation = _import_manifest_impl,
    attrs = {
        # As text, so that the manifest depends on no file.
        "code_objects": attr.string_dict(),
        "families": attr.string_list(),
        "_rocm": attr.label(default = "//:rocm"),
        "_switch": attr.label(default = "//amdgpu/private:switch"),
    },
    provides = [PlanInfo],
)

def _only_file(target):
    files = target[DefaultInfo].files.to_list()
    if len(files) != 1:
        fail("code_objects[%s]: it gives %d files; name one code object" % (short_label(target.label), len(files)))
    return files[0]

def _import_impl(ctx):
    plan = ctx.attr.manifest[PlanInfo].plan
    lacking = [] if ctx.attr.partial else _lacking(plan)
    if lacking:
        fail("%s has no file for %s, which the selection names. Add one, select fewer GPUs, or set `partial = True` if host code never uses it there" %
             (short_label(ctx.label), ", ".join(lacking)))
    files = {name: _only_file(target) for name, target in _by_target_id(ctx.attr.code_objects).items()}
    return publish(
        ctx,
        amdgpu_context(ctx, has_toolchain = False),
        library = ctx.label.name,
        code_objects = [code_object_info(device_target_info(name, None, plan.code_object_version), file = files[name]) for name in plan.code_objects],
        serves = plan.serves,
        skipped = plan.skipped,
        output_groups = {"manifest": ctx.attr.manifest[DefaultInfo].files},
    )

_amdgpu_import = rule(
    implementation = _import_impl,
    attrs = {
        "code_objects": attr.label_keyed_string_dict(allow_files = True, mandatory = True),
        "manifest": attr.label(providers = [PlanInfo]),
        "partial": attr.bool(),
        "_flags": attr.label(default = "//amdgpu/private:flags_for_imports"),
    },
    provides = [AmdgpuLibraryInfo],
)

def amdgpu_import(*, name, code_objects, families = None, partial = False, **kwargs):
    """Prebuilt code objects, usable wherever a device library is. It needs no compiler.

    ```starlark
    amdgpu_import(
        name = "blit",
        code_objects = {"blit_mi200.hsaco": "gfx90a", "blit_rdna3.hsaco": "gfx11-generic"},
    )
    ```

    It follows the selection: each selected GPU gets the file that a runtime would pick for it, and the
    others are left out. The outputs and `:<name>.manifest` are as those of `amdgpu_device_library`. The
    checks fail the build if one of the outputs is not what its entry says.

    Args:
      name: The target's name.
      code_objects: (dictionary: label -> string) A dict from each file to its target ID.
      families: (list of strings) A selection that replaces `--@amdgpu_targets//:families`.
      partial: (boolean) Whether it lacks some of the selected GPUs on purpose, because host code never uses it there.
        Otherwise that is an error, unless the selection is `all`.
      **kwargs: Common attributes, such as `visibility`.
    """
    _import_manifest(
        name = name + ".manifest",
        code_objects = {str(file): text for file, text in code_objects.items()} if type(code_objects) == "dict" else code_objects,
        families = as_list(families),
        **(hidden_attributes(kwargs) | {key: kwargs.get(key) for key in ["tags", "target_compatible_with", "visibility"]})
    )
    _amdgpu_import(name = name, code_objects = unless_off(code_objects, {}), manifest = name + ".manifest", partial = partial, **kwargs)
