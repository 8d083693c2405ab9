"""The module extension.

Every toolchain resolution evaluates it, so it does not load the generated table; table.bzl checks
the additions.
"""

load("@bazel_skylib//lib:structs.bzl", "structs")
load(":machine.bzl", "machine")
load(":repositories.bzl", "archive_llvm", "local_llvm")
load(":rocm_downloads.bzl", "rocm_download")

visibility("//...")

_PRIVATE = str(Label("//amdgpu/private:off")).removesuffix(":off")

_TOOLCHAIN = """\
toolchain(
    name = "{name}",
    exec_compatible_with = {constraints},
    toolchain = "//tools:{name}",
    toolchain_type = "{type}",
)
"""

# Bazel fetches only the repository of the branch that it takes.
_TOOLS = """\
alias(
    name = "{name}",
    actual = select({{"{private}:off": "{private}:no_tools", "//conditions:default": "@{name}//:tools"}}),
    visibility = ["//visibility:public"],
)
"""

def _hub_impl(rctx):
    for name, text in rctx.attr.files.items():
        rctx.file(name, text, executable = False)

_hub = repository_rule(implementation = _hub_impl, attrs = {"files": attr.string_dict()})

def _root_tags(mctx, kind):
    return [tag for module in mctx.modules if module.is_root for tag in getattr(module.tags, kind)]

def _table_tags(mctx, kind):
    """Every module's tags as dicts, in Bazel's order, which has the root first."""
    names = [module.name for module in mctx.modules]
    tags = []
    for index, module in enumerate(mctx.modules):
        # `multiple_version_override` lets two modules have one name.
        name = module.name + ("@" + module.version if module.name in names[:index] else "")
        tags += [structs.to_dict(tag) | {"module": "" if module.is_root else name} for tag in getattr(module.tags, kind)]
    return tags

def _amdgpu_impl(mctx):
    constraints = {}

    # `:all` registers toolchains in the order of their names.
    def repository(rule, exec_compatible_with = [], **attrs):
        name = "amdgpu_llvm_%d" % (100 + len(constraints))
        rule(name = name, **attrs)
        constraints[name] = [str(label) for label in exec_compatible_with]

    def archive(kind, **attrs):
        attrs["sha256"] = attrs["sha256"].lower()
        if not attrs["urls"] or len(attrs["sha256"]) != 64 or attrs["sha256"].strip("0123456789abcdef"):
            fail("amdgpu.%s needs at least one URL, and the archive's SHA-256 as 64 hexadecimal digits" % kind)
        repository(archive_llvm, tag = "amdgpu." + kind, **attrs)

    for tag in _root_tags(mctx, "archive"):
        archive("archive", **structs.to_dict(tag))
    for tag in _root_tags(mctx, "rocm"):
        archive("rocm", exec_compatible_with = tag.exec_compatible_with, **rocm_download(tag))
    for tag in _root_tags(mctx, "local"):
        repository(local_llvm, **structs.to_dict(tag))
    repository(local_llvm)

    _hub(name = "amdgpu_hub", files = {
        "BUILD.bazel": "\n".join(['exports_files(["additions.bzl"])\n'] + [
            _TOOLCHAIN.format(name = name, constraints = labels, type = Label("//amdgpu:toolchain_type"))
            for name, labels in constraints.items()
        ]),
        "tools/BUILD.bazel": "\n".join([_TOOLS.format(name = name, private = _PRIVATE) for name in constraints]),
        "additions.bzl": "GPU_TAGS = %r\nFAMILY_TAGS = %r\n" % (_table_tags(mctx, "gpu"), _table_tags(mctx, "family")),
    })
    machine(name = "amdgpu_machine")
    return mctx.extension_metadata(reproducible = True)

_local = tag_class(
    doc = """An LLVM or ROCm on this machine. Its actions are cached, but never run remotely.

    ```starlark
    amdgpu.local(path = "/usr/lib/llvm-22", rocm_path = "/opt/rocm")
    ```""",
    attrs = {
        "path": attr.string(doc = """Its prefix, such as `/opt/rocm` or `/usr/lib/llvm-22`. A relative one starts
            at the root module. By default it is searched for like the default toolchain."""),
        "rocm_path": attr.string(doc = """Another prefix, which has the HIP headers or ROCm's device libraries. If there is
            no HIP beside clang, the default is `$ROCM_PATH` or `/opt/rocm`."""),
    },
)

