"""Checks that clang's front end tells GPUs that share work apart only by their names."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import cache
from typing import Any, NamedTuple

from .._clang import TRIPLE, Clang
from .._table.processor import SETTINGS

_NAME_MACROS = ("__amdgcn_processor__", "__amdgcn_target_id__")
# A GPU gets one for each setting in its target ID. A generic gets none, by a fault of clang.
_SETTING_MACROS = frozenset(f"__amdgcn_feature_{name}__" for name in SETTINGS)
_DEFINITION = re.compile(r"^#define (\w+)(.*)", re.MULTILINE)
_DRIVERS_FEATURE = re.compile(r"-target-feature \S+")


class Mode(NamedTuple):
    """What a build chooses beside the processor."""

    language: str
    settings: str = ""
    """The end of a target ID, such as `:xnack+`."""
    wave64: bool = False

    def options(self, processor: str) -> list[str]:
        target_id = processor + self.settings
        options = ["-x", self.language]
        if self.language == "hip":
            options += ["--offload-device-only", "-nogpuinc", f"--offload-arch={target_id}"]
        else:
            options += [f"--target={TRIPLE}", f"-mcpu={target_id}"]
        if self.language == "cl":
            options.append("-cl-std=CL2.0")
        if self.wave64:
            options.append("-mwavefrontsize64")
        return options

    def __str__(self) -> str:
        return self.language + self.settings + (" wave64" if self.wave64 else "")


class Macros:
    """The predefined macros of one clang, and the features that its driver adds."""

    def __init__(self, clang: Clang) -> None:
        self._clang = clang
        self._predefined = cache(self._preprocess)

    def _preprocess(self, processor: str, mode: Mode) -> set[tuple[str, str]]:
        common = ("--no-default-config", "-nogpulib", "-mcode-object-version=6")
        result = self._clang.run(*common, *mode.options(processor), "-v", "-dM", "-E", "-")
        if not result.ok:
            return {(f"an error for {processor}", "")}
        names = (*_NAME_MACROS, f"__{processor.replace('-', '_')}__")
        macros = {found for found in _DEFINITION.findall(result.text) if found[0] not in names}
        return macros | {(option, "") for option in _DRIVERS_FEATURE.findall(result.errors)}

    def differing(self, one: str, other: str, mode: Mode) -> set[str]:
        """All that differ between two processors, but for the macros that name them."""
        return {name for name, _ in self._predefined(one, mode) ^ self._predefined(other, mode)}


class FrontEnds:
    """Compares processors under one clang. Each method yields what speaks against sharing."""

    def __init__(self, clang: Clang, probed: Callable[[str], dict[str, Any]]) -> None:
        self._macros = Macros(clang)
        self._probed = probed

    def _changed_mode(self, one: str, other: str) -> Mode:
        """HIP, with every choice that both processors have set against its default."""
        both = (self._probed(one), self._probed(other))
        selectable = [name for name in SETTINGS if all(p[name] == "selectable" for p in both)]
        settings = "".join(f":{name}+" for name in selectable)
        return Mode("hip", settings, wave64=all(p["wave_sizes"] == (32, 64) for p in both))

    def _other_macros(
        self, one: str, other: str, languages: Collection[str], known: Collection[str] = ()
    ) -> Iterator[str]:
        for mode in sorted({*map(Mode, languages), self._changed_mode(one, other)}):
            if differing := self._macros.differing(one, other, mode).difference(known):
                yield f"in {mode}, other macros ({', '.join(sorted(differing))})"

    def fold_differences(self, member: str, generic: str) -> Iterator[str]:
        yield from self._other_macros(member, generic, ("c", "cl", "hip"), _SETTING_MACROS)

    def group_differences(self, gpu: str, first: str) -> Iterator[str]:
        yield from self._other_macros(gpu, first, ("hip",))
        if differing := self._probed(gpu)["features"] ^ self._probed(first)["features"]:
            yield f"other features ({', '.join(sorted(differing))})"
