"""`amdgpu_load_test`."""

load("@bazel_skylib//lib:shell.bzl", "shell")
load("//amdgpu/private:providers.bzl", "BuildToolInfo")
load("//amdgpu/private/model:match.bzl", "best_first", "best_match", "full_forms")
load("//amdgpu/private/model:table.bzl", "TABLE")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE", "find_toolchain")
load(":coverage_test.bzl", "promised_gpus")
load(":publish.bzl", "short_label")
load(":shipped.bzl", "SHIPPED_ATTRS", "shipped_code", "why_not_served")

visibility("//...")

_RUNTIMES = {"rocr": "libhsa-runtime64.so", "hip": "libamdhip64.so"}

# What decides whether code loads. An installed ROCm's other libraries are large, and need not be inputs.
_LOADERS = tuple(_RUNTIMES.values() + ["libamd_comgr.so"])

_NO_RUNTIME = """\
NOT TESTED: the AMDGPU toolchain has no %s. Install ROCm's HIP runtime with its headers, and if it is not \
beside the compiler, name it with amdgpu.local(rocm_path = ...). For amdgpu_toolchain, set rocm_libraries."""

def _case(label, libraries, form, gpu):
    """One of the `gpus` that tools/amdgpu_targets/_simulator/load_test.py reads."""
    modules, uncovered = [], why_not_served(label, libraries, form)
    for library in [] if uncovered else libraries:
        code_object = library.files[best_match(form, best_first(library.files))]
        modules.append([(library.bundle or code_object).short_path, code_object.short_path])
    p = TABLE.processors[gpu]
    facts = {name: getattr(p, name) for name in ["isa_version", "wgp_mode", "lds_bytes", "max_waves_per_eu"]}
    return {"facts": facts | {"target_id": form, "wave_size": p.wave_sizes[0]}, "modules": modules, "uncovered": uncovered}

def _command(ctx, toolchain, libraries):
    """Returns the test's shell command, and the files that it writes for it."""
    forms = {form: gpu for gpu_id, gpu in promised_gpus(ctx.attr.gpus).items() for form in full_forms(gpu_id)}
    tools = {"driver": ctx.file._driver.short_path, "probe": ctx.executable._probe.short_path}
    for runtime, name in _RUNTIMES.items():
        found = [file for file in toolchain.rocm_libraries.values() if file.basename.startswith(name)]
        if not found:
            return "echo %s; exit 1" % shell.quote(_NO_RUNTIME % name), []
        tools[runtime] = found[0].short_path

    request = ctx.actions.declare_file(ctx.label.name + ".json")
    ctx.actions.write(request, json.encode({
        "gpus": [_case(ctx.attr.library.label, libraries, form, gpu) for form, gpu in forms.items()],
        "library": short_label(ctx.attr.library.label),
        "tools": tools,
    }))
    tool = ctx.attr._tool[BuildToolInfo]
    words = [getattr(tool.python, "short_path", tool.python), "-I", "-S", "-B", tool.main.short_path, request.short_path]
    return "exec " + " ".join([shell.quote(word) for word in words]), [request]

def _load_test_impl(ctx):
    toolchain, libraries = find_toolchain(ctx), shipped_code(ctx.attr.library)
    command, files = _command(ctx, toolchain, libraries)
    script = ctx.actions.declare_file(ctx.label.name + ".sh")
    ctx.actions.write(script, "#!/bin/sh\n%s\n" % command, is_executable = True)

    is_installed = toolchain.rocm_library_path != None
    files = files + [ctx.file._driver, ctx.executable._probe]
    files += [file for name, file in toolchain.rocm_libraries.items() if name.startswith(_LOADERS) or not is_installed]
    for library in libraries:
        files += library.files.values() + ([library.bundle] if library.bundle else [])
    runfiles = ctx.runfiles(files, transitive_files = ctx.attr._tool[BuildToolInfo].files)
    return [
        DefaultInfo(executable = script, runfiles = runfiles.merge(ctx.attr._probe[DefaultInfo].default_runfiles)),
        testing.ExecutionInfo(toolchain.execution_requirements),
    ]

amdgpu_load_test = rule(
    implementation = _load_test_impl,
    doc = """Loads a library in the toolchain's real ROCr and HIP, once for each GPU, and looks up every kernel.

    ```starlark
    amdgpu_load_test(name = "blit_loads", library = ":blit", gpus = ["gfx942", "gfx110X-dgpu"])
    ```

    Of loose code objects, each GPU's best match is loaded in both. Bundles, a HIP target's among them, are
    loaded in HIP, which picks for itself.

    The kernel driver is simulated, so the test needs no GPU and no root. Nothing executes, and it is not
    a test on hardware. A GPU without settings is tried in every mode. One that the runtime does not know
    is reported as not tested, and fails the test. It runs on x86-64 Linux.""",
    attrs = SHIPPED_ATTRS | {
        "gpus": attr.string_list(mandatory = True, doc = "The selection that is promised. A generic stands for its members."),
        "_driver": attr.label(default = "//amdgpu/simulator:libamdgpu_simulator.so", allow_single_file = True),
        "_probe": attr.label(default = "//amdgpu/simulator:load_probe", cfg = "target", executable = True),
        "_tool": attr.label(default = "//amdgpu/simulator:load_test_tool"),
    },
    test = True,
    toolchains = [TOOLCHAIN_TYPE],
)
