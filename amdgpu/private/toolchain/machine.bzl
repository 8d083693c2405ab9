"""The repository that lists this machine's GPUs, for the selector `native`.

A transition has to know them, and it can read nothing but flags, attributes and what it has loaded.
"""

visibility("//...")

_TOPOLOGY = "/sys/class/kfd/kfd/topology"

def _gpu_of(rctx, node):
    """Returns a node's GPU, or None; or the node, if it has a GPU that it does not name."""
    file = node.get_child("properties")

    # A container is refused the nodes of GPUs that it was not given, and `rctx.read` would fail every build there.
    read = rctx.execute(["head", "-c", "65536", file])
    if read.return_code and file.exists:
        return None
    rctx.watch(file)
    properties = {}
    for line in read.stdout.removeprefix("\357\273\277").splitlines():
        words = [word for word in line.replace("\t", " ").split(" ") if word]
        if len(words) == 2 and words[1].isdigit():
            properties[words[0]] = int(words[1])
    number = properties.get("gfx_target_version")
    if number:
        return "gfx%d%x%x" % (number // 10000, number // 100 % 100, number % 100)
    return node if properties.get("simd_count") or not properties else None

def _machine_impl(rctx):
    folder = rctx.getenv("AMDGPU_KFD_TOPOLOGY") or _TOPOLOGY
    nodes = rctx.workspace_root.get_child(folder, "nodes")
    rctx.watch(nodes)
    numbered = [node for node in nodes.readdir(watch = "yes") if node.basename.isdigit()] if nodes.is_dir else []
    gpus = [_gpu_of(rctx, node) for node in sorted(numbered, key = lambda node: int(node.basename))]
    rctx.file("BUILD.bazel", 'exports_files(["gpus.bzl"])\n', executable = False)
    names = [gpu for gpu in gpus if type(gpu) == "string"]
    unnamed = [node.basename for node in gpus if type(node) == "path"]
    rctx.file("gpus.bzl", "TOPOLOGY = %r\nGPUS = %r\nUNNAMED_NODES = %r\n" % (folder, names, unnamed), executable = False)

machine = repository_rule(implementation = _machine_impl, local = True)
