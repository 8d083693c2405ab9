"""Reads the attributes that our libraries share with `cc_library`, as `cc_library` reads them."""

load("@bazel_skylib//lib:paths.bzl", "paths")

visibility("//...")

HEADER_EXTENSIONS = ["cuh", "def", "h", "hh", "hpp", "hxx", "inc", "inl", "ipp"]

CC_ATTRS = {
    "additional_linker_inputs": attr.label_list(allow_files = True),
    "conlyopts": attr.string_list(),
    "copts": attr.string_list(),
    "cxxopts": attr.string_list(),
    "defines": attr.string_list(),
    "hdrs": attr.label_list(allow_files = True),
    "includes": attr.string_list(),
    "linkopts": attr.string_list(),
    "local_defines": attr.string_list(),
    "textual_hdrs": attr.label_list(allow_files = True),
}

# A provider takes less memory than a struct.
_HeadersInfo = provider(
    doc = "The fields of a `CompilationContext` that a compile needs.",
    fields = ["defines", "headers", "includes", "quote_includes", "system_includes"],
)

def _expanded(ctx, attribute):
    targets = [target for name in ["additional_compiler_inputs", "additional_linker_inputs", "data", "hdrs"] for target in getattr(ctx.attr, name, [])]
    return [
        ctx.expand_make_variables(attribute, ctx.expand_location(text, depset(targets).to_list()), {}) if "$" in text else text
        for text in getattr(ctx.attr, attribute)
    ]

def read_options(ctx, attribute):
    """Returns a list of options with locations and Make variables expanded, split as a shell would."""
    texts = _expanded(ctx, attribute)
    return texts if "no_copts_tokenization" in ctx.features else [word for text in texts for word in ctx.tokenize(text)]

def read_defines(ctx, attribute):
    """Reads a list of macros.

    Args:
      ctx: The rule's context.
      attribute: Its name.

    Returns:
      One word for each.
    """
    defines = []
    for text in _expanded(ctx, attribute):
        words = ctx.tokenize(text)
        if len(words) > 1:
            fail("%s: %r is %d words, and a macro is one. Quote its value, as in \"T='unsigned char'\"" % (attribute, text, len(words)))
        defines += words
    return defines

def _own_folders(ctx, relative):
    """Finds a folder of the rule's repository.

    Args:
      ctx: The rule's context.
      relative: The folder, from the root of the repository.

    Returns:
      Its path among the sources, and among the generated files.
    """
    root = ctx.label.workspace_root
    if not root and relative == ".":
        return [".", ctx.bin_dir.path]  # which every library then shares

    # With --experimental_sibling_repository_layout, each repository has its own bin folder.
    generated = paths.join(ctx.bin_dir.path, "." if root.startswith("../") else root, relative)
    return [paths.normalize(paths.join(root, relative)), paths.normalize(generated)]

def include_folders(ctx):
    """Returns the folders of `includes`."""
    return [folder for include in _expanded(ctx, "includes") for folder in _own_folders(ctx, paths.join(ctx.label.package, include))]

def library_headers(ctx, private_headers, inherited):
    """Gathers what a library's sources are compiled with.

    Args:
      ctx: The context of a rule with `CC_ATTRS`.
      private_headers: The headers among `srcs`.
      inherited: The contexts of its deps, ours or those of `CcInfo`.

    Returns:
      A `_HeadersInfo`, whose fields are depsets.
    """
    own = {
        "defines": read_defines(ctx, "defines"),
        "headers": ctx.files.hdrs + ctx.files.textual_hdrs + private_headers,
        "includes": [],
        "quote_includes": _own_folders(ctx, "."),
        "system_includes": include_folders(ctx),
    }
    return merged_headers(own, inherited)

def merged_headers(own, inherited):
    """Merges headers, defines and include folders.

    Args:
      own: A dict from field to list.
      inherited: Contexts, ours or those of `CcInfo`.

    Returns:
      One of ours.
    """
    fields = {field: [getattr(context, field) for context in inherited] for field in ["defines", "headers", "includes", "quote_includes", "system_includes"]}
    fields["system_includes"] += [context.external_includes for context in inherited if hasattr(context, "external_includes")]

    # In this order, a library's own folders are searched before those of its deps.
    return _HeadersInfo(**{field: depset(own.get(field, []), transitive = [depset(transitive = fields[field])], order = "preorder") for field in fields})

def folder_problems(sources):
    """Returns a message for each generated folder among `srcs`, whose files Bazel does not know in time."""
    fix = "list its sources one by one, as `outs` of their rule, or put a folder of headers in `hdrs`"
    return ["%s is a folder in `srcs`; %s" % (source.short_path, fix) for source in sources if source.is_directory]
