"""The providers that only this module's own rules exchange."""

visibility("//...")

BuildToolInfo = provider(
    doc = "The Python program that checks and HIP actions run.",
    fields = {
        "python": "The interpreter: a file, or an absolute path.",
        "main": "The file to run.",
        "files": "depset of all that it needs.",
    },
)

BundleInfo = provider(
    doc = "An `amdgpu_bundle`, for the tests.",
    fields = {"file": "The bundle.", "library": "The `AmdgpuLibraryInfo` of what it holds."},
)

CheckerInfo = provider(
    doc = "How `--//:checks` wants results checked.",
    fields = {"tool": "`BuildToolInfo`, or None for no checks.", "is_strict": "Whether warnings are errors."},
)

CodeObjectInfo = provider(
    doc = "One code object and what went into it, or why it cannot be built.",
    fields = {
        "file": "The code object.",
        "target": "`DeviceTargetInfo`.",
        "code": "`DeviceCodeInfo`, or None if the file was prebuilt.",
        "generated": "The folder of the object files that LTO wrote.",
        "link": "The `code_generation` of its link.",
        "problem": "A mistake in the BUILD file, which fails analysis.",
        "missing": "What the toolchain lacks, which fails only a build.",
    },
)

CompilerInfo = provider(
    doc = "The registered compiler.",
    fields = {"compiler": "As `make_plan` takes it, or None."},
)

ConditionsInfo = provider(
    doc = "What holds in this configuration, for `select()`.",
    fields = {"keys": "A dict whose keys hold."},
)

DeviceBuildInfo = provider(
    doc = "What all device code in one configuration is built with.",
    fields = {
        "target": "`DeviceTargetInfo`.",
        "mode": "The compilation mode.",
        "language_options": "See `options_by_language`. It is made once, so that the compiles of a large build share it.",
        "copts": "`--//:copt`.",
        "cxxopts": "`--//:cxxopt`.",
        "linkopts": "`--//:linkopt`.",
        "isa_library": "The device library that names the processor, or None if the toolchain has none.",
        "link_libraries": "The device libraries of every link.",
        "link_inputs": "depset of those, and of what else every link reads.",
        "support": "A dict from name to each file of `//amdgpu/private/templates:link_support`.",
    },
)

DeviceCodeInfo = provider(
    doc = "Device code compiled for one code object, with all of its deps.",
    fields = {
        "context": "The headers, defines and include folders. See `compilation_context`.",
        "link_inputs": "depset of files that `linkopts` name",
        "linkopts": "depset of tuples of options",
        "missing": "depset of messages on what the toolchain lacks",
        "objects": "depset of bitcode and object files",
        "problems": "depset of messages, which the library reports once for all code objects",
        "units": "depset of the compiles. See `compile_unit`.",
    },
)

DeviceTargetInfo = provider(
    doc = "What this configuration compiles for. `processor` is None outside a device library.",
    fields = ["id", "processor", "settings", "wave", "version"],
)

PlanInfo = provider(
    doc = "A plan. `:families` gives it too, so that libraries do not repeat its warning.",
    fields = ["plan"],
)

SwitchInfo = provider(
    doc = "The value of `--//:families`, without the compiler that its own target needs.",
    fields = ["selection", "is_off"],
)

UnitInfo = provider(
    doc = "How one source is compiled for one target.",
    fields = {
        "source": "The file.",
        "language": "A value of `LANGUAGES`.",
        "context": "The headers, defines and include folders.",
        "toolchain_options": "A tuple of the options that are not the user's.",
        "copts": "A tuple of those that are.",
        "applied_options": "Those that are not ours, with each `-Xarch_` resolved. A host half has none.",
        "libraries": "A tuple of the device libraries that the compile links.",
        "inputs": "depset of what else it reads.",
    },
)
