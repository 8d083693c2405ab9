"""`hip_library`, `hip_binary` and `hip_test`."""

load("@rules_cc//cc:cc_binary.bzl", "cc_binary")
load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("@rules_cc//cc:cc_test.bzl", "cc_test")
load("//amdgpu/private/config:device_only.bzl", "device_only", "hidden_attributes")
load("//amdgpu/private/config:known_processors.bzl", "KNOWN_GROUPS")
load("//amdgpu/private/config:request.bzl", "request_attributes")
load("//amdgpu/private/config:switch.bzl", "UNLESS_OFF")
load(":cc_options.bzl", "cc_options")
load(":device_half.bzl", "device_half")
load(":library.bzl", "hip_library_rule")
load(":mismatches.bzl", "has_gpus")

visibility("//...")

_RUNTIME = Label("//amdgpu/hip:runtime")
_NEEDS_A_GPU = Label("//amdgpu/private:needs_a_selected_gpu_with_the_required_features")
_IF_TESTS_ARE_COUNTED = select({Label("//amdgpu/private:instruments_tests"): True, "//conditions:default": False})
_PRIVATE = ["//visibility:private"]

_HEADER_ATTRS = ["defines", "hdrs", "include_prefix", "includes", "strip_include_prefix", "textual_hdrs"]
_COMPILE_ATTRS = ["additional_compiler_inputs", "copts", "cxxopts", "implementation_deps", "local_defines", "pch", "rdc", "srcs"]
_REQUEST_ATTRS = ["exact", "families", "policy", "requires", "wavefront_size"]
_HOST_ATTRS = ["compress", "conlyopts", "counts_sources", "optional_kernels"]
_ACTION_ATTRS = ["exec_compatible_with", "exec_properties", "features", "toolchains"]

def _take(attrs, names):
    return {name: attrs.pop(name) for name in names if name in attrs}

def _for_all_actions(attrs):
    """Returns the attributes that say how actions run, without the properties for one of a `cc` rule's groups."""
    common = {key: attrs[key] for key in _ACTION_ATTRS if key in attrs}
    if type(common.get("exec_properties")) == "dict":
        common["exec_properties"] = {key: value for key, value in common["exec_properties"].items() if "." not in key}
    return common

def _declare_library(name, public_name, attrs, is_program):
    """Declares the targets of a library. `attrs` has every attribute of `hip_library`."""
    hidden = hidden_attributes(attrs) | {"visibility": _PRIVATE}
    in_actions = _for_all_actions(attrs)
    cc_options(name = name + ".cc_options", **(in_actions | hidden))
    cc_library(name = name + ".interface", deps = (attrs.pop("deps", None) or []) + [_RUNTIME], **(_take(attrs, _HEADER_ATTRS) | in_actions | hidden))

    both = _take(attrs, _COMPILE_ATTRS) | in_actions | {"cc_options": name + ".cc_options", "interface": name + ".interface"}
    graph = {"graph_deps": [name + ".interface"] + (both.get("implementation_deps") or [])}
    both |= graph if both.get("rdc") else {}
    device_only(rule = device_half, name = name + ".code", alias = hidden | {"name": name + ".code_if_any"}, attrs = both)

    request = request_attributes(**{key: attrs.pop(key, None) for key in _REQUEST_ATTRS})
    hip_library_rule(
        name = name,
        code = name + ".code_if_any",
        is_program = is_program,
        known_groups = KNOWN_GROUPS,
        may_compress = attrs.get("compress"),
        public_name = public_name,
        target_compatible_with = (attrs.pop("target_compatible_with", None) or []) + UNLESS_OFF,
        **(attrs | both | request | (graph if is_program and request["families"] else {}))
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
        pch = None,
        rdc = False,
        compress = None,
        optional_kernels = [],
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

    Each selected GPU gets the code object that plain clang writes for it, and GPUs share the work where that
    changes no byte. `:<name>.manifest` is a JSON file that says what was shared. The output groups `bundles` and
    `code_objects` have each source's device code, together and for each GPU.

    Args:
      name: The target's name.
      srcs: (list of labels) HIP (`.hip`, `.cu`, `.cpp`, `.cc`, `.cxx`) and private headers. C and assembly are
        host code. With `rdc`, prebuilt bitcode (`.bc`) joins the device link.
      hdrs: (list of labels) Headers for this library and those that depend on it.
      deps: (list of labels) Other `hip_library` and `cc_library` targets. The HIP runtime is always one.
      copts: (list of strings) Options for clang, for both halves of each source. After `-Xarch_device` or
        `-Xarch_host`, one is for that half alone.
      families: (list of strings) A selection that replaces `--@amdgpu_targets//:families`.
      policy: (string) `"generic"` or `"exact"`, in place of `--@amdgpu_targets//:policy`. With `"exact"`, each
        GPU gets plain clang's own command, and shares no work. The bytes are the same.
      exact: (list of strings) A selection of GPUs that get plain clang's own command.
      requires: (list of strings) LLVM feature names. A GPU that lacks one is left out.
      wavefront_size: (integer) 32 or 64. A GPU without that size is left out.
      pch: (label) A header that is put before each HIP source, as `-include` would, and is precompiled.
      rdc: (boolean) Whether device code may use functions and variables of other sources, here and in every dep
        that also has `rdc`. They are then linked into one code object for each GPU.
      compress: (boolean) Whether to compress the device code in the program, in place of `--@amdgpu_targets//:compress`.
      optional_kernels: (list of strings) Kernels and variables that some GPUs lack on purpose, because host code never
        uses them there. Write `fp8_gemm`, `blas::fp8_gemm` or a mangled name; `*` stands for any text.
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
        pch = pch,
        rdc = rdc,
        compress = compress,
        optional_kernels = optional_kernels,
        **kwargs
    ))

