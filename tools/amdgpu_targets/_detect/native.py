"""The selector `native`, as amdgpu/private/model/selection.bzl reads it."""

import os
from collections.abc import Iterable

from .._errors import TargetError
from .._names.lists import split_list
from .._planning.selection import PREFIXES, parse_selection

TOPOLOGY_VARIABLE = "AMDGPU_KFD_TOPOLOGY"
_SPELLINGS = {f"{prefix}native" for prefix in ("", *PREFIXES)}


def _native_gpus() -> list[str]:
    """All of them, whichever the environment hides or renames."""
    # Only `native` pays for loading these.
    from pathlib import Path

    from .gpu import Machine
    from .kfd import TOPOLOGY, read_topology

    folder = Path(os.environ.get(TOPOLOGY_VARIABLE) or TOPOLOGY)
    machine = read_topology(folder, {}) if (folder / "nodes").is_dir() else Machine()
    if machine.unnamed_nodes:
        raise TargetError(
            f"'native' is this machine's GPUs, and node {machine.unnamed_nodes[0]} of {folder} "
            "does not say which it is; name the GPUs to build for, such as gfx942"
        )
    if not (gpus := machine.gpus):
        raise TargetError(
            f"'native' is this machine's GPUs, and {folder} lists no GPU; "
            "name the GPUs to build for, such as gfx942"
        )
    try:
        return parse_selection([gpu.target_id for gpu in gpus])
    except TargetError as error:
        raise TargetError(f"native: {error}") from None


def with_native(selection: Iterable[str]) -> list[str]:
    """The items of a typed list, with this machine's GPUs in place of `native`."""
    return [
        name
        for item in split_list(selection)
        for name in (_native_gpus() if item.lower() in _SPELLINGS else [item])
    ]
