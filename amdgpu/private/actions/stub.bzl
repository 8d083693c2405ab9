"""Writes the small object files that put a HIP target's device code into the host's link."""

load(":command.bzl", "flat", "source_name")
load(":run.bzl", "paths_of", "run", "run_build_tool")

visibility("//...")

def _assembler(command):
    """Returns the options with which clang assembles for the CPU of a host half."""
    return ["--no-default-config"] + [option for option in flat(command.leading + command.trailing) if option.startswith("--target=")]

def _symbol(text):
    return '"%s"' % text.replace('"', " ").replace("\\", " ").replace("@", "")

def _anchor_symbol(label):
    """A device link needs this of each library in it. So the host's linker prints it if the two are apart."""
    return _symbol("the host code of %s is in a shared library, and its device code in this one's link: take it out of dynamic_deps" % label)

def _link_symbol(label):
    return _symbol("device link of %s" % label)

def write_anchor(context, command, link, has_stub):
    """Declares the object file that stays with the host code of a target with `rdc`.

    The stub of a device link is in an archive, from which this file's undefined symbol pulls it. This file also defines
    that symbol of each link that the target replaces, and comes before their files. So only the last link is pulled.

    Args:
      context: See `amdgpu_context`.
      command: The `CommandInfo` of a host half.
      link: As for `write_stub`.
      has_stub: Whether the link has any code.

    Returns:
      The file.
    """
    source, output = [context.actions.declare_file(link.label.name + end) for end in [".anchor.s", ".anchor.o"]]
    lines = ['.section .note.GNU-stack, "", %progbits', ".bss", ".globl {0}; .hidden {0}; {0}: .zero 1".format(_anchor_symbol(link.label))]
    lines += [".weak {0}; .hidden {0}; {0}: .zero 1".format(_link_symbol(label)) for label in link.replaces]
    lines += [".globl " + _link_symbol(link.label)] if has_stub else []
    context.actions.write(source, "\n".join(lines + [""]))
    words = _assembler(command) + ["-c", source.path, "-o", output.path]
    run(context, context.toolchain.clang, words, inputs = [source], outputs = [output], tools = [context.toolchain.files], mnemonic = "HipAnchor")
    return output

def _stub_request(request):
    label, command, module, bundle, lacking, link, output = request
    return json.encode({
        "anchors": [_anchor_symbol(dep) for dep in link.replaces] if link else [],
        "archives": paths_of(link.archives) if link else [],
        "assembler": [command.clang.path] + _assembler(command),
        "bundle": bundle.path,
        "generated": {built.file.path: built.generated.path for built in module.code_objects if built.generated},
        "host_objects": [
            {"file": unit.output.path, "names": unit.names.path, "source": source_name(unit.command.owner, unit.source)}
            for unit in module.host_units
        ],
        "label": label,
        "lacking": lacking,
        "link": link and _link_symbol(link.label),
        "logs": paths_of(module.logs),
        "output": output.path,
    })

def write_stub(context, command, module, bundle, *, lacking, link = None, checked = []):
    """Declares the object file that holds a HIP module's bundle.

    A host half only refers to its bundle by a symbol. So it compiles beside the device half, and is not
    compiled again for another selection.

    Args:
      context: See `amdgpu_context`.
      command: The `CommandInfo` of a host half.
      module: `ModuleInfo`.
      bundle: The file.
      lacking: As in the build tool's `Stub`.
      link: With `rdc`, a struct of the target's `label`, those of the deps whose links it `replaces`, and the prebuilt `archives` in it.
      checked: The outputs of checks that have to pass first.

    Returns:
      The file.
    """
    output = context.actions.declare_file(module.stem + ".hipfb.o")
    inputs = [bundle] + module.logs + checked + (link.archives if link else [])
    inputs += [file for unit in module.host_units for file in [unit.output, unit.names]]
    inputs += [file for built in module.code_objects if built.generated for file in [built.file, built.generated]]
    run_build_tool(
        context,
        "linking.stub",
        _stub_request,
        (context.label, command, module, bundle, lacking, link, output),
        inputs = inputs,
        outputs = [output],
        tools = [context.toolchain.clang, context.toolchain.files],
        mnemonic = "HipStub",
        progress_message = "Embedding %{input}",
    )
    return output
