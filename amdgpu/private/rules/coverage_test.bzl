"""`amdgpu_coverage_test`."""

load("@bazel_skylib//lib:shell.bzl", "shell")
load("//amdgpu/private:public_providers.bzl", "AmdgpuLibraryInfo")
load("//amdgpu/private/model:match.bzl", "why_uncovered")
load("//amdgpu/private/model:selection.bzl", "parse_selection", "selected_gpus")

visibility("//...")

def _coverage_test_impl(ctx):
    selectors, error = parse_selection(ctx.attr.gpus)
    if error:
        fail("gpus: " + error)
    library = ctx.attr.library[AmdgpuLibraryInfo]
    gpus = selected_gpus(selectors)
    if not gpus:
        fail("gpus: `none` leaves nothing to test; name the GPUs that are promised")
    failures = []
    for gpu_id, gpu in gpus.items():
        cause = why_uncovered(gpu_id, library.files.keys())
        if cause:
            fix = "The plan left it out: it " + library.skipped[gpu] if gpu in library.skipped else "Add %s to the selection" % gpu_id
            failures.append("%s: %s. %s." % (gpu_id, cause, fix))

    summary = "%s covers %d of %d GPUs." % (ctx.attr.library.label, len(gpus) - len(failures), len(gpus))
    script = ctx.actions.declare_file(ctx.label.name + ".sh")
    text = shell.quote("\n".join(failures + [summary]))
    ctx.actions.write(script, "#!/bin/sh\nprintf '%%s\\n' %s\nexit %d\n" % (text, int(bool(failures))), is_executable = True)

    # As runfiles, the code objects have to build for the test to pass.
    return [DefaultInfo(executable = script, runfiles = ctx.runfiles(library.files.values()))]

amdgpu_coverage_test = rule(
    implementation = _coverage_test_impl,
    doc = """Fails, naming the GPU and why, if one of `gpus` has no code object that runs on it.

    A GPU without settings must be covered in every mode: `gfx90a:xnack+` alone does not cover `gfx90a`.""",
    attrs = {
        "library": attr.label(mandatory = True, providers = [AmdgpuLibraryInfo], doc = "Any target that gives `AmdgpuLibraryInfo`."),
        "_unless_off": attr.label(default = "//amdgpu/private:unless_off"),
        "gpus": attr.string_list(mandatory = True, doc = "The selection that is promised. A generic stands for its members."),
    },
    test = True,
)
