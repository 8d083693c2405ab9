"""Precompiles the wrapper header that clang puts before each HIP source. It is half of a small compile.

A precompiled header fits only the options that it was made with, so each library has its own. It
also records headers of the machine, which Bazel does not track. So it is only ever an attempt: a compile
that fails with it is repeated without it.
"""

load("//amdgpu/private/actions:command.bzl", "contexts_as_json", "units_as_json")
load(":device_actions.bzl", "members_as_json", "run_hip_step")

visibility("//...")

# One costs a little more than it saves in one compile, and it is wasted if the GPUs then share nothing.
_FEWEST_SOURCES = 3

def is_worth_precompiling(toolchain, support, sources):
    """Decides whether a library precompiles.

    Args:
      toolchain: `AmdgpuToolchainInfo`.
      support: `HipSupportInfo`.
      sources: What `read_sources` returned.

    Returns:
      A boolean.
    """

    # Any other forced header would be precompiled too, and it may ask which source it is in.
    options = toolchain.copts + support.options + sources.copts
    forced = [option for option in options if option.startswith(("-include", "--include", "-imacros", "--imacros", "@", "--config"))]
    return len(sources.hip) >= _FEWEST_SOURCES and not forced

def _request_as_json(request):
    contexts = {}
    return json.encode({
        "clang": request.clang,
        "label": request.label,
        "members": members_as_json([request.member] if request.member else [], contexts),
        "output": request.output.path,
        "unit": units_as_json([struct(unit = request.unit, output = None, depfile = None)], contexts)[0],
    } | {"contexts": contexts_as_json(contexts)})

def precompile_wrapper(actions, *, toolchain, support, label, unit, member = None, stem):
    """Declares the header for a library's host halves, or for the compiles that one GPU leads.

    Args:
      actions: `ctx.actions`.
      toolchain: `AmdgpuToolchainInfo`.
      support: `HipSupportInfo`.
      label: The library, for messages.
      unit: The compile of any of its sources, which is not read.
      member: That GPU, as `members_as_json` takes it.
      stem: The output's name, without extension.

    Returns:
      The file.
    """
    output = actions.declare_file(stem + ".pch")
    run_hip_step(
        actions,
        toolchain,
        support,
        "hip_precompile",
        struct(clang = toolchain.clang.executable.path, label = label, member = member, output = output, unit = unit),
        _request_as_json,
        inputs = depset(transitive = [unit.context.headers, unit.inputs]),
        outputs = [output],
        mnemonic = "HipPrecompile",
        progress_message = "Precompiling %{output}",
    )
    return output
