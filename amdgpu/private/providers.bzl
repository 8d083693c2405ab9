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

CcLibraryInfo = provider(
    doc = "What the `cc_library` behind a HIP target would do.",
    fields = {
        "commands": "A list of structs of `words` and `env`, and of the short paths of the HIP `sources` that get them.",
        "usual": "Which of those a source gets if no --per_file_copt names it.",
        "hip_objects": "A dict whose keys are its object files for those sources. They are never built.",
        "is_counted": "Whether `bazel coverage` counts its lines.",
        "notes": "The notes for gcov of its other sources.",
        "deps": "Its `deps` and `implementation_deps`.",
        "bin_dir": "The folder of its generated files.",
    },
)

CodeObjectInfo = provider(
    doc = "One code object and what went into it, or why it cannot be built. A prebuilt one has only a file and a target.",
    fields = {
        "file": "The code object.",
        "target": "`DeviceTargetInfo`.",
        "units": "depset of `UnitInfo`.",
        "link": "`LinkInfo`, unless one compile made it.",
        "generated": "The folder of the object files that the link's LTO wrote.",
        "problem": "A mistake in the BUILD file, which fails analysis.",
        "missing": "What the toolchain lacks, which fails only a build.",
    },
)

CommandInfo = provider(
    doc = """Clang's command for the sources of one target, in one language, for one code object or for the host.

    Options are tuples of tuples, so that a large build shares most of them.""",
    fields = {
        "kind": "`library` for a device library's source; or `hip`, `rdc` or `host` for a half of a HIP source.",
        "language": "A value of `LANGUAGES`.",
        "target": "`DeviceTargetInfo`, or None for the host.",
        "clang": "The file.",
        "leading": "The options before those of `headers`.",
        "headers": "For a device library, its headers, defines and include folders. See `merged_headers`.",
        "search": "For a HIP target, its defines and include folders, as options.",
        "trailing": "The options after them.",
        "env": "For a HIP target, the items of the environment that `cc_library` would set. Otherwise None.",
        "trusted": "The options that come from toolchains, whose headers need not be declared.",
        "libraries": "A struct of the `options` that link ROCm's device libraries, and a depset of their `files`.",
        "inputs": "depset of what else it reads, besides its source.",
        "owner": "The label which, with a HIP source's path, tells that source from all others.",
        "is_local": "Whether it reads headers of this machine.",
    },
)

CompilerInfo = provider(
    doc = "The registered compiler.",
    fields = {"compiler": "As `make_plan` takes it, or None."},
)

ConditionsInfo = provider(
    doc = "What holds in this configuration, for `select()`.",
    fields = {"keys": "A dict whose keys hold.", "refusal": "If given, why no target may ask here."},
)

DeviceBuildInfo = provider(
    doc = "What all device code for one code object is built with. A HIP target's has no fields for a device library's link.",
    fields = {
        "target": "`DeviceTargetInfo`.",
        "mode": "The compilation mode.",
        "language_options": "A dict from each language to the options that its compiles start with.",
        "isa_library": "The device library that names the processor, or None if the toolchain has none.",
        "hip_libraries": "The `libraries` of a HIP command.",
        "link_libraries": "The device libraries of a device library's link.",
        "settings_module": "A tuple of the bitcode that gives such a link its xnack and sramecc, if the linker needs that.",
        "link_inputs": "depset of those, and of what else every such link reads.",
        "lld": "For a HIP target, a script named `lld`, in a folder where clang's driver can be told to look.",
    },
)

DeviceCodeInfo = provider(
    doc = "Device code compiled for one code object, with all of its deps.",
    fields = {
        "headers": "The headers, defines and include folders. See `merged_headers`.",
        "link_inputs": "depset of files that `linkopts` name",
        "linkopts": "depset of tuples of options",
        "missing": "depset of messages on what the toolchain lacks",
        "objects": "depset of bitcode and object files",
        "problems": "depset of messages, which the library reports once for all code objects",
        "units": "depset of `UnitInfo`",
    },
)

DeviceTargetInfo = provider(
    doc = "What this configuration compiles for. `processor` is None outside a device library.",
    fields = ["id", "processor", "settings", "wave", "version"],
)

FlagsInfo = provider(
    doc = "What the actions of all targets share: the flags that do not plan, and this module's own programs.",
    fields = {
        "checks": "`--//:checks`.",
        "compress": "`--//:compress`.",
        "copts": "`--//:copt`, as a tuple.",
        "cxxopts": "`--//:cxxopt`, as a tuple.",
        "linkopts": "`--//:linkopt`.",
        "skip_copts": "`--//:skip_copt`.",
        "verify": "`--//:verify`.",
        "scripts": "A dict from name to each file of `//amdgpu/private/templates:scripts`.",
        "tool": "`BuildToolInfo`, or None for a rule that runs no Python.",
    },
)

