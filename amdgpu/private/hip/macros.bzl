"""`hip_library`, `hip_binary` and `hip_test`."""

load("@rules_cc//cc:cc_binary.bzl", "cc_binary")
load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("@rules_cc//cc:cc_test.bzl", "cc_test")
load("//amdgpu/private/config:device_only.bzl", "device_only", "hidden_attributes")
load("//amdgpu/private/config:known_processors.bzl", "KNOWN_GROUPS")
load("//amdgpu/private/config:request.bzl", "request_attributes")
load("//amdgpu/private/config:switch.bzl", "UNLESS_OFF")
load(":device_half.bzl", "device_half")
load(":library.bzl", "hip_library_rule")

visibility("//...")

_RUNTIME = Label("//amdgpu/hip:runtime")
_PRIVATE = ["//visibility:private"]

_HEADER_ATTRS = ["defines", "hdrs", "include_prefix", "includes", "strip_include_prefix", "textual_hdrs"]
_COMPILE_ATTRS = ["additional_compiler_inputs", "copts", "cxxopts", "implementation_deps", "local_defines", "rdc", "srcs"]
_REQUEST_ATTRS = ["exact", "families", "policy", "requires", "wavefront_size"]
_HOST_ATTRS = ["compress", "conlyopts"]

def _take(attrs, names):
    return {name: attrs.pop(name) for name in names if name in attrs}

def _declare_library(name, public_name, attrs, is_program):
    """Declares the targets of a library. `attrs` has every attribute of `hip_library`."""
    hidden = hidden_attributes(attrs) | {"visibility": _PRIVATE}
    in_actions = {key: attrs[key] for key in ["exec_compatible_with", "exec_properties", "features", "toolchains"] if key in attrs}
    cc_library(name = name + ".interface", deps = (attrs.pop("deps", None) or []) + [_RUNTIME], **(_take(attrs, _HEADER_ATTRS) | in_actions | hidden))

    both = _take(attrs, _COMPILE_ATTRS) | {"interface": name + ".interface", "is_program": is_program}
    if both.get("rdc"):
        both["rdc_deps"] = [name + ".interface"] + (both.get("implementation_deps") or [])
    device_only(rule = device_half, name = name + ".code", alias = hidden | {"name": name + ".code_if_any"}, attrs = both | in_actions)

    request = request_attributes(**{key: attrs.pop(key, None) for key in _REQUEST_ATTRS})
    hip_library_rule(
        name = name,
        code = name + ".code_if_any",
        known_groups = KNOWN_GROUPS,
        public_name = public_name,
        target_compatible_with = (attrs.pop("target_compatible_with", None) or []) + UNLESS_OFF,
        **(both | request | attrs)
    )

def _declare_manifest(name, library, attrs):
    native.filegroup(name = name + ".manifest", srcs = [library], output_group = "manifest", visibility = attrs.get("visibility"), **hidden_attributes(attrs))

