"""`amdgpu_cc_embed`."""

load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//amdgpu/private:public_providers.bzl", "AmdgpuLibraryInfo")
load("//amdgpu/private/actions:embed.bzl", "write_embed_sources")
load("//amdgpu/private/actions:host_library.bzl", "LINKABLE_MORE_THAN_ONCE", "host_tools", "unexported_library")

visibility("//...")

_MATCHER = Label("//amdgpu/runtime:for_embeds")

def _embedded_data_impl(ctx):
    included = write_embed_sources(
        ctx.actions,
        label = ctx.label.same_package_label(ctx.label.name.removesuffix(".data")),
        files = ctx.attr.library[AmdgpuLibraryInfo].files,
        templates = [ctx.file._header, ctx.file._assembly],
        header = ctx.outputs.header,
        assembly = ctx.outputs.assembly,
    )
    return [CcInfo(linking_context = unexported_library(
        host_tools(ctx),
        ctx.label,
        srcs = [ctx.outputs.assembly],
        includes = [file.dirname for file in included[:1]],
        # As headers, Bazel would prune them, because the preprocessor never sees an .incbin.
        additional_inputs = included,
    ))]

_embedded_data = rule(
    implementation = _embedded_data_impl,
    attrs = {
        "assembly": attr.output(),
        "header": attr.output(),
        "library": attr.label(providers = [AmdgpuLibraryInfo]),
        "_assembly": attr.label(default = "//amdgpu/private/templates:embed.S.tpl", allow_single_file = True),
        "_header": attr.label(default = "//amdgpu/private/templates:embed.h.tpl", allow_single_file = True),
    },
    fragments = ["cpp"],
    provides = [CcInfo],
    toolchains = use_cc_toolchain(),
)

def amdgpu_cc_embed(*, name, library, **kwargs):
    """A C library that holds a device library's code objects, read-only and aligned to 4096 bytes.

    ```starlark
    amdgpu_cc_embed(name = "blit_embed", library = ":blit")
    ```

    For `name = "blit_embed"`, `#include "<package>/blit_embed.h"` gives:

    ```c
    const amdgpu_code_object_t* blit_embed_find(const char* agent_isa); /* the best match, or NULL */
    const amdgpu_code_object_t* blit_embed_all(size_t* count);          /* all, in table order */
    ```

    A character of `name` that C does not allow becomes `_`. The host's object format must be ELF.
    It exports no symbol, so each shared library of a program may have its own embed, even the same one.

    Args:
      name: The name of the `cc_library`, of its header and of its functions.
      library: (label) Any target that gives `AmdgpuLibraryInfo`.
      **kwargs: Other attributes of `cc_library`, such as `visibility`.
    """
    tags = list(kwargs.pop("tags", None) or []) + [LINKABLE_MORE_THAN_ONCE]
    _embedded_data(
        name = name + ".data",
        assembly = name + ".S",
        header = name + ".h",
        library = library,
        tags = tags,
        visibility = ["//visibility:private"],
        **{key: kwargs[key] for key in ["compatible_with", "features", "target_compatible_with", "testonly"] if key in kwargs}
    )
    cc_library(name = name, hdrs = [name + ".h"], deps = [name + ".data", _MATCHER] + kwargs.pop("deps", []), tags = tags, **kwargs)
