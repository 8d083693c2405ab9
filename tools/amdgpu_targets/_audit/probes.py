"""Gets a processor's facts out of clang, by compiling small programs for it."""

import re
from collections.abc import Collection, Mapping
from itertools import product
from typing import Any, NamedTuple

from .._clang import TRIPLE, Clang, Result
from .._errors import TargetError
from .._formats.code_object import split_flags
from .._formats.elf import read_header
from .._formats.resources import ROUNDS_UP_SINCE, waves_by_vgprs
from .._table.processor import SETTINGS

_ISA_SYMBOLS = ("number", "minor", "stepping")
_ALL_SGPRS = 106  # s105 is the last that an instruction can name
_SUBARCH_TRIPLES_SINCE = 24  # which warns that code generation will need them
_BANKED_VGPRS = "1024-addressable-vgprs"


def _kernel(body: str = "", attributes: str = '"amdgpu-flat-work-group-size"="1,256"') -> str:
    return f"define amdgpu_kernel void @k() {attributes} {{\n{body}\nret void\n}}\n"


def _clobber(*registers: str) -> str:
    return "\n".join(f'call void asm sideeffect "", "~{{{name}}}"()' for name in registers)


def _with_lds(size: int) -> str:
    array = f"@lds = addrspace(3) global [{size} x i8] poison\n"
    return array + _kernel("store volatile i8 1, ptr addrspace(3) @lds")


def _number(pattern: str, text: str, default: int = 0) -> int:
    found = re.search(pattern, text)
    return int(found[1]) if found else default


def _occupancies(assembly: str) -> list[int]:
    return list(map(int, re.findall(r"; Occupancy: (\d+)", assembly)))


def _enabled(result: Result) -> set[str]:
    listed = re.search(r'"target-features"="([^"]*)"', result.text)
    return {item[1:] for item in listed[1].split(",") if item[0] == "+"} if listed else set()


def without_waves(features: Collection[str]) -> frozenset[str]:
    """Wave sizes have a column of their own."""
    return frozenset(name for name in features if not name.startswith("wavefrontsize"))


def all_features(clang: Clang) -> set[str]:
    """Every front-end feature, which is what SPIR-V gets."""
    args = ("-cc1", "-triple", "spirv64-amd-amdhsa", "-emit-llvm", "-o", "-", "-")
    return _enabled(clang.run(*args, source="void f(void) {}"))


def chosen_processor(clang: Clang, *args: str) -> str | None:
    """The primary name of the processor that some options select."""
    macros = clang.run("--no-default-config", "-nogpulib", *args, "-dM", "-E", "-xc", "-").text
    found = re.search(r'__amdgcn_target_id__ "(.*)"', macros)
    return found[1] if found else None


class FeatureNames(NamedTuple):
    """The features to ask about."""

    front_end: Collection[str]
    by_builtin: Mapping[str, str]
    back_end: Collection[str]


