"""Writes a clang offload bundle."""

load(":run.bzl", "run_llvm")

visibility("//...")

# Clang puts an empty host entry first in every bundle, and readers skip it.
HOST_LABEL = "host-x86_64-unknown-linux-gnu-"
DEVICE_LABEL = "hipv4-amdgcn-amd-amdhsa--"

COMPRESS_OPTIONS = ["--type=o", "--bundle-align=4096", "--compress"]

NO_BUNDLER = "`compress` needs clang-offload-bundler; install it beside the compiler (clang-tools on Debian and conda-forge)"

def write_bundle(actions, *, script, entries, output):
    """Declares a plain bundle, which holds each file once however many labels it has.

    Args:
      actions: `ctx.actions`.
      script: `bundle.sh`.
      entries: A dict from target ID to code object, best match first.
      output: The bundle.
    """
    files = depset(entries.values()).to_list()
    labels = ["%s%s=%d" % (DEVICE_LABEL, name, 1 + files.index(file)) for name, file in entries.items()]
    actions.run(
        executable = script,
        arguments = [actions.args().add(output).add("/dev/null").add_all(files).add_all(["--", HOST_LABEL + "=0"] + labels)],
        inputs = files,
        outputs = [output],
        mnemonic = "AmdgpuBundle",
        progress_message = "Bundling %{output}",
    )

def bundler_environment(actions, name):
    """Prepares to run the bundler for compression.

    Args:
      actions: `ctx.actions`.
      name: Starts the name of a file.

    Returns:
      The action's `env`, and a file for its inputs.
    """

    # The bundler refuses to start without an llvm-objcopy, though it runs none for this kind of bundle.
    unused_objcopy = actions.declare_file(name + ".path/llvm-objcopy")
    actions.write(unused_objcopy, "", is_executable = True)
    return {"COMPRESSED_BUNDLE_FORMAT_VERSION": "2", "PATH": unused_objcopy.dirname}, unused_objcopy

def write_compressed_bundle(actions, *, toolchain, entries, output):
    """Declares a compressed bundle. The bundler repeats a file for each label, and zstd undoes that.

    Args:
      actions: `ctx.actions`.
      toolchain: `AmdgpuToolchainInfo`.
      entries: A dict from target ID to code object, best match first.
      output: The bundle.
    """
    env, objcopy = bundler_environment(actions, output.basename)
    args = actions.args().add_all(COMPRESS_OPTIONS)
    args.add_joined([HOST_LABEL] + [DEVICE_LABEL + name for name in entries], join_with = ",", format_joined = "--targets=%s")
    args.add_all(["/dev/null"] + [file.path for file in entries.values()], format_each = "--input=%s")
    run_llvm(
        actions,
        toolchain,
        toolchain.bundler,
        arguments = [args.add(output, format = "--output=%s")],
        inputs = entries.values() + [objcopy],
        outputs = [output],
        tools = [toolchain.files],
        env = env,
        mnemonic = "AmdgpuBundle",
        progress_message = "Bundling %{output}",
    )
