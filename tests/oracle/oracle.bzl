"""Builds a HIP target twice: as users do, and with plain clang's own command for each GPU."""

load("//amdgpu:hip.bzl", "hip_library")
load("//amdgpu/private/model:llvm_releases.bzl", "TWINS_AUDITED_LLVM")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE", "find_toolchain")

visibility("private")

_POLICY, _CHECKS = str(Label("//:policy")), str(Label("//:checks"))

# The checks would compile the host halves, which say nothing here.
_both_ways = transition(
    implementation = lambda _settings, _attr: {way: {_CHECKS: "off", _POLICY: policy} for way, policy in [("shared", "generic"), ("plain", "exact")]},
    inputs = [],
    outputs = [_CHECKS, _POLICY],
)

def _pair_impl(ctx):
    links = []
    for way, library in ctx.split_attr.library.items():
        groups = library[OutputGroupInfo]
        for file in groups.code_objects.to_list() + groups.manifest.to_list():
            links.append(ctx.actions.declare_file("cases/%s/%s/%s" % (ctx.label.name, way, file.basename)))
            ctx.actions.symlink(output = links[-1], target_file = file)
    links.append(ctx.actions.declare_file("cases/%s/expected" % ctx.label.name))
    ctx.actions.write(links[-1], ctx.attr.expected if find_toolchain(ctx).llvm_version in TWINS_AUDITED_LLVM else "plain")
    return [DefaultInfo(files = depset(links))]

_pair = rule(
    implementation = _pair_impl,
    attrs = {"expected": attr.string(), "library": attr.label(cfg = _both_ways)},
    toolchains = [TOOLCHAIN_TYPE],
)

def case(name, expected, srcs = ["everything.hip"], families = "gfx1030,gfx1031", **kwargs):
    """Declares a case.

    Args:
      name: Its name.
      expected: What work is shared: `twins`, `precompiled`, `stages` (alone), `nothing`, or `any`. With an LLVM
        that was not audited, it is `plain`.
      srcs: Files of corpus/.
      families: Its GPUs.
      **kwargs: For `hip_library`.

    Returns:
      The name.
    """
    hip_library(name = name + ".library", srcs = ["corpus/" + src for src in srcs], families = [families], tags = ["manual"], **kwargs)
    _pair(name = name, expected = expected, library = name + ".library", tags = ["manual"])
    return name
