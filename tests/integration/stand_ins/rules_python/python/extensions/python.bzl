"""A stand-in. As in the real one, a toolchain is used only where its version is asked for."""

_TOOLCHAIN = """
config_setting(name = "is_{0}", flag_values = {{"@rules_python//python/config_settings:python_version": "{0}"}})
py_runtime(name = "runtime_{0}", interpreter = "python{0}")
toolchain(name = "{0}", target_settings = [":is_{0}"], toolchain = ":runtime_{0}", toolchain_type = "@rules_python//python:toolchain_type")
"""

def _hub_impl(rctx):
    for version in rctx.attr.versions:
        rctx.symlink(rctx.which("python" + version), "python" + version)
    toolchains = [_TOOLCHAIN.format(version) for version in rctx.attr.versions]
    rctx.file("BUILD.bazel", "".join(['load("@rules_python//python:defs.bzl", "py_runtime")'] + toolchains))

_hub = repository_rule(implementation = _hub_impl, attrs = {"versions": attr.string_list()})

def _python_impl(mctx):
    _hub(name = "pythons_hub", versions = [tag.python_version for module in mctx.modules for tag in module.tags.toolchain])

python = module_extension(
    implementation = _python_impl,
    tag_classes = {"toolchain": tag_class(attrs = {"python_version": attr.string()})},
)
