"""The providers that the HIP rules exchange."""

visibility("//...")

HipSupportInfo = provider(
    doc = "What every HIP target is built with, whatever the GPU.",
    fields = {
        "tool": "`BuildToolInfo`.",
        "checks": "The value of `--//:checks`.",
        "options": "For both halves of a source.",
        "host_options": "For the host half alone.",
        "files": "depset of the files that these options need.",
        "copts": "`--//:copt` and `--//:cxxopt`.",
        "lld": "A link named `lld`, in a folder where clang's driver can be told to look.",
        "scripts": "A dict from name to file.",
    },
)

HipDeviceInfo = provider(
    doc = "The device half of a HIP target, for one GPU.",
    fields = {
        "build": "`DeviceBuildInfo`.",
        "bin_dir": "The folder of this GPU's generated files.",
        "compiles": "A dict from each source's short path to a struct of `unit`, `output` and `depfile`.",
        "linked": "With `rdc`, a struct of `file`, `generated` and `compiles`. Else None.",
        "problem": "A mistake in the BUILD file, or None.",
        "headers": "The `CcInfo` that dependents get in this configuration.",
    },
)

HipLibraryInfo = provider(
    doc = "One HIP target's own share of what `HipGraphInfo` gathers.",
    fields = ["compiles", "host_objects", "modules", "problems"],
)

HipGraphInfo = provider(
    doc = "The HIP code of a target and of all that it depends on. Each field is a depset.",
    fields = {
        "compiles": "In a GPU's configuration, the compiles of sources with `rdc`.",
        "host_objects": "Pairs of a source with `rdc` and its host half.",
        "modules": "Structs of `label`, `bundle`, `files`, `skipped` and `sources`; see `shipped_code`.",
        "problems": "In a GPU's configuration, why libraries with `rdc` cannot be linked for it.",
    },
)
