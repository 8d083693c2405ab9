"""A flag that may be given many times, like `--copt`."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")

visibility("//...")

options_flag = rule(
    implementation = lambda ctx: [BuildSettingInfo(value = [word for word in ctx.build_setting_value if word])],
    build_setting = config.string_list(flag = True, repeatable = True),
)
