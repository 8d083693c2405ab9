"""`amdgpu_cc_embed`."""

load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("//amdgpu/private:providers.bzl", "DeviceLibraryInfo")

visibility("//...")

_RUNTIME = Label("//amdgpu/runtime")

def _c_name(name):
    text = "".join([c if c.isalnum() and c < "\177" else "_" for c in name.rpartition("/")[2].elems()])
    return "_" + text if text[0].isdigit() else text

def _embed_sources_impl(ctx):
    files = ctx.attr.library[DeviceLibraryInfo].files
    name = _c_name(ctx.attr.library_name)
    substitutions = {
        "@COUNT@": str(len(files)),
        "@DATA@": "\n".join([
            "  amdgpu_embed %d, %s, %s" % (index, json.encode(target), json.encode(file.path))
            for index, (target, file) in enumerate(files.items())
        ]),
        "@NAME@": name,
        # Two packages may use one name, and a static link would silently pick the first.
        "@SYMBOL@": "amdgpu_embed_%s_%x" % (name, hash(str(ctx.label)) & 0xffffffff),
    }
    for template, output in [(ctx.file._header, ctx.outputs.header), (ctx.file._assembly, ctx.outputs.assembly)]:
        ctx.actions.expand_template(template = template, output = output, substitutions = substitutions)

_embed_sources = rule(
    implementation = _embed_sources_impl,
    attrs = {
        "assembly": attr.output(),
        "header": attr.output(),
        "library": attr.label(providers = [DeviceLibraryInfo]),
        "library_name": attr.string(),
        "_assembly": attr.label(default = "//amdgpu/private/templates:embed.S.tpl", allow_single_file = True),
        "_header": attr.label(default = "//amdgpu/private/templates:embed.h.tpl", allow_single_file = True),
    },
)

def amdgpu_cc_embed(*, name, library, **kwargs):
    """A C library that holds a device library's code objects, read-only and aligned to 4096 bytes.

    For `name = "blit_embed"`, `#include "<package>/blit_embed.h"` gives:

    ```c
    const amdgpu_code_object_t* blit_embed_find(const char* agent_isa); /* the best match, or NULL */
    const amdgpu_code_object_t* blit_embed_all(size_t* count);          /* all, in table order */
    ```

    A character of `name` that C does not allow becomes `_`. The host's object format must be ELF.

    Args:
      name: The name of the `cc_library`, of its header and of its functions.
      library: An `amdgpu_device_library`.
      **kwargs: Other attributes of `cc_library`, such as `visibility`.
    """
    helper = {key: kwargs[key] for key in ["compatible_with", "tags", "target_compatible_with", "testonly"] if key in kwargs}
    helper["visibility"] = ["//visibility:private"]
    native.alias(name = name + ".library", actual = library, **helper)  # it may be a select()
    _embed_sources(
        name = name + ".sources",
        assembly = name + ".S",
        header = name + ".h",
        library = library,
        library_name = name,
        **helper
    )
    cc_library(
        name = name,
        srcs = [name + ".S"],
        hdrs = [name + ".h"],
        # As headers, Bazel would prune them, because the preprocessor never sees an .incbin.
        additional_compiler_inputs = [name + ".library"],
        deps = [_RUNTIME] + kwargs.pop("deps", []),
        **kwargs
    )