class Probe:
    """One processor under one clang."""

    def __init__(self, clang: Clang, name: str) -> None:
        self.clang = clang
        self.name = name
        self.triple = TRIPLE
        if clang.llvm >= _SUBARCH_TRIPLES_SINCE:
            self.triple = self._driver(name, "-print-effective-triple").text.strip()

    def cc1(self, language: str, source: str, *args: str) -> Result:
        target = ("-triple", self.triple, "-target-cpu", self.name)
        version = ("-mllvm", "--amdhsa-code-object-version=6")
        return self.clang.run(
            "-cc1", *target, *version, *args, "-x", language, "-o", "-", "-", source=source
        )

    def _driver(self, target_id: str, *args: str, source: str = "") -> Result:
        target = (f"--target={TRIPLE}", f"-mcpu={target_id}", "-mcode-object-version=6")
        return self.clang.run(
            "--no-default-config", "-nogpulib", *target, *args, "-", source=source
        )

    def _c_with(self, features: Collection[str]) -> Result:
        args = (arg for name in features for arg in ("-target-feature", f"+{name}"))
        return self.cc1("c", "void f(void) {}", "-emit-llvm", *args)

    def facts(self, names: FeatureNames, backend: frozenset[str]) -> dict[str, Any]:
        """Facts by their key in the table. `backend` is all that the back end gives it."""
        facts = {
            **self._elf_facts(),
            **self._kernel_facts(),
            **self._register_file(),
            **self._limits(banked=_BANKED_VGPRS in backend),
            "isa_version": self._isa_version(),
            "features": self._features(names.front_end) | self._with_builtin(names.by_builtin),
            "backend_features": backend.intersection(names.back_end),
        }
        if self.clang.llvm >= ROUNDS_UP_SINCE:
            # One workgroup can address all of a unit's LDS, or half of it.
            factors = (2, 1) if facts["wgp_mode"] else (1, 2)
            granules = (self._lds_granule(facts["lds_bytes"] * factor) for factor in factors)
            facts["lds_granule"] = next(filter(None, granules), 0)
        return facts

    def _elf_facts(self) -> dict[str, Any]:
        result = self.cc1("ir", _kernel(), "-emit-obj")
        if not result.ok:
            raise TargetError(f"{self.clang.path} cannot compile for {self.name}: {result.errors}")
        mach, marks, version = split_flags(read_header(result.output).flags)
        facts: dict[str, Any] = {"elf_mach": mach, "generic_version": version}
        for name in SETTINGS:
            selectable = self._driver(f"{self.name}:{name}+", "-E", "-xc").ok
            facts[name] = "selectable" if selectable else "marked" if name in marks else "none"
        return facts

    def _kernel_facts(self) -> dict[str, Any]:
        assembly = self.cc1("ir", _kernel(), "-O1", "-S").text
        default = _number(r"\.wavefront_size: +(\d+)", assembly)
        others = (s for s in (32, 64) if s != default and self._c_with([f"wavefrontsize{s}"]).ok)
        return {
            "wave_sizes": (default, *others),
            "wgp_mode": "workgroup_processor_mode" in assembly,
            "max_waves_per_eu": _number(r"; Occupancy: (\d+)", assembly),
        }

    def _register_file(self) -> dict[str, Any]:
        """Finds the size and the step that explain how occupancy falls as VGPRs grow."""
        counts = range(25, 256, 8)
        source = "".join(_kernel(_clobber(f"v{n - 1}")).replace("@k", f"@k{n}") for n in counts)
        assembly = self.cc1("ir", source, "-S").text
        waves = _occupancies(assembly)
        fitting = (
            (total, granule)
            for total, granule in product(range(256, 4097, 256), range(4, 65, 4))
            if waves == [min(waves[0], waves_by_vgprs(n, total, granule)) for n in counts]
        )
        total, granule = next(fitting, (0, 0))
        blocks = int(re.findall(r"; VGPRBlocks: (\d+)", assembly)[-1]) + 1
        return {"vgpr_total": total, "vgpr_granule": granule, "vgpr_block": round(256 / blocks)}

    def _lds_granule(self, shared: int) -> int:
        """Finds the step at which one more byte of LDS costs a workgroup, of the `shared` bytes."""
        counts = (3, 5, 6, 7)
        edges = {g: [shared // n // g * g for n in counts] for g in range(256, 2049, 256)}
        sizes = sorted({edge + more for some in edges.values() for edge in some for more in (0, 1)})
        source = "".join(_with_lds(size).replace("@", f"@s{size}") for size in sizes)
        waves = dict(zip(sizes, _occupancies(self.cc1("ir", source, "-S").text), strict=True))

        def fits(step: int) -> bool:
            for_each_group = {waves[e] / n for e, n in zip(edges[step], counts, strict=True)}
            return len(for_each_group) == 1 and all(waves[e] > waves[e + 1] for e in edges[step])

        # All edges of the true step may also be edges of a smaller one.
        return max(filter(fits, edges), default=0)

    def _limits(self, banked: bool) -> dict[str, Any]:
        """Asks for too much, and reads the limit from the error."""
        lds = self.cc1("ir", _with_lds(1 << 20), "-S")
        sgprs = self.cc1("ir", _kernel(_clobber("s105")), "-S")
        vgprs = self.cc1("ir", _kernel(_clobber("v255", "a255")), "-S").text
        limit = r"exceeds limit \((\d+)\)"
        return {
            "lds_bytes": _number(limit, lds.errors),
            "sgpr_addressable": _number(limit, sgprs.errors, _ALL_SGPRS),
            # Inline assembly cannot name a register in the upper banks.
            "vgpr_addressable": 1024 if banked else _number(r"; NumVgprs: (\d+)", vgprs),
            "agpr_addressable": _number(r"; NumAgprs: (\d+)", vgprs),
        }

    def _isa_version(self) -> str:
        source = "".join(f".byte .amdgcn.gfx_generation_{part}\n" for part in _ISA_SYMBOLS)
        marked = f'.ascii "ISA="\n{source}'
        output = self._driver(self.name, "-c", "-xassembler", "-o", "-", source=marked).output
        return ".".join(map(str, output.partition(b"ISA=")[2][: len(_ISA_SYMBOLS)]))

    def _features(self, names: Collection[str]) -> frozenset[str]:
        found = _enabled(self._c_with([]))
        if not found:
            # From LLVM 23 on, the attribute holds only what differs from the processor's own.
            found = set(names) - _enabled(self._c_with(names))
        return without_waves(found)

    def _with_builtin(self, builtins: Mapping[str, str]) -> set[str]:
        source = "".join(
            f"#if __has_builtin({b})\n{name}\n#endif\n" for name, b in builtins.items()
        )
        return set(self.cc1("c", source, "-E", "-P").text.split())
