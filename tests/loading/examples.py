"""The libraries that the tests load."""

from pathlib import Path

from amdgpu_targets._simulator.probe import Module

BLIT = ["copy_blocks", "copy_bytes", "copy_rect", "fill_bytes", "fill_rect", "fill_words"]
# Library -> its folder and its kernels.
LIBRARIES = {
    "blit": ("examples/blit", BLIT),
    "languages": ("examples/languages", ["clear", "gain", "idle", "scale", "softplus", "wave"]),
    "fp8": ("examples/languages", ["widen_fp8"]),
    "settings": ("tests/loading", ["count"]),
}


def loose(library):
    """Target ID -> the code object that is named for it, with the kernels to look up."""
    return code_objects(library, *LIBRARIES[library])


def code_objects(library, folder, kernels):
    files = {
        path.suffixes[-2][1:].replace("-xnack", ":xnack").replace("-sramecc", ":sramecc"): path
        for path in sorted(Path(folder).glob(f"{library}.*.hsaco"))
    }
    assert files
    return {target_id: Module(path, kernels) for target_id, path in files.items()}
