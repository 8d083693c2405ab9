"""Finds the HIP name for each CUDA name."""

from __future__ import annotations

import re
import subprocess

from ..._errors import TargetError
from .tokens import Token

# The layer defines `hipified_X` where HIP lacks X, or gives it another meaning.
PREFIX = "hipified_"

# What hipify-perl lacks or gets wrong, in some release.
_CORRECTIONS = {
    "__CUDACC__": "__HIPCC__",
    "__CUDACC_EXTENDED_LAMBDA__": "__HIPCC__",
    "__CUDACC_RDC__": "__CLANG_RDC__",
    "__CUDACC_RELAXED_CONSTEXPR__": "__HIPCC__",
    "__nv_bfloat16": "__hip_bfloat16",
    "__nv_bfloat162": "__hip_bfloat162",
    "nv_bfloat16": "__hip_bfloat16",
    "nv_bfloat162": "__hip_bfloat162",
    "nv_half": "__half",
    "nv_half2": "__half2",
    "cub": "hipcub",
    **{
        f"CUDART_{constant}_BF16": f"HIPRT_{constant}_BF16"
        for constant in ("INF", "MAX_NORMAL", "MIN_DENORM", "NAN", "NEG_ZERO", "ONE", "ZERO")
    },
    "CUB_PTX_WARP_THREADS": "32",
    "CUB_PTX_LOG_WARP_THREADS": "5",
    # CUDA's FP8 is the OCP format. FNUZ has another bias.
    "CUDA_R_8F_E4M3": "HIP_R_8F_E4M3",
    "CUDA_R_8F_E5M2": "HIP_R_8F_E5M2",
    # HIP has no atomics for one block. Those for the whole GPU do more than is asked.
    **{
        f"atomic{operation}_block": f"atomic{operation}"
        for operation in "Add And CAS Dec Exch Inc Max Min Or Sub Xor".split()  # noqa: SIM905
    },
}


def _ask_hipify_perl(script: str, names: list[str]) -> dict[str, str]:
    """It gets the names alone, because it would also rewrite strings, file names and arguments."""
    command = ["perl", script, "-experimental", "-quiet-warnings", "/dev/stdin"]
    asked = "".join(name + "\n" for name in names)
    done = subprocess.run(command, input=asked, stdout=subprocess.PIPE, text=True, check=False)
    answers = [line for line in done.stdout.splitlines() if not line.startswith("#include")]
    if done.returncode or len(answers) != len(names):
        raise TargetError(f"{script} failed. It needs `perl` with its standard modules")
    # It takes a variable `cuda_h` for the header cuda.h.
    return {name: new for name, new in zip(names, answers) if new.isidentifier()}


def renames(code: list[Token], script: str, layer: set[str]) -> dict[str, str]:
    """The new name for each name in the code. `layer` has those that the layer replaces."""
    names = sorted({token.text for token in code if token.kind == "name" and token.text.isascii()})
    own = {name: PREFIX + name for name in layer}
    known = _ask_hipify_perl(script, names)
    # Its table lacks some attributes that HIP has.
    known = {
        name: re.sub("^cudaDevAttr(?=.)", "hipDeviceAttribute", new) for name, new in known.items()
    }
    return {**known, **_CORRECTIONS, **own}


def replaced_by(text: str) -> set[str]:
    """The names that a text of the layer replaces."""
    return set(re.findall(rf"\b{PREFIX}(\w+)", text))


def rename(code: list[Token], table: dict[str, str]) -> None:
    before = ["", ""]
    for token in code:
        if token.text == "cuda" and before == ["thrust", "::"]:
            token.new = "hip"
        elif token.text == "warpSize" and before[1] in (".", "->"):
            pass  # the member of cudaDeviceProp
        elif token.kind == "name":
            token.new = table.get(token.text, token.text)
        before = [before[1], token.text]
