"""Writes a clang offload bundle."""

load("//amdgpu/private/model:match.bzl", "bundle_conflict", "bundle_labels", "labels_for_bundler")
load(":run.bzl", "refuse", "run")

visibility("//...")

# Clang puts an empty host entry first in every bundle, and readers skip it.
_HOST_LABEL = "host-x86_64-unknown-linux-gnu-"
_DEVICE_LABEL = "hipv4-amdgcn-amd-amdhsa--"

# HIP 6.4 and 7.2 read no more than this of a plain bundle to find its entries.
_LONGEST_HEADER = 4096

_NO_BUNDLER = "`compress` needs clang-offload-bundler; install it beside the compiler (clang-tools on Debian and conda-forge)"

# A macro gives its `compress` to both, so that the rule can tell False from unset.
COMPRESS_ATTRS = {"compress": attr.bool(), "may_compress": attr.bool(default = True)}

def bundle_layout(context, attr, target_ids, copts = []):
    """Decides what a target's bundles look like, or fails if HIP could not load them.

    Args:
      context: See `amdgpu_context`.
      attr: Those of a rule with `COMPRESS_ATTRS`.
      target_ids: Those of the code objects.
      copts: Options for clang, which may ask for compression too.

    Returns:
      A struct of `labels`, a dict from each entry's label to its code object, and of the `bundler`'s options if it compresses.
    """
    conflict = bundle_conflict(target_ids)
    if conflict:
        fail("%s and %s are ambiguous in one bundle; select the same settings (xnack, sramecc) for both, or drop one" % tuple(conflict))
    asked = [option == "--offload-compress" for option in copts if option in ["--offload-compress", "--no-offload-compress"]]
    labels = bundle_labels(target_ids)
    if labels and (asked[-1] if asked else attr.compress or (attr.may_compress and context.flags.compress)):
        levels = [option.replace("offload-", "") for option in copts if option.startswith("--offload-compression-level=")]
        return struct(labels = labels_for_bundler(labels), bundler = ["--type=o", "--bundle-align=4096", "--compress"] + levels[-1:])

    # The header starts with 32 bytes, and each entry has three numbers before its label.
    size = 32 + 24 * (1 + len(labels)) + len(_HOST_LABEL + "".join([_DEVICE_LABEL + label for label in labels]))
    if size > _LONGEST_HEADER:
        fail("a bundle of these %d target IDs has a header of %d bytes, and HIP 7.2 reads only %d. Select fewer, or set `compress`" % (len(labels), size, _LONGEST_HEADER))
    return struct(labels = labels, bundler = None)

def _script_arguments(pair):
    layout, files = pair
    places = {name: index + 1 for index, name in enumerate({name: None for name in layout.labels.values()})}
    labels = ["%s%s=%d" % (_DEVICE_LABEL, label, places[name]) for label, name in layout.labels.items()]
    return ["/dev/null"] + [files[name].path for name in places] + ["--", _HOST_LABEL + "=0"] + labels

def _bundler_arguments(pair):
    layout, files = pair
    targets = ",".join([_HOST_LABEL] + [_DEVICE_LABEL + label for label in layout.labels])
    return layout.bundler + ["--targets=" + targets, "--input=/dev/null"] + ["--input=" + files[name].path for name in layout.labels.values()]

def write_bundle(context, layout, files, stem):
    """Declares `<stem>.hipfb`.

    A plain bundle holds each file once however many labels it has. The bundler repeats it, and zstd undoes that.

    Args:
      context: See `amdgpu_context`.
      layout: What `bundle_layout` returned.
      files: A dict from target ID to code object.
      stem: The output's name, without extension.

    Returns:
      The file.
    """
    actions, toolchain = context.actions, context.toolchain
    output = actions.declare_file(stem + ".hipfb")
    common = {"inputs": files.values(), "mnemonic": "AmdgpuBundle", "outputs": [output], "progress_message": "Bundling %{output}"}
    if not layout.bundler:
        args = actions.args().add(output).add_all([(layout, files)], map_each = _script_arguments)
        actions.run(executable = context.flags.scripts["bundle.sh"], arguments = [args], toolchain = None, **common)
    elif toolchain.bundler:
        # The bundler refuses to start without an llvm-objcopy, though it runs none for this kind of bundle.
        objcopy = actions.declare_file(stem + ".path/llvm-objcopy")
        actions.write(objcopy, "", is_executable = True)
        args = actions.args().add_all([(layout, files)], map_each = _bundler_arguments).add(output, format = "--output=%s")
        env = {"COMPRESSED_BUNDLE_FORMAT_VERSION": "2", "PATH": objcopy.dirname}
        run(context, toolchain.bundler, [args], tools = [toolchain.files, objcopy], env = env, **common)
    else:
        refuse(actions, [output], toolchain.problem or _NO_BUNDLER)
    return output
