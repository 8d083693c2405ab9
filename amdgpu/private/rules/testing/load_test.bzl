"""`amdgpu_load_test`."""

load("@bazel_skylib//lib:shell.bzl", "shell")
load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("//amdgpu/private:context.bzl", "short_label")
load("//amdgpu/private:providers.bzl", "BuildToolInfo")
load("//amdgpu/private/model:match.bzl", "best_first", "best_match", "full_forms")
load("//amdgpu/private/model:table.bzl", "TABLE")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE", "find_toolchain")
load(":coverage_test.bzl", "promised_gpus")
load(":shipped.bzl", "SHIPPED_ASPECTS", "SHIPPED_ATTRS", "host_halves", "linked_file", "shipped_code", "why_not_served")
load(":simulator.bzl", "SIMULATOR_ATTRS", "find_simulator")

visibility("//...")

_HERE = Label("//amdgpu:toolchain_type")
_PYTHONS_SYMBOLS = ["Py*", "_Py*"]

_NO_RUNTIME = """\
NOT TESTED: the AMDGPU toolchain has no %s. Install ROCm's HIP runtime with its headers, and if it is not \
beside the compiler, name it with amdgpu.local(rocm_path = ...). For amdgpu_toolchain, set rocm_libraries."""

def _is_wheel(file):
    return file != None and file.extension == "whl"

def _case(label, libraries, form, gpu, is_wheel):
    """One of the `gpus` that tools/amdgpu_targets/_simulator/load_test.py reads."""
    modules, uncovered = [], why_not_served(label, libraries, form)
    for library in [] if uncovered else libraries:
        code_object = library.files[best_match(form, best_first(library.files))]
        modules.append([(library.bundle or code_object).short_path, code_object.short_path])
    runs = best_first([name for name in TABLE.code_objects if best_match(form, best_first([name]))]) if is_wheel else []
    p = TABLE.processors[gpu]
    facts = {name: getattr(p, name) for name in ["isa_version", "wgp_mode", "lds_bytes", "max_waves_per_eu"]}
    return {"facts": facts | {"target_id": form, "wave_size": p.wave_sizes[0]}, "modules": modules, "runs": runs, "uncovered": uncovered}

def _hosts(target, libraries):
    """Returns each host half's path, with its `optional_kernels`. One with `rdc` takes those of the link that holds it."""
    optional = {library.label: getattr(library, "optional_kernels", ()) for library in libraries}
    of_any = [pattern for patterns in optional.values() for pattern in patterns]
    return {file.short_path: optional.get(file.owner, of_any) for file in host_halves(target)}

def _linked(ctx, file):
    runtime = ctx.attr._hip_runtime.label
    return {
        "has_own_runtime": runtime.workspace_name != _HERE.workspace_name or not runtime.package.startswith(_HERE.package),
        "has_rocm_rpath": ctx.attr._rocm_rpath[BuildSettingInfo].value,
        "path": file.short_path,
        "undefined_symbols": _PYTHONS_SYMBOLS + ctx.attr.undefined_symbols,
    }

def _command(ctx, simulator, libraries, linked):
    """Returns the test's shell command, and the files that it writes for it."""
    forms = {form: gpu for gpu_id, gpu in promised_gpus(ctx.attr.gpus).items() for form in full_forms(gpu_id)}
    if simulator.lacks:
        return "echo %s; exit 1" % shell.quote(_NO_RUNTIME % simulator.lacks), []

    request = ctx.actions.declare_file(ctx.label.name + ".json")
    ctx.actions.write(request, json.encode({
        "gpus": [_case(ctx.attr.library.label, libraries, form, gpu, _is_wheel(linked)) for form, gpu in forms.items()],
        "hosts": _hosts(ctx.attr.library, libraries),
        "library": short_label(ctx.attr.library.label),
        "linked": linked and _linked(ctx, linked),
        "optional": ctx.attr.optional_kernels,
        "tools": simulator.tools,
    }))
    tool = ctx.attr._tool[BuildToolInfo]
    words = [getattr(tool.python, "short_path", tool.python), "-I", "-S", "-B", tool.main.short_path, request.short_path]
    return "exec " + " ".join([shell.quote(word) for word in words]), [request]

def _load_test_impl(ctx):
    toolchain, linked = find_toolchain(ctx), linked_file(ctx.attr.library)
    simulator = find_simulator(ctx, toolchain)
    libraries = [] if _is_wheel(linked) else shipped_code(ctx.attr.library, may_be_empty = linked != None)
    command, files = _command(ctx, simulator, libraries, linked)
    script = ctx.actions.declare_file(ctx.label.name + ".sh")
    ctx.actions.write(script, "#!/bin/sh\n%s\n" % command, is_executable = True)

    for library in libraries:
        files += library.files.values() + ([library.bundle] if library.bundle else [])
    runfiles = ctx.runfiles(files + host_halves(ctx.attr.library), transitive_files = ctx.attr._tool[BuildToolInfo].files).merge(simulator.runfiles)
    if _is_wheel(linked):
        # Nothing tells which of ROCm's libraries it needs. An installed ROCm is not an input.
        runfiles = runfiles.merge(ctx.runfiles([linked] + ([] if toolchain.rocm_library_path else toolchain.rocm_libraries.values())))
    elif linked:
        runfiles = runfiles.merge_all([ctx.runfiles([linked]), ctx.attr.library[DefaultInfo].default_runfiles])
    return [DefaultInfo(executable = script, runfiles = runfiles), testing.ExecutionInfo(toolchain.execution_requirements)]

amdgpu_load_test = rule(
    implementation = _load_test_impl,
    doc = """Loads a program, a library or a wheel in the real ROCr and HIP, once for each GPU, and looks up every kernel.

    ```starlark
    amdgpu_load_test(name = "blit_loads", library = ":blit", gpus = ["gfx942", "gfx110X-dgpu"])
    ```

    A program or a shared library is started as it was linked: its constructors run, and its `main` does not.
    HIP then looks up each kernel and variable that it registered. For a device library, the test picks each
    GPU's best code object, and loads it in ROCr and in HIP. Bundles, such as a `hip_library`'s, go to HIP.
    Of a [wheel](wheels.md), it tests each shared library that holds HIP code or an embed.

    The kernel driver is simulated, so the test needs no GPU and no root. Nothing executes, and it is not
    a test on hardware. A GPU without settings is tried in every mode. One that the runtime does not know
    is reported as not tested, and fails the test. It runs on x86-64 Linux.""",
    attrs = SHIPPED_ATTRS | SIMULATOR_ATTRS | {
        "gpus": attr.string_list(mandatory = True, doc = "The selection that is promised. A generic stands for its members."),
        "library": attr.label(
            mandatory = True,
            allow_files = True,
            aspects = SHIPPED_ASPECTS,
            doc = """A `.whl` file; any target that gives `AmdgpuLibraryInfo`; a bundle; or a HIP target, or a `cc` target that
                depends on some, which stands for all of the HIP code that it links.""",
        ),
        "optional_kernels": attr.string_list(doc = "As in `hip_library`, for a file whose HIP targets the test cannot see, such as a wheel."),
        "undefined_symbols": attr.string_list(doc = """Patterns, such as `host_*`, of the symbols that a shared library takes from
            the program that opens it. Python's are always allowed."""),
        "_hip_runtime": attr.label(default = "//:hip_runtime"),
        "_tool": attr.label(default = "//amdgpu/simulator:load_test_tool"),
    },
    test = True,
    toolchains = [TOOLCHAIN_TYPE],
)
