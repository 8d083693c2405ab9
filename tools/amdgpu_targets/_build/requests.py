"""What each step is asked to do. The actions of amdgpu/private/actions write these as JSON.

`decode` reads the annotations, so they are not postponed here, and keep to Python 3.9's syntax.
"""

from typing import Any, NamedTuple, Optional, Union, get_args, get_origin


class Unit(NamedTuple):
    """One source's compile."""

    source: str
    language: str
    arguments: list[str]
    """Clang and its options, without the target and the files."""
    trusted: list[str]
    """Those of `arguments` that come from toolchains, whose headers need not be declared."""
    target_option: str
    declared: list[int]
    """Which of `Check.declared` Bazel knows it to read."""
    output: Optional[str]
    depfile: Optional[str]

    def command(self, target_id: str, *more: str, source: Optional[str] = None) -> list[str]:
        last = ["-x", self.language, source or self.source]
        return [*self.arguments, self.target_option + target_id, *more, *last]


class Target(NamedTuple):
    """What a code object was planned for, with the table's facts."""

    id: str
    processor: str
    settings: dict[str, str]
    wave: Optional[int]
    version: int
    default_wave: int
    elf_mach: int
    generic_version: int
    has_unified_registers: bool
    sgpr_granule: int
    subarchs: list[str]
    """Those of the triples whose IR it can take, such as `amdgpu9.42`. Empty if not known."""


class UnfoldedGpu(NamedTuple):
    """A GPU that a generic lists, and that never folds into it."""

    name: str
    reason: str
    encodings: Optional[dict[str, Any]]
    """Its entry of instructions.toml."""
    modes: list[str]
    """The whole target IDs under which a runtime would load the generic."""
    has_own: bool
    """Whether it has its own code object for other modes."""


class Hazard(NamedTuple):
    """Rare instructions that a generic gets wrong on some GPUs that fold into it."""

    encodings: dict[str, Any]
    """Its entry of instructions.toml."""
    gpus: list[str]
    """Those of them that have no code object of their own here."""
    folded: list[str]
    """Those of `gpus` that the user selected and the plan folded."""


class Built(NamedTuple):
    """A code object, and what went into it."""

    file: str
    target: Target
    units: list[Unit]
    objects: list[str]
    generated: Optional[str]
    """The folder of the object files that LTO wrote, if their calls are to be checked."""
    prebuilt: Optional[str]
    """The user's name for the file, if the rules did not build it."""
    unfolded_gpus: list[UnfoldedGpu]
    hazards: list[Hazard]


class Fold(NamedTuple):
    generic: str
    gpus: dict[str, bool]
    """For the target ID of each GPU that it serves, whether the compiler knows it."""
    is_named: bool
    """Whether the user asked for the generic itself."""
    units: list[Unit]


class Branches(NamedTuple):
    """The `select()`s that would choose otherwise under the name of a folded GPU."""

    generic: str
    gpus: list[str]
    own: dict[str, list[str]]
    """From a library to those of the GPUs for which it has a branch."""
    foreign: list[str]
    """Other rules' targets that have one for some of them."""


class Check(NamedTuple):
    label: str
    output: str
    code_objects: list[Built]
    folds: list[Fold]
    branches: list[Branches]
    host_units: list[Unit]
    host_names: list[str]
    """The files of `HostNames` of the host halves that each code object must fit."""
    optional_kernels: list[str]
    declared: list[list[str]]
    """Sets of files and folders. Many units share one."""
    is_strict: bool


class HostHalf(NamedTuple):
    label: str
    command: list[str]
    """Plain clang's, without its action and its output."""
    listing: list[str]
    """More options, which write other outputs."""
    source: str
    depfile: str
    hip_folder: str
    """What the paths of HIP's own headers start with."""
    wave: int
    """The wave size that it sees."""
    other_wave: list[str]
    """If a GPU may have another, the options that give it that."""
    output: str
    names: str
    """The output for `HostNames`."""
    log: str
    has_gcc_mangling: bool
    """Whether it is linked with code that GCC compiled."""
    lld: Optional[str]
    """Given for a host half that does not register its names itself."""


class Relocatable(NamedTuple):
    label: str
    command: list[str]
    output: str
    log: str


class Group(NamedTuple):
    """GPUs with equal features, options and inputs."""

    arguments: list[str]
    """Clang and its options, without the target and the files."""
    source: str
    twins: dict[str, str]
    """From each target ID to a name that GPUs with the same machine code have in common."""

    def command(self, target_id: str) -> list[str]:
        """Plain clang's, without its output."""
        return [*self.arguments, f"--offload-arch={target_id}", "-c", "-x", "hip", self.source]


