"""`hip_library`, `hip_binary` and `hip_test`."""

load("@rules_cc//cc:cc_binary.bzl", "cc_binary")
load("@rules_cc//cc:cc_test.bzl", "cc_test")
load("//amdgpu/private/config:device_only.bzl", "hidden_attributes")
load("//amdgpu/private/config:known_processors.bzl", "KNOWN_GROUPS")
load("//amdgpu/private/config:request.bzl", "request_attributes")
load("//amdgpu/private/config:switch.bzl", "UNLESS_OFF")
load(":attributes.bzl", "declare_attributes")
load(":cc_library.bzl", "declare_cc_library")
load(":library.bzl", "hip_library_rule")
load(":selection.bzl", "has_gpus")

visibility("//...")

_RUNTIME = Label("//amdgpu/hip:runtime")
_CC_VARIABLES = Label("@rules_cc//cc:current_cc_toolchain")
_ON_HOST, _GUARDING = Label("//amdgpu/private:on_host"), Label("//amdgpu/private:guarding")
_SIDE = select({_ON_HOST: "host", _GUARDING: "guard", "//conditions:default": "device"})
_NEEDS_A_GPU = Label("//amdgpu/private:needs_a_selected_gpu_with_the_required_features")
_IF_TESTS_ARE_COUNTED = select({Label("//amdgpu/private:instruments_tests"): True, "//conditions:default": False})
_PRIVATE = ["//visibility:private"]

# What the `cc_library` behind a target takes. A program keeps the others for its own link.
_COMPILE_ATTRS = [
    "additional_compiler_inputs",
    "conlyopts",
    "copts",
    "cxxopts",
    "defines",
    "deps",
    "hdrs",
    "hdrs_check",
    "implementation_deps",
    "include_prefix",
    "includes",
    "local_defines",
    "srcs",
    "strip_include_prefix",
    "textual_hdrs",
]
_LINK_ATTRS = ["additional_linker_inputs", "linkopts", "linkstamp", "win_def_file"]
_REQUEST_ATTRS = ["exact", "families", "policy", "requires", "wavefront_size"]
_HIP_ATTRS = _REQUEST_ATTRS + ["compress", "counts_sources", "optional_kernels", "partial", "rdc"]
_ACTION_ATTRS = ["exec_compatible_with", "exec_properties", "features", "toolchains"]

_REFUSED = {
    "module_interfaces": "C++ modules cannot hold HIP. Put them into a cc_library",
    "nocopts": "leave an option out of HIP sources with --@amdgpu_targets//:skip_copt",
    "pch": 'a precompiled header can change the program. Put the header into `srcs`, and add ["-include", "$(location THE_HEADER)"] to `copts`',
}

def _take(attrs, names):
    taken = {name: attrs.pop(name) for name in names if name in attrs}
    return {name: list(value) if type(value) == "tuple" else value for name, value in taken.items() if value != None}

def _fail_on_refused(name, attrs):
    for attribute, value in _take(attrs, _REFUSED).items():
        if value:
            fail("//%s:%s: remove `%s`; %s" % (native.package_name(), name, attribute, _REFUSED[attribute]))

def _for_all_actions(attrs):
    """Returns the attributes that say how actions run, without the properties for one of a `cc` rule's groups."""
    common = {key: attrs[key] for key in _ACTION_ATTRS if attrs.get(key) != None}
    if type(common.get("exec_properties")) == "dict":
        common["exec_properties"] = {key: value for key, value in common["exec_properties"].items() if "." not in key}
    return common

def _joined(first, second):
    """Joins two lists of labels. A rule refuses a label that is there twice."""
    first, second = first or [], second or []
    if type(first) != "list" or type(second) != "list":
        return first + second
    return {native.package_relative_label(label): None for label in first + second}.keys()

def _has_expansion(attrs, names):
    return any(["$(" in str(attrs.get(name)) for name in names])

def _cc_attributes(attrs, located):
    """Takes the attributes of the `cc_library` out of a target's. `located` are more labels that its options may name."""
    cc = _take(attrs, _COMPILE_ATTRS + _LINK_ATTRS) | _for_all_actions(attrs)
    cc["deps"] = _joined(cc.get("deps"), [_RUNTIME])
    if _has_expansion(cc, ["conlyopts", "copts", "cxxopts", "defines", "linkopts", "local_defines"]):
        cc["data"] = _joined(located, cc.get("srcs"))
        cc["toolchains"] = _joined(cc.get("toolchains"), [_CC_VARIABLES])
    return cc

