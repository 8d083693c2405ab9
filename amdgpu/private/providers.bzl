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

CcOptionsInfo = provider(
    doc = "What the `cc` toolchain adds to the compiles of one HIP target.",
    fields = {
        "host": "The options of the host half: those before the macros, those before `copts`, and those after.",
        "device": "The same for the device half.",
        "files": "depset of the files that they need.",
        "is_clang": "Whether that toolchain's compiler is a clang.",
        "is_local": "Whether they name headers of this machine.",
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
        "headers": "The headers, defines and include folders. See `merged_headers`.",
        "trailing": "The options after them.",
        "trusted": "The options that come from toolchains, whose headers need not be declared.",
        "libraries": "A struct of the `options` that link ROCm's device libraries, and a depset of their `files`.",
        "inputs": "depset of what else the toolchains' options name.",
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
    fields = {"keys": "A dict whose keys hold."},
)

DeviceBuildInfo = provider(
    doc = "What all device code in one configuration is built with.",
    fields = {
        "target": "`DeviceTargetInfo`.",
        "bin_dir": "The folder of this configuration's generated files.",
        "mode": "The compilation mode.",
        "language_options": "A dict from each language to the options that its compiles start with.",
        "isa_library": "The device library that names the processor, or None if the toolchain has none.",
        "hip_libraries": "The `libraries` of a HIP command.",
        "link_libraries": "The device libraries of a device library's link.",
        "settings_module": "A tuple of the bitcode that gives such a link its xnack and sramecc, if the linker needs that.",
        "link_inputs": "depset of those, and of what else every such link reads.",
        "lld": "A script named `lld`, in a folder where clang's driver can be told to look.",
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
        "scripts": "A dict from name to each file of `//amdgpu/private/templates:scripts`.",
        "tool": "`BuildToolInfo`, or None for a rule that runs no Python.",
    },
)

HipDeviceInfo = provider(
    doc = "The device half of a HIP target, for one GPU.",
    fields = {
        "build": "`DeviceBuildInfo`.",
        "command": "`CommandInfo`, or None if the toolchain cannot compile HIP.",
        "sources": "A dict from each source's short path to its file in this configuration.",
        "code": "With `rdc`, the `HipLibraryInfo` of its bitcode.",
        "graph": "With `rdc`, the `HipGraphInfo` of that and of its deps.",
        "problem": "A mistake in the BUILD file, or None.",
        "cc_info": "What dependents get in this configuration.",
    },
)

_HIP_FIELDS = {
    "units": "In a GPU's configuration, the `UnitInfo` of each source with `rdc`.",
    "bitcode": "In a GPU's configuration, the outputs of those, and prebuilt bitcode.",
    "problems": "In a GPU's configuration, why libraries with `rdc` cannot be linked for it.",
    "host_objects": "Pairs of the name of a source with `rdc` and its host half.",
    "host_halves": "The host half of each source.",
    "links": "The name of each device link.",
    "modules": "Structs of `label`, `bundle`, `files`, `skipped`, `sources` and `optional_kernels`; see `shipped_code`.",
}

HipLibraryInfo = provider(doc = "One HIP target's own share of `HipGraphInfo`. Each field is an optional list.", fields = _HIP_FIELDS)

HipGraphInfo = provider(doc = "The HIP code of a target and of all that it depends on. Each field is a depset.", fields = _HIP_FIELDS)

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
        "host_units": "The `UnitInfo` of each of its own host halves.",
        "host_objects": "A dict from the name of each source in it, also of deps, to its host half.",
        "logs": "The files that hold the warnings of its compiles.",
    },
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
    doc = "One source's compile.",
    fields = {
        "command": "`CommandInfo`.",
        "source": "The file.",
        "output": "Bitcode, an object file or a code object.",
        "depfile": "Lists the files that it read. None if the language has no headers.",
        "log": "Holds its warnings. None if it prints them itself.",
        "notes": "Clang's notes for gcov. Only a host half that `bazel coverage` counts has this field.",
    },
)
