"""Builds a HIP target with `--//:verify`, which compares each code object with plain clang's."""

load("//amdgpu:hip.bzl", "hip_library")
load("//amdgpu/private/model:llvm_releases.bzl", "TWINS_AUDITED_LLVM")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE", "find_toolchain")

visibility("private")

_VERIFY, _CHECKS = str(Label("//:verify")), str(Label("//:checks"))

# The checks would compile the host halves, which say nothing here.
_verifying = transition(implementation = lambda _settings, _attr: {_CHECKS: "off", _VERIFY: True}, inputs = [], outputs = [_CHECKS, _VERIFY])

def _verified_impl(ctx):
    groups, links = ctx.attr.library[0][OutputGroupInfo], []
    for file in [file for file in groups._validation.to_list() if file.extension == "verified"] + groups.manifest.to_list():
        links.append(ctx.actions.declare_file("cases/%s/%s" % (ctx.label.name, file.basename)))
        ctx.actions.symlink(output = links[-1], target_file = file)
    links.append(ctx.actions.declare_file("cases/%s/expected" % ctx.label.name))
    ctx.actions.write(links[-1], ctx.attr.expected if find_toolchain(ctx).llvm_version in TWINS_AUDITED_LLVM else "apart")
    return [DefaultInfo(files = depset(links))]

_verified = rule(
    implementation = _verified_impl,
    attrs = {"expected": attr.string(), "library": attr.label(cfg = _verifying)},
    toolchains = [TOOLCHAIN_TYPE],
)

def case(name, expected, srcs = ["everything.hip"], families = "gfx1030,gfx1031", **kwargs):
    """Declares a case.

    Args:
      name: Its name.
      expected: What work is shared, as a key of `SHARED` in oracle_test.py.
      srcs: Files of corpus/, or targets.
      families: Its GPUs.
      **kwargs: For `hip_library`.

    Returns:
      The name.
    """
    hip_library(name = name + ".library", srcs = [src if src.startswith(":") else "corpus/" + src for src in srcs], families = [families], tags = ["manual"], **kwargs)
    _verified(name = name, expected = expected, library = name + ".library", tags = ["manual"])
    return name
