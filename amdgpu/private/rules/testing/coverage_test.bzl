"""`amdgpu_coverage_test`."""

load("@bazel_skylib//lib:shell.bzl", "shell")
load("//amdgpu/private/model:selection.bzl", "parse_selection", "selected_gpus")
load(":shipped.bzl", "SHIPPED_ATTRS", "shipped_code", "why_not_served")

visibility("//...")

def promised_gpus(texts):
    """Reads a test's `gpus`, or fails.

    Args:
      texts: The attribute's value.

    Returns:
      What `selected_gpus` does.
    """
    selectors, error = parse_selection(texts)
    if error:
        fail("gpus: " + error)
    gpus = selected_gpus(selectors)
    if not gpus:
        fail("gpus: `none` leaves nothing to test; name the GPUs that are promised")
    return gpus

def _coverage_test_impl(ctx):
    gpus, libraries = promised_gpus(ctx.attr.gpus), shipped_code(ctx.attr.library)
    failures = [why_not_served(ctx.attr.library.label, libraries, gpu_id) for gpu_id in gpus]
    failures = ["%s: %s" % pair for pair in zip(gpus, failures) if pair[1]]

    summary = "%s covers %d of %d GPUs." % (ctx.attr.library.label, len(gpus) - len(failures), len(gpus))
    script = ctx.actions.declare_file(ctx.label.name + ".sh")
    text = shell.quote("\n".join(failures + [summary]))
    ctx.actions.write(script, "#!/bin/sh\nprintf '%%s\\n' %s\nexit %d\n" % (text, int(bool(failures))), is_executable = True)

    # As runfiles, the code objects have to build for the test to pass.
    return [DefaultInfo(executable = script, runfiles = ctx.runfiles([file for library in libraries for file in library.files.values()]))]

amdgpu_coverage_test = rule(
    implementation = _coverage_test_impl,
    doc = """Fails, naming the GPU and why, if one of `gpus` has no code object that runs on it.

    ```starlark
    amdgpu_coverage_test(name = "fleet_test", library = ":blit", gpus = ["gfx942", "gfx110X-dgpu"])
    ```

    A GPU without settings must be covered in every mode: `gfx90a:xnack+` alone does not cover `gfx90a`.""",
    attrs = SHIPPED_ATTRS | {
        "gpus": attr.string_list(mandatory = True, doc = "The selection that is promised. A generic stands for its members."),
    },
    test = True,
)
