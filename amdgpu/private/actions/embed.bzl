"""Writes the header and the assembly that put code objects into a host program."""

visibility("//...")

def _c_name(name):
    text = "".join([c if c.isalnum() and c < "\177" else "_" for c in name.rpartition("/")[2].elems()])
    return "_" + text if text[0].isdigit() else text

def write_embed_sources(actions, *, label, files, templates, header, assembly):
    """Declares the sources of an embed.

    Args:
      actions: `ctx.actions`.
      label: The embed.
      files: A dict from target ID to code object.
      templates: The templates of the header and of the assembly.
      header: The output.
      assembly: The output.

    Returns:
      The files that the assembly includes. They are in one folder, which it needs on its `-I` path.
    """

    # A path in the text would be wrong under path mapping, so the assembler searches for bare names.
    included = []
    for index, file in enumerate(files.values()):
        included.append(actions.declare_file("_embed/%s/amdgpu_embed.%d.hsaco" % (label.name, index)))
        actions.symlink(output = included[-1], target_file = file)

    name = _c_name(label.name)
    substitutions = {
        "@COUNT@": str(len(files)),
        "@DATA@": "\n".join([
            "  amdgpu_embed %d, %s, %s" % (index, json.encode(target), json.encode(included[index].basename))
            for index, target in enumerate(files)
        ]),
        "@NAME@": name,
        # Two packages may use one name, and a static link would silently pick the first.
        "@SYMBOL@": "amdgpu_embed_%s_%x" % (name, hash(str(label)) & 0xffffffff),
    }
    for template, output in zip(templates, [header, assembly]):
        actions.expand_template(template = template, output = output, substitutions = substitutions)
    return included
