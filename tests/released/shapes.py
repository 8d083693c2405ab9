"""The shapes of JSON that several tests expect, and a comparison by keys and types alone."""

import json
import runpy
from pathlib import Path
from types import NoneType

HERE = Path("tests/released")
NAMES = runpy.run_path(str(HERE / "names.bzl"))


def read(name):
    return json.loads((HERE / name).read_text())


def shape(keys_by_type, **nested):
    """An object with those keys. `NoneType` stands for any type."""
    return {key: kind() for kind, keys in keys_by_type.items() for key in keys.split()} | nested


PLAN = shape({list: "selectors gpus code_objects", dict: "skipped", int: "code_object_version"})
KERNEL = shape(
    {
        str: "target_id name",
        int: "occupancy vgprs sgprs spills scratch_bytes lds_bytes wave_size max_workgroup_size",
    }
)
# As for gfx942.
PROCESSOR = shape(
    {
        str: "kind generic generation isa_version subarch major_subarch xnack sramecc",
        list: "aliases products subarch_aliases wave_sizes features backend_features",
        int: "llvm_since elf_mach generic_version sramecc_since lds_bytes max_waves_per_eu "
        "sgpr_addressable sgpr_total sgpr_granule vgpr_addressable agpr_addressable vgpr_total "
        "vgpr_granule vgpr_block lds_granule",
        bool: "by_name_only wgp_mode",
        NoneType: "llvm_until replaced_by no_fold_reason no_fold_source fold_hazard twin_of",
    }
)


def losses(old, new, where="$"):
    """Each key of `old` that `new` lacks, or gives another type. What was null may gain a value."""
    if old is None:
        return []
    if type(old) is not type(new):
        return [f"{where} was {type(old).__name__}, and is {type(new).__name__}"]
    found = []
    if isinstance(old, dict):
        for key, value in old.items():
            inner = f"{where}.{key}"
            found += losses(value, new[key], inner) if key in new else [f"{inner} is gone"]
    elif isinstance(old, list):
        # Items may come and go, so each old one is held against the new one that is most like it.
        for item in old:
            candidates = [losses(item, other, f"{where}[]") for other in new]
            found += min(candidates, key=len, default=[f"{where} is empty"])
    return found


def manifest_losses(old, new):
    """As `losses`, but for the keys that are a target's own GPUs and sources."""

    def unnamed(manifest):
        named = [key for key in ("files", "skipped", "sources") if key in manifest]
        return manifest | {key: list(manifest[key].values()) for key in named}

    return losses(unnamed(old), unnamed(new))