_archive = tag_class(
    doc = """A pinned LLVM or ROCm, downloaded when device code first needs it. Its actions can run remotely.

    ```starlark
    amdgpu.archive(urls = ["https://example.com/llvm-22.tar.xz"], sha256 = "...", strip_prefix = "llvm-22")
    ```""",
    attrs = {
        "urls": attr.string_list(mandatory = True, doc = "Where to download it from."),
        "sha256": attr.string(mandatory = True, doc = "Its checksum."),
        "strip_prefix": attr.string(doc = "The folder in the archive that holds `bin/`."),
        "exec_compatible_with": attr.label_list(doc = "Constraints of the machines that it runs on."),
        "llvm_version": attr.int(doc = "Its major version. Used only where its clang cannot run on this machine."),
    },
)

_rocm = tag_class(
    doc = """One of AMD's releases of ROCm, as a pinned [`archive`](#archive). It is downloaded when device code first
    needs it. See [Toolchains](toolchains.md#a-pinned-rocm) for the releases that need no `urls` and `sha256`.

    ```starlark
    amdgpu.rocm(version = "10.0.0")
    ```""",
    attrs = {
        "version": attr.string(mandatory = True, doc = "The release, as the name of AMD's tarball has it."),
        "variant": attr.string(default = "multiarch", doc = """The GPUs that the tarball's libraries, such as rocBLAS, have
            kernels for. Its compiler builds for every GPU."""),
        "urls": attr.string_list(doc = "Where to download it from, in place of AMD's server."),
        "sha256": attr.string(doc = "The checksum of a tarball that this module does not pin."),
        "exec_compatible_with": attr.label_list(doc = "Constraints of the machines that it runs on."),
    },
)

_gpu = tag_class(
    doc = """Adds a processor to the table. A GPU joins `all`.

    If several modules declare one name, the root module's tag wins. Without one, the tags must be the same.

    Once a release of this module has the name, its facts replace the tag's, and only the features and
    families that the tag adds still count.

    ```starlark
    amdgpu.gpu(name = "gfx1202", like = "gfx1201", generic = "gfx12-generic")
    ```""",
    attrs = {
        "name": attr.string(mandatory = True, doc = "Its name as clang takes it, such as `gfx1250-strict`."),
        "like": attr.string(mandatory = True, doc = """The processor whose facts it starts from. If that is a generic,
            so is this one."""),
        "generic": attr.string(doc = """The generic whose code runs on it. Never taken from `like`. If `like`
            [does not fold](gpus.md#gpus-that-do-not-fold), neither does this GPU."""),
        "families": attr.string_list(doc = "Other families that it joins."),
        "features": attr.string_list(doc = "Features to add (`+name`) or take away (`-name`)."),
        "isa_version": attr.string(doc = "Such as `12.5.0`. ROCm's device libraries branch on it."),
        "wave_sizes": attr.int_list(doc = "`[32]`, `[64]` or `[32, 64]`."),
        "sramecc": attr.string(values = ["", "selectable", "marked", "none"], doc = """Whether it is `selectable` in a
            target ID, only `marked` in the ELF flags, or `none`."""),
        "xnack": attr.string(values = ["", "selectable", "marked", "none"], doc = "As `sramecc`."),
    },
)

_family = tag_class(
    doc = """Adds a family, or more members to one that exists. The members from all modules count.

    ```starlark
    amdgpu.family(name = "fleet", members = ["gfx942", "gfx110X-dgpu"])
    ```""",
    attrs = {
        "name": attr.string(mandatory = True, doc = "Its name as a selector."),
        "members": attr.string_list(doc = "GPUs and other families."),
    },
)

amdgpu = module_extension(
    implementation = _amdgpu_impl,
    doc = """Chooses toolchains and adds to the table. No tag is needed. `gpu` and `family` count in
    every module, and may build on each other in any order; the other tags count only in the root module.

    ```starlark
    amdgpu = use_extension("@amdgpu_targets//amdgpu:extensions.bzl", "amdgpu")
    ```""",
    tag_classes = {"local": _local, "archive": _archive, "rocm": _rocm, "gpu": _gpu, "family": _family},
)
