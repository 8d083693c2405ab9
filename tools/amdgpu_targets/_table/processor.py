"""The facts of one processor."""

from typing import NamedTuple

# In the order of a canonical target ID.
SETTINGS = ("sramecc", "xnack")


class Processor(NamedTuple):
    """A GPU or a generic processor. Read it by field name: later releases add fields."""

    name: str
    kind: str
    """`dgpu`, `igpu`, `dcgpu` (data centre) or `generic`."""
    generic: str | None
    """The generic processor whose code a runtime also loads here."""
    aliases: tuple[str, ...]
    products: tuple[str, ...]
    generation: str
    """Such as `GCN 5`, `CDNA 3` or `RDNA 3.5`. For a generic, that of its oldest member."""
    llvm_since: int
    """The oldest audited LLVM release that has it."""
    llvm_until: int | None
    replaced_by: str | None
    """For a retired GPU, the name to use instead."""
    by_name_only: bool
    """Whether families leave it out."""
    isa_version: str
    elf_mach: int
    generic_version: int
    subarch: str | None
    subarch_aliases: tuple[str, ...]
    major_subarch: str | None
    xnack: str
    """`selectable` in a target ID, only `marked` in the ELF flags, or `none`."""
    sramecc: str
    """As `xnack`."""
    sramecc_since: int
    """The first audited LLVM release in which sramecc is selectable, if later than `llvm_since`."""
    wave_sizes: tuple[int, ...]
    """The default comes first."""
    wgp_mode: bool
    lds_bytes: int
    max_waves_per_eu: int
    sgpr_addressable: int
    sgpr_total: int
    sgpr_granule: int
    vgpr_addressable: int
    agpr_addressable: int
    vgpr_total: int
    """The vector registers of one SIMD, for each lane of a wave of the default size."""
    vgpr_granule: int
    """The step in which such a wave gets them."""
    vgpr_block: int
    """The unit in which its kernel descriptor counts them."""
    lds_granule: int
    """The step, in bytes, in which a workgroup gets LDS."""
    features: frozenset[str]
    """Clang's default feature map, with the default wave size."""
    backend_features: frozenset[str]
    """Instruction sets that only LLVM's back end names."""
    no_fold_reason: str | None
    """Why this GPU gets its own code object although its generic lists it, or None."""
    no_fold_source: str | None
    """Where that is shown."""
    fold_hazard: str | None
    """For a GPU that folds, the kind of instruction that its generic gets wrong, or None."""
    twin_of: str | None
    """The first GPU that gets the same machine code as this one, or None.

    Their code objects differ in the ELF flags and in the metadata's target. A program that holds
    its GPU's name or ISA version differs there too, as the device libraries do at `-O0`.
    """

    @property
    def is_generic(self) -> bool:
        return self.kind == "generic"

    @property
    def packed_fp16(self) -> bool:
        return "vop3p" in self.backend_features

    @property
    def settings(self) -> tuple[str, ...]:
        """Which of sramecc and xnack a target ID may set."""
        return tuple(name for name in SETTINGS if getattr(self, name) == "selectable")

    @property
    def capabilities(self) -> frozenset[str]:
        """Every name that this processor satisfies in `requires`."""
        waves = (f"wavefrontsize{size}" for size in self.wave_sizes)
        return self.features.union(self.backend_features, waves)