def hip_library(
        *,
        name,
        srcs = [],
        hdrs = [],
        deps = [],
        copts = [],
        families = None,
        policy = None,
        exact = [],
        requires = [],
        wavefront_size = None,
        rdc = False,
        compress = False,
        **kwargs):
    """A `cc_library` whose C++ sources are HIP: kernels, and the host code that launches them.

    ```starlark
    hip_library(
        name = "saxpy",
        srcs = ["saxpy.hip"],
        hdrs = ["saxpy.h"],
        deps = ["@amdgpu_targets//amdgpu/hip:rocprim"],
    )
    ```

    Each source is compiled for each selected GPU under that GPU's own name. GPUs for which it is the same
    program share one compile. `:<name>.manifest` is a JSON file that says which did. The output groups
    `bundles` and `code_objects` have each source's device code, together and for each GPU.

    Args:
      name: The target's name.
      srcs: (list of labels) HIP (`.hip`, `.cu`, `.cpp`, `.cc`, `.cxx`) and private headers. C and assembly are
        host code.
      hdrs: (list of labels) Headers for this library and those that depend on it.
      deps: (list of labels) Other `hip_library` and `cc_library` targets. The HIP runtime is always one.
      copts: (list of strings) Options for clang, for both halves of each source. After `-Xarch_device` or
        `-Xarch_host`, one is for that half alone.
      families: (list of strings) A selection that replaces `--@amdgpu_targets//:families`.
      policy: (string) `"generic"` or `"exact"`, in place of `--@amdgpu_targets//:policy`. With `"exact"` no GPUs
        share a compile.
      exact: (list of strings) A selection of GPUs that share no compile.
      requires: (list of strings) LLVM feature names. A GPU that lacks one is left out.
      wavefront_size: (integer) 32 or 64. A GPU without that size is left out.
      rdc: (boolean) Whether device code may use functions and variables of other sources, here and in every dep
        that also has `rdc`. They are then linked into one code object for each GPU, and no GPUs share it.
      compress: (boolean) Whether to compress the device code in the program.
      **kwargs: Other attributes of `cc_library`: `additional_compiler_inputs`, `additional_linker_inputs`,
        `alwayslink`, `conlyopts`, `cxxopts`, `data`, `defines`, `implementation_deps`, `include_prefix`,
        `includes`, `linkopts`, `linkstatic`, `local_defines`, `strip_include_prefix` and `textual_hdrs`;
        and common attributes. Any may `select()` on `@amdgpu_targets//amdgpu/compiling`, and the host half
        takes the default branch.
    """
    _declare_manifest(name, name, kwargs)
    _declare_library(name, name, is_program = False, attrs = dict(
        srcs = srcs,
        hdrs = hdrs,
        deps = deps,
        copts = copts,
        families = families,
        policy = policy,
        exact = exact,
        requires = requires,
        wavefront_size = wavefront_size,
        rdc = rdc,
        compress = compress,
        **kwargs
    ))

def _declare_program(rule, name, attrs):
    library = _take(attrs, _HEADER_ATTRS + _COMPILE_ATTRS + _REQUEST_ATTRS + _HOST_ATTRS + ["deps"])
    library |= {key: attrs[key] for key in ["features", "target_compatible_with", "toolchains"] if key in attrs}
    library |= hidden_attributes(attrs) | {"alwayslink": True, "linkstatic": True, "visibility": _PRIVATE}
    _declare_manifest(name, name + ".library", attrs)
    _declare_library(name + ".library", name, library, is_program = True)
    rule(name = name, deps = [name + ".library"], **attrs)

def hip_binary(*, name, srcs = [], deps = [], **kwargs):
    """A `cc_binary` whose C++ sources are HIP.

    ```starlark
    hip_binary(name = "main", srcs = ["main.hip"], deps = [":saxpy"], families = ["gfx90a", "gfx110X-all"])
    ```

    Args:
      name: The target's name.
      srcs: (list of labels) As for [`hip_library`](#hip_library).
      deps: (list of labels) As for `hip_library`. Each has its own `families`.
      **kwargs: The other attributes of `hip_library`, such as `copts`, `families` and `rdc`; and those of
        `cc_binary`, such as `data`, `linkopts` and `linkshared`.
    """
    _declare_program(cc_binary, name, dict(srcs = srcs, deps = deps, **kwargs))

def hip_test(*, name, srcs = [], deps = [], **kwargs):
    """A `cc_test` whose C++ sources are HIP.

    ```starlark
    hip_test(name = "saxpy_test", srcs = ["saxpy_test.hip"], deps = [":saxpy"], tags = ["requires-gpu"])
    ```

    Args:
      name: The target's name.
      srcs: (list of labels) As for [`hip_library`](#hip_library).
      deps: (list of labels) As for `hip_library`.
      **kwargs: The other attributes of `hip_library`, and those of `cc_test`, such as `size` and `env`.
    """
    _declare_program(cc_test, name, dict({"testonly": True}, srcs = srcs, deps = deps, **kwargs))
