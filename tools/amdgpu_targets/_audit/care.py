"""Reads from assembly how much care the back end took, and compares two processors by it."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

_KERNEL = re.compile(r"^(\w+): +; @\1$(.*?)\.end_amdhsa_kernel", re.MULTILINE | re.DOTALL)
_MEMORY = re.compile(r"(global|flat|scratch|buffer|ds|image)_|s_.*sleep")
_CACHE = re.compile(r"\w+_(\w*inv|wb)\w*")
_POLICY = re.compile(r"\b(?:glc|slc|dlc|sc0|sc1|nt|scope:\w+)\b")
# These follow from the registers and the size of the code, which may differ freely.
_SIZES = re.compile(
    r"\.amdhsa_(next_free_|accum_offset|inst_pref_size|user_sgpr_count|reserve_vcc)"
)


class Care(NamedTuple):
    """What one kernel holds."""

    guards: Counter[str]
    """Wait states, waits, cache operations and settings. More of one is never less safe."""
    accesses: frozenset[str]
    """Memory and sleep instructions. Where a processor avoids one, it may have a reason."""


def _guards(name: str, operands: str) -> Iterator[str]:
    if name == "s_nop":
        yield from ["wait states"] * (int(operands, 0) + 1)
    elif name == "v_nop":
        yield "wait states"
    elif name.startswith("s_wait"):
        for counter, left in re.findall(r"(\w+)\((\d+)\)", operands) or [(name, operands)]:
            yield f"waits for {counter}"
            if left in ("0", "0x0"):
                yield f"full waits for {counter}"
    elif name.startswith(".amdhsa_"):
        if operands != "0" and not _SIZES.match(name):
            yield f"{name} {operands}"
    elif _CACHE.fullmatch(name):
        yield name
    yield from _POLICY.findall(operands)


def _care(code: str) -> Care:
    lines = [line.partition(";")[0].strip().partition(" ") for line in code.splitlines()]
    return Care(
        Counter(guard for name, _, operands in lines for guard in _guards(name, operands.strip())),
        frozenset(
            f"{name} {operands}" if "sleep" in name else name
            for name, _, operands in lines
            if _MEMORY.match(name)
        ),
    )


def read_care(assembly: str) -> dict[str, Care]:
    """By kernel."""
    return {name: _care(code) for name, code in _KERNEL.findall(assembly)}


def extra_care(member: Care, generic: Care) -> list[str]:
    """Each way in which a member's kernel is more careful than its generic's."""
    more = member.guards - generic.guards
    return [
        *(f"{guard}: {member.guards[guard]}, not {generic.guards[guard]}" for guard in more),
        *(f"avoids {name}" for name in sorted(generic.accesses - member.accesses)),
    ]
