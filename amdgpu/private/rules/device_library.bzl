"""The `amdgpu_device_library` macro."""

load("//amdgpu/private/config:device_only.bzl", "device_only", "hidden_attributes")
load("//amdgpu/private/config:known_processors.bzl", "KNOWN_PROCESSORS")
load("//amdgpu/private/model:table.bzl", "TABLE")
load("//amdgpu/private/model:target_id.bzl", "target_id")
load(":library.bzl", "LIBRARY_ATTRS")
load(":link.bzl", "code_object")
load(":planned.bzl", "pinned_code_object", "planned_library")

visibility("//...")

_CODE_ATTRS = LIBRARY_ATTRS.keys() + ["exec_compatible_with", "exec_properties", "toolchains"]
_FLAG = Label("//:families")
_SUFFIXES = {name: "." + target_id.in_label(name) for name in TABLE.code_objects}

def _as_list(value):
    return [value] if type(value) == "string" else value

def amdgpu_device_library(
        *,
        name,
        families = None,
        policy = None,
        requires = [],
        wavefront_size = None,
        strip = False,
        **kwargs):
    """Builds one loadable code object for each entry of a plan.

    For `name = "blit"`, the default outputs are files such as `blit.gfx11-generic.hsaco` and
    `blit.gfx90a-xnack+.hsaco`. The macro also declares:

    - `:blit.manifest`, one JSON file: the plan, `files` (for each code object its `file` and the
      `gpus` that it serves) and `format`, which is 1. Building it compiles nothing.
    - `:blit.gfx11-generic` and so on, for every code object there can be. Each builds that one file
      whatever the selection, shares the library's actions, and is left out of `//...`.

    Args:
      name: The target's name.
      families: A selection that replaces `--@amdgpu_targets//:families`. It is an error if `requires`
        leaves nothing of it; with the flag, the library is then empty.
      policy: `"generic"` or `"exact"`, in place of `--@amdgpu_targets//:policy`.
      requires: LLVM feature names, such as `"fp8-conversion-insts"`. A GPU that lacks one is left out,
        and one whose generic lacks one gets its own code object.
      wavefront_size: 32 or 64, for this library and its deps. A GPU without that size is left out.
        By default each GPU has its own default.
      strip: Whether to remove debug information and local symbols. The kernels' `.kd` symbols stay.
      **kwargs: Every attribute of [`amdgpu_library`](#amdgpu_library), such as `srcs`, `hdrs`, `deps`,
        `copts`, `defines`, `includes` and `linkopts`; and common attributes.
    """
    code_attrs = {key: kwargs.pop(key) for key in _CODE_ATTRS if key in kwargs}
    hidden = hidden_attributes(kwargs)
    needs = {"requires": _as_list(requires) or None, "wavefront_size": wavefront_size}
    code = name + ".code_if_any"
    device_only(
        rule = code_object,
        name = name + ".code",
        alias = hidden | {"name": code, "visibility": ["//visibility:private"]},
        attrs = code_attrs | {"strip": strip},
    )
    planned_library(
        name = name,
        code = code,
        families = _as_list(families),
        flag = _FLAG if type(families) in ["NoneType", "select"] else None,
        known_processors = KNOWN_PROCESSORS,
        policy = policy,
        **(needs | kwargs)
    )

    visibility = kwargs.get("visibility")
    native.filegroup(
        name = name + ".manifest",
        srcs = [name],
        output_group = "manifest",
        visibility = visibility,
        **(hidden | {"tags": kwargs.get("tags")})
    )
    pinned = hidden | needs | {
        "code": native.package_relative_label(code),
        "target_compatible_with": kwargs.get("target_compatible_with"),
        "visibility": visibility,
    }
    pinned = {key: value for key, value in pinned.items() if value != None}
    for target, suffix in _SUFFIXES.items():
        pinned_code_object(name = name + suffix, code_object = target, **pinned)