def _declare_library(name, public_name, attrs, is_program, located):
    """Declares the targets of a library. `attrs` has every attribute of `hip_library`."""
    hidden = hidden_attributes(attrs) | {"visibility": _PRIVATE}
    cc = _cc_attributes(attrs, located)
    declare_cc_library(name + ".host", cc, hidden)
    needs_graph = is_program or bool(attrs.get("rdc"))
    own = declare_attributes(name, cc, hidden, needs_graph = needs_graph, counts_sources = attrs.pop("counts_sources", None))

    request = request_attributes(name, hidden, **{key: attrs.pop(key, None) for key in _REQUEST_ATTRS})
    hip_library_rule(
        name = name,
        attributes = str(native.package_relative_label(name + ".attributes")),
        deps = [name + ".host"],
        exports = own.exports and select({_GUARDING: own.exports, "//conditions:default": None}),
        has_select = own.has_select,
        is_program = is_program,
        known_groups = KNOWN_GROUPS if own.has_select else None,
        may_compress = attrs.get("compress"),
        public_name = public_name,
        side = _SIDE,
        target_compatible_with = (attrs.pop("target_compatible_with", None) or []) + UNLESS_OFF,
        **(attrs | _for_all_actions(attrs) | request)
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
        partial = False,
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
      srcs: (list of labels) HIP (`.hip`, `.cu`, `.cpp`, `.cc`, `.cxx`) and private headers. C, assembly,
        object files and libraries are host code. With `rdc`, prebuilt bitcode (`.bc`) joins the device link.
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
      partial: (boolean) Whether it lacks some of a program's GPUs on purpose, because host code never uses it there.
      rdc: (boolean) Whether device code may use functions and variables of other sources, here and in every dep
        that also has `rdc`. They are then linked into one code object for each GPU.
      compress: (boolean) Whether to compress the device code in the program, in place of `--@amdgpu_targets//:compress`.
      optional_kernels: (list of strings) Kernels and variables that some GPUs lack on purpose, because host code never
        uses them there. Write `fp8_gemm`, `blas::fp8_gemm` or a mangled name; `*` stands for any text.
      **kwargs: Any other attribute of `cc_library`. Those that decide how a source is compiled may `select()` on
        `@amdgpu_targets//amdgpu/compiling`, and the host half takes the default branch. If another HIP target depends
        on this one, then `deps`, `hdrs`, `defines` and the others that it exports may not.
    """
    _fail_on_refused(name, kwargs)
    _declare_manifest(name, name, kwargs)
    _declare_library(name, name, is_program = False, located = kwargs.get("data"), attrs = dict(
        srcs = srcs,
        hdrs = hdrs,
        deps = deps,
        copts = copts,
        families = families,
        policy = policy,
        exact = exact,
        requires = requires,
        wavefront_size = wavefront_size,
        partial = partial,
        rdc = rdc,
        compress = compress,
        optional_kernels = optional_kernels,
        **kwargs
    ))

def _named_by(options, labels):
    """Returns those of a plain list of labels that a `$(location ...)` of some options may mean."""
    return [label for label in labels if str(label).rpartition(":")[2] + ")" in str(options)] if type(labels) == "list" else []

def _declare_program(rule, name, attrs):
    _fail_on_refused(name, attrs)
    library = _take(attrs, _COMPILE_ATTRS + _HIP_ATTRS) | _for_all_actions(attrs) | hidden_attributes(attrs)
    library |= {key: attrs.get(key) for key in ["dynamic_deps", "target_compatible_with"]}
    library |= {"alwayslink": True, "linkstatic": True, "visibility": _PRIVATE}

    for_the_link = _named_by(attrs.get("linkopts"), library.get("srcs")) + _named_by(attrs.get("linkopts"), library.get("deps"))
    if for_the_link:
        attrs["additional_linker_inputs"] = _joined(attrs.get("additional_linker_inputs"), for_the_link)
    _declare_manifest(name, name + ".library", attrs)
    _declare_library(name + ".library", name, library, is_program = True, located = attrs.get("data"))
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
        that names none. It is an error if a dep lacks one of the program's GPUs, unless its `requires` or `partial` explains that.
      **kwargs: The other attributes of `hip_library`, such as `copts`, `families` and `rdc`; and those of
        `cc_binary`, such as `data`, `linkopts` and `linkshared`.
    """
    _declare_program(cc_binary, name, dict(srcs = srcs, deps = deps, **kwargs))

def _unless_no_gpu(name, attrs):
    """Returns constraints that skip a test if `requires` leaves it no GPU, since it would pass or fail for nothing."""
    if not attrs.get("requires") and not attrs.get("wavefront_size"):
        return []
    hidden = hidden_attributes(attrs) | {"visibility": _PRIVATE}
    has_gpus(name = name + ".has_gpus", **(request_attributes(name + ".has_gpus", hidden, **{key: attrs.get(key) for key in _REQUEST_ATTRS}) | hidden))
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
