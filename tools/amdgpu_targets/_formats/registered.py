"""The kernels and variables that a HIP source's host half needs in each GPU's code object.

Clang's host code registers them by name. HIP looks up a kernel when it is first launched, a
variable when host code first passes it to HIP, and a `__managed__` variable at start-up. It aborts
if the code object lacks the name.

Clang also registers variables that it rightly leaves out of the device code, such as unused ones
and constants that it has folded. So a variable, texture or surface counts only if it is not
`const`, and a function of the same source refers to it. An `extern` declaration registers nothing.

The names come from relocations, and no instruction is decoded. The host compile must
- write an x86-64 ELF object with its local symbols. For -flto, add -ffat-lto-objects, or skip this.
- have -fdata-sections. Without it, a reference to a local variable cannot be told from one to its
  neighbour, so such variables are left out. Kernels and `__managed__` variables never are.
"""

from __future__ import annotations

import re
import struct
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .._errors import TargetError
from . import elf
from .code_object import DESCRIPTOR_SUFFIX

EM_X86_64 = 62
# R_X86_64_PC32, _PLT32, and the forms of _GOTPCREL. Each counts from the end of its four bytes.
_PC_RELATIVE = {2, 4, 9, 41, 42, 43}

_REGISTERING = ("__hip_module_ctor", "__hip_register_globals")
# These touch a variable whether or not the program uses it.
_NOT_USES = (*_REGISTERING, "__cxx_global_var_init", "_GLOBAL__sub_I_", "__tysan_")
# With -fgpu-rdc, the device's name for something `static` has a suffix that the host's lacks.
_UNIQUE_SUFFIX = re.compile(r"\.(static|intern)\.\w+$")

# llvm::offloading::EntryTy, which clang's new driver writes in place of calls.
_ENTRIES_SECTION, _ENTRY, _ENTRY_NAME_OFFSET = (
    "llvm_offload_entries",
    struct.Struct("<10xHI40x"),
    24,
)
_ENTRY_OF_HIP, _ENTRY_IS_EXTERN = 4, 8


class Registered(NamedTuple):
    name: str
    """Mangled, as the code object has it."""
    is_kernel: bool


class _Place(NamedTuple):
    section: int
    offset: int


