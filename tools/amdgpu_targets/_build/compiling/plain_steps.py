"""The two commands that plain clang runs for a GPU, and for which GPUs they are equal."""

from __future__ import annotations

import os
from typing import NamedTuple

from ..clang import driver_jobs
from ..requests import Group
from .known_options import (
    LIBRARY,
    OBJECT,
    OUTPUT,
    against_two_stages,
    is_for_the_text,
    options_of,
)

_PROCESSOR_OF_LINK = "-plugin-opt=mcpu="
_ISA_LIBRARY = "oclc_isa_version_"


class Steps(NamedTuple):
    id: str
    compiler: list[str]
    """`clang -cc1` and its options, without its action and its files."""
    linker: list[str]
    """The options of lld, with `OBJECT` and `OUTPUT` for its files."""

    @property
    def processor(self) -> str:
        return self.id.partition(":")[0]

    @property
    def triple(self) -> str:
        """From clang 24 on, it names the processor."""
        return self.compiler[self.compiler.index("-triple") + 1]

    @property
    def unknown_options(self) -> list[str]:
        return against_two_stages(self.compiler, self.linker)

    @property
    def is_optimized(self) -> bool:
        levels = [option[0] for option in options_of(self.compiler) if option[0].startswith("-O")]
        return levels[-1:] not in ([], ["-O0"])

    def but_for_the_gpu(self) -> tuple[str, ...]:
        """Both commands, without the places where the driver itself names the processor."""
        isa = f"{_ISA_LIBRARY}{self.processor.removeprefix('gfx')}.bc"
        own = {"-triple": self.triple, "-target-cpu": self.processor}
        words = []
        for option in options_of(self.compiler):
            if own.pop(option[0], None) == option[-1]:
                option = option[:1]
            elif option[0] == LIBRARY and os.path.basename(option[1]) == isa:
                option = [LIBRARY, os.path.dirname(option[1])]
            words += option
        linker = list(self.linker)
        linker.remove(_PROCESSOR_OF_LINK + self.processor)
        return (*words, *linker)

    def halves(self) -> tuple[list[str], list[str]]:
        """The front end's command, and the back end's options.

        A device library gets its attributes from the language options, so the front end links all
        but those that start with the one that names the GPU. They are only constants.
        """
        front, back, is_late = [self.compiler[0]], [], False
        for option in options_of(self.compiler):
            is_library = option[0] == LIBRARY
            is_late = is_late or (is_library and _ISA_LIBRARY in option[1])
            if not (is_library and is_late):
                front += option
            if is_late if is_library else not is_for_the_text(option):
                back += option
        # Clang cannot read IR as text while it discards names.
        return front, [word for word in back if word != "-discard-value-names"]


def _steps(target_id: str, compiler: list[str], linker: list[str]) -> Steps:
    files = {compiler[-4]: OBJECT, linker[linker.index("-o") + 1]: OUTPUT}
    options = [word for word in compiler[:-5] if word != "-emit-obj"]
    return Steps(target_id, options, [files.get(word, word) for word in linker[1:]])


def _is_usual(compiler: list[str], linker: list[str]) -> bool:
    return "-emit-obj" in compiler and compiler[-5:-1:2] == ["-o", "-x"] and "-o" in linker


def ask_driver(group: Group) -> tuple[list[list[Steps]], bytes]:
    """Takes plain clang's work apart.

    Returns:
        The steps, grouped where they are equal but for the GPU, or none if clang takes other steps
        than a compile and a link; and the driver's warnings.
    """
    first, *others = group.twins
    jobs, warnings = driver_jobs([*group.command(first), *(f"--offload-arch={o}" for o in others)])
    pairs = [pair for pair in zip(jobs[::2], jobs[1::2]) if _is_usual(*pair)]
    equal: dict[tuple[str, ...], list[Steps]] = {}
    for target_id in group.twins:
        own = [pair for pair in pairs if _PROCESSOR_OF_LINK + target_id.split(":")[0] in pair[1]]
        if len(own) != 1 or len(jobs) != 2 * len(group.twins):
            return [], b""
        steps = _steps(target_id, *own[0])
        equal.setdefault(steps.but_for_the_gpu(), []).append(steps)
    return list(equal.values()), warnings
