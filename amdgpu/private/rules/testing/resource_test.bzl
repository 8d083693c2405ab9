"""`amdgpu_resource_test`."""

load("//amdgpu/private:context.bzl", "amdgpu_context", "short_label")
load("//amdgpu/private/actions:listings.bzl", "measured")
load("//amdgpu/private/actions:run.bzl", "run_build_tool")
load(":shipped.bzl", "SHIPPED_ATTRS", "shipped_code")

visibility("//...")

_LIMITS = ["max_vgprs", "max_spills", "max_scratch_bytes", "max_lds_bytes", "min_occupancy"]
_NO_LIMIT = -1

def _request(request):
    return json.encode({
        "code_objects": [measured(name, file) for name, file in request.code_objects],
        "label": request.label,
        "limits": request.limits,
        "output": request.output.path,
    })

def _resource_test_impl(ctx):
    limits = {name: getattr(ctx.attr, name) for name in _LIMITS if getattr(ctx.attr, name) != _NO_LIMIT}
    for name, limit in limits.items():
        if limit < 0:
            fail("%s is %d; give 0 or more, or leave it out" % (name, limit))
    code_objects = [pair for library in shipped_code(ctx.attr.library) for pair in library.files.items()]

    # The build writes the verdict into the script, so that the test itself needs no Python.
    script = ctx.actions.declare_file(ctx.label.name + ".sh")
    run_build_tool(
        amdgpu_context(ctx, has_toolchain = False),
        "checks.limit_resources",
        _request,
        struct(code_objects = code_objects, label = short_label(ctx.attr.library.label), limits = limits, output = script),
        inputs = [file for _, file in code_objects],
        outputs = [script],
        mnemonic = "AmdgpuResources",
        progress_message = "Measuring the kernels for %{label}",
    )
    return [DefaultInfo(executable = script)]

amdgpu_resource_test = rule(
    implementation = _resource_test_impl,
    doc = """Fails, naming the kernel, the GPU and the figure, if a kernel of a library is past a limit.

    ```starlark
    amdgpu_resource_test(name = "blit_stays_lean", library = ":blit", max_vgprs = 64, max_spills = 0)
    ```

    Each limit is optional, and holds for every kernel of every code object. See [the figures](kernels.md#the-figures).""",
    attrs = SHIPPED_ATTRS | {
        "max_vgprs": attr.int(default = -1, doc = "The most vector registers."),
        "max_spills": attr.int(default = -1, doc = "The most spilled registers, vector and scalar together."),
        "max_scratch_bytes": attr.int(default = -1, doc = "The most scratch memory for a lane. A kernel with a dynamic stack is past any limit."),
        "max_lds_bytes": attr.int(default = -1, doc = "The most LDS for a workgroup, without what a launch adds."),
        "min_occupancy": attr.int(default = -1, doc = "The fewest waves that must fit on one SIMD."),
        "_flags": attr.label(default = "//amdgpu/private:flags_with_python"),
    },
    test = True,
)
