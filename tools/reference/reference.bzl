"""Joins Stardoc's pages for the public files into one."""

load("@stardoc//stardoc:stardoc.bzl", "stardoc")

visibility("private")

def rule_reference(name, out, files, **kwargs):
    """Declares the page.

    Args:
      name: The target's name.
      out: The Markdown file.
      files: The names of `bzl_library` targets in //amdgpu.
      **kwargs: For the `genrule`.
    """
    for file in files:
        stardoc(
            name = file,
            out = file + ".md",
            input = "//amdgpu:%s.bzl" % file,
            deps = ["//amdgpu:" + file],
            func_template = "macro.vm",
            header_template = "header.vm",
            module_extension_template = "extension.vm",
            provider_template = "provider.vm",
            rule_template = "rule.vm",
            table_of_contents_template = "contents.vm",
        )
    native.genrule(
        name = name,
        srcs = ["introduction.md"] + files,
        outs = [out],
        # This drops blank lines that follow another, or that end the page.
        cmd = "printf '%s\\n' \"$$(cat -s $(SRCS))\" > $@",
        **kwargs
    )
