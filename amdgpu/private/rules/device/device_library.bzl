"""The `amdgpu_device_library` macro."""

load("//amdgpu/private/config:device_only.bzl", "device_only", "hidden_attributes")
load("//amdgpu/private/config:known_processors.bzl", "KNOWN_GROUPS")
load("//amdgpu/private/config:request.bzl", "NEEDS_ATTRS", "request_attributes")
load("//amdgpu/private/toolchain:settings.bzl", "unless_off")
load(":code_object.bzl", "code_object")
load(":device_code.bzl", "DEVICE_CODE_ATTRS")
load(":manifest.bzl", "manifest")
load(":pinned_code_object.bzl", "CODE_OBJECT_BY_SUFFIX", "pinned_code_object")
load(":planned_library.bzl", "planned_library")

visibility("//...")

_CODE_ATTRS = DEVICE_CODE_ATTRS.keys() + ["exec_compatible_with", "exec_properties", "toolchains"]

def amdgpu_device_library(
        *,
        name,
        srcs = [],
        deps = [],
        families = None,
        policy = None,
        exact = [],
        requires = [],
        wavefront_size = None,
        strip = False,
        **kwargs):
    """Builds one loadable code object for each entry of a plan.

    ```starlark
    amdgpu_device_library(
        name = "blit",
        srcs = ["copy.c", "fill.hip"],
        deps = [":grid"],
    )
    ```

    For `name = "blit"`, the default outputs are files such as `blit.gfx11-generic.hsaco` and
    `blit.gfx90a-xnack+.hsaco`. The macro also declares:

    - `:blit.manifest`, one JSON file: the plan, `code_object_version`, `files` (for each code object its
      `file` and the `gpus` that it serves) and `format`, which is 1. Building it compiles nothing.
    - `:blit.gfx11-generic` and so on, for every code object there can be. Each builds that one file
      whatever the selection, shares the library's actions, and is left out of `//...`.

    The output groups `resources`, `assembly` and `ir` [show what was built](kernels.md).

    Args:
      name: The target's name.
      srcs: (list of labels) C, C++, HIP, OpenCL C, assembly, LLVM IR and private headers, as for
        [`amdgpu_library`](#amdgpu_library). Or one `.hsaco`, which a rule generates for each code
        object with the help of `@amdgpu_targets//amdgpu/compiling:target`, and which is used as it is.
      deps: (list of labels) `amdgpu_library` targets, and `cc_library` targets for their headers.
      families: (list of strings) A selection that replaces `--@amdgpu_targets//:families`. It is an error if
        `requires` leaves nothing of it; with the flag, the library is then empty.
      policy: (string) `"generic"` or `"exact"`, in place of `--@amdgpu_targets//:policy`.
      exact: (list of strings) A selection of GPUs that never fold into a generic, where they are selected.
      requires: (list of strings) LLVM feature names, such as `"fp8-conversion-insts"`. A GPU that lacks one is
        left out, and one whose generic lacks one gets its own code object.
      wavefront_size: (integer) 32 or 64, for this library and its deps. A GPU without that size is left out.
        By default each GPU has its own default.
      strip: (boolean) Whether to remove debug information and local symbols. The kernels' symbols stay.
      **kwargs: Every other attribute of [`amdgpu_library`](#amdgpu_library), such as `hdrs`, `hip_srcs`,
        `copts`, `defines`, `includes` and `linkopts`; and common attributes.
    """
    code_attrs = {key: kwargs.pop(key) for key in _CODE_ATTRS if key in kwargs}
    hidden = hidden_attributes(kwargs)
    request = request_attributes(name, hidden, families = families, policy = policy, exact = exact, requires = requires, wavefront_size = wavefront_size)
    public = hidden | {key: kwargs.get(key) for key in ["target_compatible_with", "visibility"]}
    device_only(
        rule = code_object,
        name = name + ".code",
        alias = hidden | {"name": name + ".code_if_any", "visibility": [Label(":__pkg__")]},
        attrs = code_attrs | {"deps": deps, "srcs": srcs, "strip": strip},
    )
    manifest(name = name + ".manifest", **(request | public | {"tags": kwargs.get("tags")}))

    # The alias is for when there may be nothing to build, as with a bad request. It takes memory for each code object.
    needs = {key: request[key] for key in NEEDS_ATTRS if request[key] != None}
    planned_library(
        name = name,
        code = name + ".code_if_any" if needs or exact or families != None or policy != None else unless_off(name + ".code", None),
        known_groups = KNOWN_GROUPS,
        manifest = name + ".manifest",
        **(request | kwargs)
    )

    code = native.package_relative_label(name + (".code_if_any" if needs else ".code"))
    pinned = {key: value for key, value in (public | needs | {"exact": request["exact"]}).items() if value != None}
    for suffix in CODE_OBJECT_BY_SUFFIX:
        pinned_code_object(name = name + suffix, code = code, **pinned)