def _declare_program(rule, name, attrs):
    library = _take(attrs, _HEADER_ATTRS + _COMPILE_ATTRS + _REQUEST_ATTRS + _HOST_ATTRS + ["deps"])
    library |= _for_all_actions(attrs) | {"target_compatible_with": attrs.get("target_compatible_with")}
    library |= {"dynamic_deps": attrs.get("dynamic_deps")} if library.get("families") else {}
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
      deps: (list of labels) As for `hip_library`. The program's `families` also holds for each dep, however deep,
        that names none. It is an error if a dep's own `families` lacks one of them.
      **kwargs: The other attributes of `hip_library`, such as `copts`, `families` and `rdc`; and those of
        `cc_binary`, such as `data`, `linkopts` and `linkshared`.
    """
    _declare_program(cc_binary, name, dict(srcs = srcs, deps = deps, **kwargs))

def _unless_no_gpu(name, attrs):
    """Returns constraints that skip a test if `requires` leaves it no GPU, since it would pass or fail for nothing."""
    if not attrs.get("requires") and not attrs.get("wavefront_size"):
        return []
    hidden = hidden_attributes(attrs) | {"visibility": _PRIVATE}
    has_gpus(name = name + ".has_gpus", **(request_attributes(**{key: attrs.get(key) for key in _REQUEST_ATTRS}) | hidden))
    native.config_setting(name = name + ".no_gpu", flag_values = {name + ".has_gpus": "False"}, testonly = attrs["testonly"], visibility = _PRIVATE)
    return select({name + ".no_gpu": [_NEEDS_A_GPU], "//conditions:default": []})

def hip_test(*, name, srcs = [], deps = [], **kwargs):
    """A `cc_test` whose C++ sources are HIP.

    ```starlark
    hip_test(name = "saxpy_test", srcs = ["saxpy_test.hip"], deps = [":saxpy"], tags = ["requires-gpu"])
    ```

    Args:
      name: The target's name.
      srcs: (list of labels) As for [`hip_library`](#hip_library).
      deps: (list of labels) As for [`hip_binary`](#hip_binary).
      **kwargs: The other attributes of `hip_library`, and those of `cc_test`, such as `size` and `env`. If `requires`
        or `wavefront_size` leaves no GPU of `--@amdgpu_targets//:families`, the test is skipped.
    """
    attrs = dict({"testonly": True}, srcs = srcs, deps = deps, **kwargs)
    attrs["target_compatible_with"] = (attrs.get("target_compatible_with") or []) + _unless_no_gpu(name, attrs)
    _declare_program(cc_test, name, attrs | {"counts_sources": _IF_TESTS_ARE_COUNTED})