class _HostObject:
    def __init__(self, file: elf.Elf) -> None:
        self._file = file
        self._symbols = _symbols_of(file)
        self._relocations = dict(file.relocations_with_addends())
        self._contents: dict[int, bytes] = {}
        defined = [s for s in self._symbols if 0 < s.section < len(file.sections)]
        self.objects = {s.name: s for s in defined if s.type == elf.STT_OBJECT}
        self._functions = sorted(
            (s.section, s.value, s.name) for s in defined if s.type == elf.STT_FUNC
        )

    def _bytes(self, index: int) -> bytes:
        if index not in self._contents:
            region = self._file.region(self._file.section(index), "an ELF section")
            self._contents[index] = region.peek(0, region.size)
        return self._contents[index]

    def _flags(self, index: int) -> int:
        return self._file.sections[index].flags if index < len(self._file.sections) else 0

    def _target(self, relocation: elf.RelocationWithAddend) -> _Place:
        symbol = self._symbols[relocation.symbol]
        bias = 4 if relocation.type in _PC_RELATIVE else 0
        return _Place(symbol.section, symbol.value + relocation.addend + bias)

    def _function_at(self, place: _Place) -> str:
        after = bisect_right(self._functions, (place.section, place.offset + 1))
        section, _, name = self._functions[after - 1] if after else (None, 0, "")
        return name if section == place.section else ""

    def _in_code(self) -> Iterator[tuple[str, elf.RelocationWithAddend]]:
        for index, relocations in self._relocations.items():
            if self._flags(index) & elf.SHF_EXECINSTR:
                for relocation in relocations:
                    yield self._function_at(_Place(index, relocation.offset)), relocation

    def symbol_for(self, device_name: str) -> elf.Symbol | None:
        return self.objects.get(_UNIQUE_SUFFIX.sub("", device_name))

    def _string_at(self, place: _Place) -> str:
        data = self._bytes(place.section)
        return data[place.offset : data.find(b"\0", place.offset)].decode(errors="replace")

    def names_in_calls(self) -> set[str]:
        """The strings that registration refers to. A sanitizer may add some that are not names."""
        access = elf.SHF_ALLOC | elf.SHF_WRITE | elf.SHF_EXECINSTR
        places = {self._target(r) for f, r in self._in_code() if f.startswith(_REGISTERING)}
        strings = {
            place: self._string_at(place)
            for place in places
            if self._flags(place.section) & access == elf.SHF_ALLOC
        }
        # It also refers to the `const` variables themselves.
        for symbol in filter(None, map(self.symbol_for, list(strings.values()))):
            strings.pop(_Place(symbol.section, symbol.value), None)
        return set(strings.values())

    def names_in_entries(self) -> Iterator[str]:
        for index, relocations in self._relocations.items():
            if self._file.name_of(self._file.section(index)) == _ENTRIES_SECTION:
                for relocation in relocations:
                    start = relocation.offset - _ENTRY_NAME_OFFSET
                    if start % _ENTRY.size == 0:
                        kind, flags = _ENTRY.unpack_from(self._bytes(index), start)
                        if kind == _ENTRY_OF_HIP and not flags & _ENTRY_IS_EXTERN:
                            yield self._string_at(self._target(relocation))

    def kernel_handles(self) -> set[_Place]:
        """Under a kernel's name, the host has a pointer to the function that launches it."""
        return {
            _Place(index, relocation.offset)
            for index, relocations in self._relocations.items()
            if not self._flags(index) & elf.SHF_EXECINSTR
            for relocation in relocations
            if "__device_stub__" in self._function_at(self._target(relocation))
        }

    def used_variables(self) -> set[str]:
        """The variables that are not `const`, and that a function is sure to refer to."""
        indexes = {
            r.symbol for function, r in self._in_code() if not function.startswith(_NOT_USES)
        }
        used = [self._symbols[index] for index in indexes]
        names = {s.name for s in used}
        sections = {s.section for s in used if s.type == elf.STT_SECTION}
        sharers = Counter(s.section for s in self.objects.values())
        return {
            s.name
            for s in self.objects.values()
            if s.name in names or (s.section in sections and sharers[s.section] == 1)
            if self._flags(s.section) & elf.SHF_WRITE
            and ".rel.ro" not in self._file.name_of(self._file.section(s.section))
        }


def _symbols_of(file: elf.Elf) -> list[elf.Symbol]:
    """An object with very many sections keeps their high indexes in a table of their own."""
    symbols = file.symbols()
    table = next((s for s in file.sections if s.type == elf.SHT_SYMTAB_SHNDX), None)
    if not table:
        return symbols
    data = file.region(table, "an ELF symbol table").read(0, 4 * len(symbols), "an ELF section")
    return [
        symbol._replace(section=index) if symbol.section == elf.SHN_XINDEX else symbol
        for symbol, (index,) in zip(symbols, struct.iter_unpack("<I", data))
    ]


def registered_names(host_object: elf.Elf) -> list[Registered]:
    """What a host half registers and needs, sorted by name."""
    if (host_object.header.machine, host_object.header.type) != (EM_X86_64, elf.ET_REL):
        raise TargetError(
            "the names that HIP registers can be read only from an x86-64 object file"
        )
    host = _HostObject(host_object)
    names = {*host.names_in_calls(), *host.names_in_entries()}
    if not names:
        return []
    handles, used = host.kernel_handles(), host.used_variables()
    found = []
    for name in sorted(names):
        symbol = host.symbol_for(name)
        if not symbol:
            # The halves mangle a few types differently, so a kernel's names can differ.
            if name.startswith("_Z"):
                found.append(Registered(name, is_kernel=True))
        elif _Place(symbol.section, symbol.value) in handles:
            found.append(Registered(name, is_kernel=True))
        elif symbol.name in used or f"{symbol.name}.managed" in host.objects:
            found.append(Registered(name, is_kernel=False))
    return found


def missing_names(names: Iterable[Registered], code_object: elf.Elf) -> list[Registered]:
    """Those that HIP would not find in a linked code object."""
    defined = {
        symbol.name
        for table in (elf.SHT_DYNSYM, elf.SHT_SYMTAB)
        for symbol in code_object.defined_globals(table)
        if symbol.type == elf.STT_OBJECT
    }
    return [n for n in names if defined.isdisjoint((n.name, n.name + DESCRIPTOR_SUFFIX))]
