"""`amdgpu_import`."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("//amdgpu/private:providers.bzl", "SwitchInfo")
load("//amdgpu/private:public_providers.bzl", "AmdgpuLibraryInfo")
load("//amdgpu/private/config:checker.bzl", "CHECKER_ATTRS", "TOOL_UNLESS_UNCHECKED", "checker_of")
load("//amdgpu/private/config:device_only.bzl", "hidden_attributes")
load("//amdgpu/private/config:device_target.bzl", "device_target_info")
load("//amdgpu/private/config:request.bzl", "as_list")
load("//amdgpu/private/model:prebuilt.bzl", "plan_prebuilt")
load("//amdgpu/private/model:selection.bzl", "parse_code_object")
load(":code_object.bzl", "code_object_info")
load(":publish.bzl", "publish", "write_manifest")

visibility("//...")

def _files_by_target(code_objects):
    files = {}
    for target, text in code_objects.items():
        name, error = parse_code_object(text)
        given = target[DefaultInfo].files.to_list()
        if error or len(given) != 1:
            fail("code_objects[%s]: %s" % (target.label, error or "it gives %d files; name one code object" % len(given)))
        if name in files:
            fail("code_objects: %s and %s are both %s; keep one" % (files[name].short_path, given[0].short_path, name))
        files[name] = given[0]
    return files

def _import_impl(ctx):
    switch, files = ctx.attr._switch[SwitchInfo], _files_by_target(ctx.attr.code_objects)
    is_own = ctx.attr.families and not switch.is_off
    plan, error = plan_prebuilt(ctx.attr.families if is_own else switch.selection, files.keys(), ctx.attr._rocm[BuildSettingInfo].value)
    if error:
        fail(error)
    if is_own and plan.skipped and not plan.code_objects:
        fail("no file of `code_objects` runs on %s; add one, or change `families`" % ",".join(plan.selectors))
    return publish(
        ctx,
        library = ctx.label.name,
        code_objects = [code_object_info(device_target_info(name, None, plan.code_object_version), file = files[name]) for name in plan.code_objects],
        serves = plan.serves,
        skipped = plan.skipped,
        checker = checker_of(ctx),
        toolchain = None,
        output_groups = {"manifest": depset([write_manifest(ctx.actions, ctx.label.name, plan)])},
    )

_amdgpu_import = rule(
    implementation = _import_impl,
    attrs = CHECKER_ATTRS | {
        "code_objects": attr.label_keyed_string_dict(allow_files = True, mandatory = True),
        "families": attr.string_list(),
        "_rocm": attr.label(default = "//:rocm"),
        "_switch": attr.label(default = "//amdgpu/private:switch"),
    },
    provides = [AmdgpuLibraryInfo],
)

def amdgpu_import(*, name, code_objects, families = None, **kwargs):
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
      **kwargs: Common attributes, such as `visibility`.
    """
    _amdgpu_import(name = name, code_objects = code_objects, families = as_list(families), tool = TOOL_UNLESS_UNCHECKED, **kwargs)
    native.filegroup(name = name + ".manifest", srcs = [name], output_group = "manifest", visibility = kwargs.get("visibility"), **hidden_attributes(kwargs))
