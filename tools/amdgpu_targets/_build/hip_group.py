"""Finds the GPUs for which a HIP source is the same program.

The source is preprocessed under each GPU's own name. Only digests are kept: the text has megabytes.
The output is a JSON list of groups, each a list of target IDs whose first does the compile.
"""

from __future__ import annotations

import hashlib
import json
import re
from typing import Any

from .hip_units import Member, members_of
from .units import run_clang

# These tell GPUs apart after preprocessing, so equal text would not mean an equal program.
_ASKS_LATER = (
    b"__builtin_amdgcn_processor_is",
    b"__builtin_amdgcn_is_invocable",
    b"__oclc_ISA_version",
    b".amdgcn.gfx_generation",
    b".option.machine_version",
)
# With these, a GPU may have other options than its generic.
_BY_NAME = ("-Xarch_gfx", "@", "--config")
# These act only through the text. Any other option may change the code.
_IN_THE_TEXT = ("-D", "-I", "-idirafter", "-include", "-iquote", "-isystem")
# Their line numbers count the predefined macros.
_BUILT_IN_MARKER = re.compile(rb'\n# \d+ "<.*')


def _options_for_the_code(words: list[str]) -> list[str]:
    return [
        word
        for before, word in zip(["", *words], words)
        if not word.startswith(_IN_THE_TEXT) and before not in _IN_THE_TEXT
    ]


def _digest(member: Member, *, as_generic: bool) -> bytes | None:
    """Stands for the program, or is None if it cannot be shared."""
    unit = member.unit
    if any(word.startswith(_BY_NAME) for word in unit.toolchain_options + unit.copts):
        return None
    done = run_clang(member.command("-w", "-E", "-o", "-", as_generic=as_generic))
    if done.returncode or any(word in done.stdout for word in _ASKS_LATER):
        return None
    text = _BUILT_IN_MARKER.sub(b"", done.stdout)
    # Each GPU has its own copy of a generated file. A header's is in the text, so its path does not
    # count. Any other may differ unseen.
    text = re.sub(rb'(\n# \d+ "(?:\./)?)' + re.escape(member.bin_dir), rb"\1", text)
    options = json.dumps(_options_for_the_code(unit.copts))
    return hashlib.sha256(options.encode() + text).digest()


def run(request: dict[str, Any]) -> int:
    members = members_of(request)
    by_digest: dict[bytes | None, list[str]] = {}
    for member in members.values():
        by_digest.setdefault(_digest(member, as_generic=False), []).append(member.id)

    groups = []
    for digest, ids in by_digest.items():
        # The text differs for the generic if the source tests for a builtin that the generic lacks.
        if digest and len(ids) > 1 and digest == _digest(members[ids[0]], as_generic=True):
            groups.append(ids)
        else:
            groups += [[each] for each in ids]
    with open(request["output"], "w") as file:
        json.dump(groups, file)
    return 0
