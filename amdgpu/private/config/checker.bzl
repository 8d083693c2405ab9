"""Reads `--//:checks`. With `off`, nothing depends on Python."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("//amdgpu/private:providers.bzl", "BuildToolInfo", "CheckerInfo")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE")

visibility("//...")

# The value for `tool`.
TOOL_UNLESS_UNCHECKED = select({
    Label("//amdgpu/private:unchecked"): None,
    Label("//amdgpu/private:off"): None,
    "//conditions:default": Label("//amdgpu/private/toolchain:build_tool"),
})

CHECKER_ATTRS = {
    "tool": attr.label(cfg = "exec", providers = [BuildToolInfo]),
    "_checks": attr.label(default = "//:checks"),
}

def checker_of(ctx):
    """Returns `CheckerInfo` for a rule with `CHECKER_ATTRS`."""
    return CheckerInfo(
        tool = ctx.attr.tool[BuildToolInfo] if ctx.attr.tool else None,
        is_strict = ctx.attr._checks[BuildSettingInfo].value == "strict",
    )

checker = rule(
    implementation = lambda ctx: [checker_of(ctx)],
    attrs = CHECKER_ATTRS,
    # The checks also run clang, so Python has to be for clang's execution platform.
    toolchains = [TOOLCHAIN_TYPE],
)