class FrontEnd(NamedTuple):
    label: str
    group: Group
    output: str
    depfile: str
    log: str


class SharingNote(NamedTuple):
    label: str
    groups: list[Group]
    unaudited: Optional[str]
    """What to say if the compiler is why nothing is shared."""
    output: str


class Verify(NamedTuple):
    label: str
    command: list[str]
    """Plain clang's, without its output."""
    source: str
    gpu: str
    code_object: str
    output: str


class Twin(NamedTuple):
    id: str
    elf_mach: int
    subarch: str
    """From clang 24 on, its triple starts with this."""
    output: str


class BackEnd(NamedTuple):
    label: str
    clang: str
    lld: str
    staged: str
    twins: list[Twin]
    log: str


class DeviceLink(NamedTuple):
    label: str
    driver: list[str]
    """A compile by plain clang. Its link's options go between `before` and `after`."""
    before: list[str]
    after: list[str]
    target_id: str
    archives: list[str]
    """Prebuilt ones, whose device code joins the link."""
    output: Optional[str]
    generated: Optional[str]
    """If a later link may define what this one lacks, the folder of LTO's object files."""


class HostObject(NamedTuple):
    source: str
    """A name that no other source of a program has."""
    file: str
    names: str
    """The file of its `HostNames`."""


class Stub(NamedTuple):
    label: str
    assembler: list[str]
    bundle: str
    host_objects: list[HostObject]
    lacking: Optional[list[str]]
    """The program's GPUs that the bundle has no code for. None if the program lacks some too."""
    archives: list[str]
    link: Optional[str]
    """With `rdc`: the symbol that pulls this stub from its archive, as assembly spells it."""
    anchors: list[str]
    """With `rdc`: a symbol for each library in the link, defined where its host code is linked."""
    generated: dict[str, str]
    """From each code object of a link that may lack symbols to its `DeviceLink.generated`."""
    logs: list[str]
    output: str


class Listing(NamedTuple):
    label: str
    commands: list[list[str]]


class Manifest(NamedTuple):
    label: str
    output: str
    keys: dict[str, Any]
    """All that is known before the build."""
    staged: dict[str, list[str]]
    """From each source to the outputs of its front ends."""
    one_stage: dict[str, dict[str, str]]
    """For each source, the GPUs that were known to need one stage before the build, and why."""


class Measured(NamedTuple):
    id: str
    file: str
    facts: dict[str, Any]
    """The processor's entry of the table."""
    gpus: list[str]
    llvm: Optional[int]


class ListResources(NamedTuple):
    label: str
    outputs: dict[str, Measured]


class LimitResources(NamedTuple):
    label: str
    output: str
    code_objects: list[Measured]
    limits: dict[str, int]


class GcovNotes(NamedTuple):
    label: str
    notes: str
    runtime: str
    """gcov_counts.c, as the `cc` toolchain compiled it."""
    output: str


class Convert(NamedTuple):
    label: str
    """The source, not a target: two targets that convert a file alike then share the action."""
    source: str
    output: str
    hipify_perl: str
    layer: list[str]
    is_verbatim: bool
    cuda_arch: Optional[int]
    cuda_version: Optional[list[int]]
    """Major, minor and build."""
    names: dict[str, str]


class Pack(NamedTuple):
    label: str
    output: str
    sources: dict[str, str]


# The name of a step is that of its module.
STEPS = {
    "checks.check": Check,
    "checks.limit_resources": LimitResources,
    "checks.list_resources": ListResources,
    "checks.verify": Verify,
    "compiling.back_end": BackEnd,
    "compiling.front_end": FrontEnd,
    "compiling.gcov_notes": GcovNotes,
    "compiling.host_half": HostHalf,
    "compiling.listing": Listing,
    "compiling.manifest": Manifest,
    "compiling.relocatable": Relocatable,
    "compiling.sharing_note": SharingNote,
    "cuda.convert": Convert,
    "linking.device_link": DeviceLink,
    "linking.stub": Stub,
    "pack": Pack,
}


def decode(kind: Any, value: Any) -> Any:
    """Makes a value of a type from parsed JSON. A key too many or too few is an error."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Union:
        return None if value is None else decode(parts[0], value)
    if origin is list:
        return value if parts[0] is str else [decode(parts[0], item) for item in value]
    if origin is dict:
        return {key: decode(parts[1], item) for key, item in value.items()}
    if hasattr(kind, "_fields"):
        return kind(**{key: decode(kind.__annotations__[key], item) for key, item in value.items()})
    return value