HalfInfo = provider(
    doc = "What a HIP target compiles for the host, or for some GPUs.",
    fields = {
        "batches": "A list of structs of `options`, as `options_of_halves` gives them, and the `sources` that get them.",
        "bitcode": "Its prebuilt bitcode.",
        "headers": "Its own headers.",
        "inputs": "depset of the headers and other files that each compile may read.",
        "owner": "As in `CommandInfo`.",
        "rdc": "Whether a device link follows.",
    },
)

HipAttributesInfo = provider(
    doc = "A HIP target's own attributes, as they are for the host or for one GPU.",
    fields = {
        "srcs": "A tuple of files.",
        "copts": "A tuple of its `copts` and `cxxopts`, expanded.",
        "local_defines": "A tuple of them, expanded.",
        "inputs": "A tuple of the files of `additional_compiler_inputs`.",
        "exported": "A struct of the attributes that dependents see.",
        "deps": "The `CompilationContext` of each.",
        "implementation_deps": "Likewise.",
        "graph": "The `HipGraphInfo` of both, for a target that needs it.",
        "key": "A value that is equal where all of these are.",
    },
)

HipBuildsInfo = provider(
    doc = "What HIP targets are built with.",
    fields = {"builds": "A dict from each pair of a target ID and a wave size to `DeviceBuildInfo`."},
)

HipGraphInfo = provider(
    doc = "The HIP targets among a target and all that it depends on.",
    fields = {"libraries": "depset of `HipLibraryInfo`, in which a library comes before its deps."},
)

HipLibraryInfo = provider(
    doc = "A HIP target's own device code.",
    fields = {
        "label": "The target.",
        "modules": "Structs of a `bundle`, and of its `files` by target ID.",
        "skipped": "As in its plan.",
        "partial": "Its attribute.",
        "optional_kernels": "Its attribute, and with `rdc` that of its deps.",
        "host_units": "The `UnitInfo` of its host halves.",
        "gpus": "Structs of a GPU's `build` and `half`, which editors need.",
        "context": "The `toolchain` and `flags` that turn those into commands.",
        "rdc": "`RdcInfo`, or None.",
        "link_stubs": "With `rdc`, the stub that holds its device link, if it has code.",
    },
)

LinkInfo = provider(
    doc = "The part of a link that turns bitcode into machine code. It is a value, because a listing runs it again.",
    fields = {
        "build": "`DeviceBuildInfo`.",
        "objects": "depset of bitcode and object files. The first weak definition wins.",
        "options": "A tuple of the user's options for ld.lld.",
        "inputs": "depset of all that it reads.",
        "level": "For a device library, the `-O` option that counts.",
        "driver": "For a HIP target, the `CommandInfo` for which clang's driver chooses the options.",
        "archives": "For a HIP target, prebuilt archives that may hold device code.",
    },
)

ModuleInfo = provider(
    doc = """Code objects that hold the same program, one for each target ID.

    A device library is one module. A HIP target has one for each source, or one for its device link.""",
    fields = {
        "stem": "Starts the names of its outputs.",
        "code_objects": "A list of `CodeObjectInfo`.",
        "host_units": "The `UnitInfo` of the host half of each source in it, also of deps.",
        "logs": "The files that hold the warnings of its compiles.",
    },
)

PlanInfo = provider(
    doc = "A plan. `:families` gives it too, so that libraries do not repeat its warning.",
    fields = ["plan"],
)

RdcInfo = provider(
    doc = "What a HIP target with `rdc` gives the device links of its dependents.",
    fields = {
        "compiled": "A dict from a pair of a target ID and a wave size to a struct of `units` and prebuilt `bitcode`.",
        "half": "The `HalfInfo` for any other GPU, or None if a select() may decide that.",
        "needs": "The features that its attributes require.",
        "replaces": "The labels of the deps whose links its own replaces.",
    },
)

SwitchInfo = provider(
    doc = "The value of `--//:families`, without the compiler that its own target needs.",
    fields = ["selection", "is_off"],
)

UnitInfo = provider(
    doc = "One source's compile.",
    fields = {
        "command": "`CommandInfo`.",
        "source": "The file.",
        "output": "Bitcode, an object file or a code object.",
        "depfile": "Lists the files that it read. None if the language has no headers.",
        "log": "Holds its warnings. None if it prints them itself.",
        "names": "What it needs of each GPU's code. Only a host half has this field.",
        "notes": "Clang's notes for gcov, if `bazel coverage` counts it, or None. Likewise.",
    },
)
