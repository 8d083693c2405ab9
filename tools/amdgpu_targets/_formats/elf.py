"""ELF headers, sections, symbols, relocations and notes. No stated size is trusted."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from .._errors import TargetError
from .region import Region, check_apart, truncated

MAGIC = b"\x7fELF"
HEADER_SIZE = 64
MAX_SECTIONS = 1_000_000
MAX_TABLE_BYTES = 1 << 28
_LONGEST_NAME = 256
_LONGEST_RUN_PATH = 1 << 20
_MOST_SHARING = 64
_DT_NEEDED, _DT_RPATH, _DT_RUNPATH = 1, 15, 29

EM_AMDGPU = 224
ET_REL = 1
SHT_SYMTAB, SHT_RELA, SHT_NOTE, SHT_NOBITS, SHT_REL, SHT_DYNSYM = 2, 4, 7, 8, 9, 11
SHF_ALLOC = 2
SHT_DYNAMIC = 6
STB_LOCAL, STB_WEAK = 0, 2
STT_OBJECT, STT_FUNC, STT_SECTION = 1, 2, 3
SHN_UNDEF, SHN_XINDEX = 0, 0xFFFF


class Header(NamedTuple):
    is_64_bit: bool
    byte_order: str
    """As `struct` writes it."""
    os_abi: int
    abi_version: int
    type: int
    machine: int
    flags: int
    section_offset: int
    section_size: int
    section_count: int
    names_index: int

    @property
    def table_end(self) -> int:
        """Linkers put the section table last, so this is where a file ends."""
        return self.section_offset + self.section_count * self.section_size

    def check_size(self, size: int) -> None:
        if self.table_end > size:
            raise truncated("an ELF section table")


class Section(NamedTuple):
    name_offset: int
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int


class Symbol(NamedTuple):
    name: str
    binding: int
    type: int
    section: int
    value: int
    size: int


class Relocation(NamedTuple):
    section: int
    """The index of the section that is patched."""
    offset: int
    symbol: int


def read_header(data: bytes) -> Header:
    if len(data) < HEADER_SIZE:
        raise truncated("an ELF header")
    if data[4] not in (1, 2) or data[5] not in (1, 2):
        raise TargetError("an ELF header is damaged")
    is_64_bit, order = data[4] == 2, "<" if data[5] == 1 else ">"
    form = order + ("HH20xQI6xHHH" if is_64_bit else "HH12xII6xHHH")
    kind, machine, offset, flags, *table = struct.unpack_from(form, data, 16)
    return Header(is_64_bit, order, data[7], data[8], kind, machine, flags, offset, *table)


def _rows(form: str, data: bytes) -> Iterator[tuple[int, ...]]:
    return struct.iter_unpack(form, data[: len(data) - len(data) % struct.calcsize(form)])


def _string_at(strings: bytes, offset: int) -> str:
    end = strings.find(b"\0", offset)
    return strings[offset : end if end >= 0 else None].decode(errors="replace")


class Elf:
    """An ELF file. Symbols, relocations and notes are read in AMDGPU's layout: 64-bit LSB."""

    def __init__(self, file: Region) -> None:
        self.file = file
        self.header = read_header(file.peek(0, HEADER_SIZE))

    @cached_property
    def sections(self) -> list[Section]:
        header = self.header
        if not header.section_offset:
            return []
        form = header.byte_order + ("IIQQQQII16x" if header.is_64_bit else "IIIIIIII8x")

        def first(count: int) -> list[Section]:
            size = count * struct.calcsize(form)
            data = self.file.read(header.section_offset, size, "the ELF section table")
            return list(map(Section._make, _rows(form, data)))

        # A count that does not fit in the header is kept in section 0.
        count = header.section_count or first(1)[0].size
        if count > MAX_SECTIONS:
            raise TargetError(f"it states {count} ELF sections; the limit is {MAX_SECTIONS}")
        return first(count)

    def section(self, index: int) -> Section:
        if index >= len(self.sections):
            raise TargetError(f"it refers to ELF section {index}, which it lacks; it is damaged")
        return self.sections[index]

    def region(self, section: Section, what: str) -> Region:
        return self.file.part(section.offset, section.size, what)

    def _table(self, section: Section, what: str) -> bytes:
        region = self.region(section, what)
        if region.size > MAX_TABLE_BYTES:
            raise TargetError(f"{what} has {region.size} bytes; the limit is {MAX_TABLE_BYTES}")
        return region.peek(0, region.size)

    @cached_property
    def _section_names(self) -> bytes:
        index = self.header.names_index
        strings = self.section(self.sections[0].link if index == SHN_XINDEX else index)
        return self._table(strings, "the ELF section names")

    def name_of(self, section: Section) -> str:
        """Its name, or the start of a very long one."""
        name = self._section_names[section.name_offset : section.name_offset + _LONGEST_NAME]
        return name.partition(b"\0")[0].decode(errors="replace")

    def find_section(self, name: str) -> Section | None:
        return next((s for s in self.sections if self.name_of(s) == name), None)

    def _symbols(self, table_type: int, is_all: bool) -> Iterator[Symbol]:
        table = next((s for s in self.sections if s.type == table_type), None)
        if not table:
            return
        strings = self._table(self.section(table.link), "an ELF string table")
        rows = _rows("<IBxHQQ", self._table(table, "an ELF symbol table"))
        # Names may share their ends, but not so much that reading them all is slow.
        budget = _MOST_SHARING * len(strings) + (1 << 20)
        for offset, info, section, value, size in rows:
            if is_all or (info >> 4 != STB_LOCAL and section != SHN_UNDEF):
                name = _string_at(strings, offset)
                if (budget := budget - len(name)) < 0:
                    raise TargetError("its symbols' names overlap; it is damaged")
                yield Symbol(name, info >> 4, info & 15, section, value, size)

    def symbols(self, table_type: int = SHT_SYMTAB) -> list[Symbol]:
        """The rows of `.symtab` or `.dynsym`, or none if the file lacks that table."""
        return list(self._symbols(table_type, is_all=True))

    def defined_globals(self, table_type: int = SHT_SYMTAB) -> Iterator[Symbol]:
        """The symbols that it defines and does not hide."""
        return self._symbols(table_type, is_all=False)

    def relocations(self) -> Iterator[Relocation]:
        forms = {SHT_REL: "<Q4xI", SHT_RELA: "<Q4xI8x"}
        for section in self.sections:
            if section.type in forms:
                for row in _rows(forms[section.type], self._table(section, "ELF relocations")):
                    yield Relocation(section.info, *row)

    def unresolved(self) -> Iterator[str]:
        """The symbols that loading has to patch in, and that the file does not define."""
        tables = [s for s in self.sections if s.type == SHT_RELA and s.flags & SHF_ALLOC]
        check_apart((table.size for table in tables), self.file.size, "its ELF relocations")
        for table in tables:
            symbols = self.section(table.link)
            indexes = {
                index for (index,) in _rows("<12xI8x", self._table(table, "ELF relocations"))
            }
            for index in sorted(indexes - {0}):
                row = self.region(symbols, "an ELF symbol table").read(24 * index, 8, "a symbol")
                name, section = struct.unpack("<I2xH", row)
                if section == SHN_UNDEF:
                    strings = self.region(self.section(symbols.link), "an ELF string table")
                    yield _string_at(strings.peek(name, _LONGEST_NAME), 0)

    def needed_libraries(self) -> Iterator[str]:
        return self._dynamic_texts({_DT_NEEDED}, _LONGEST_NAME)

    def run_paths(self) -> list[str]:
        texts = islice(self._dynamic_texts({_DT_RPATH, _DT_RUNPATH}, _LONGEST_RUN_PATH), 2)
        return [folder for text in texts for folder in text.split(":")]

    def _dynamic_texts(self, tags: set[int], longest: int) -> Iterator[str]:
        dynamic = next((s for s in self.sections if s.type == SHT_DYNAMIC), None)
        if dynamic and self.header.is_64_bit:
            strings = self.region(self.section(dynamic.link), "an ELF string table")
            rows = _rows(self.header.byte_order + "QQ", self._table(dynamic, "the dynamic section"))
            for offset in dict.fromkeys(value for tag, value in rows if tag in tags):
                yield _string_at(strings.peek(offset, longest), 0)

    def dynamic_strings(self) -> bytes:
        dynamic = next((s for s in self.sections if s.type == SHT_DYNAMIC), None)
        return self._table(self.section(dynamic.link), "an ELF string table") if dynamic else b""

    def has_segments(self) -> bool:
        return any(self.file.peek(56, 2))

    def notes(self, owner: bytes, note_type: int) -> Iterator[bytes]:
        sections = [section for section in self.sections if section.type == SHT_NOTE]
        check_apart((section.size for section in sections), self.file.size, "its ELF notes")
        for section in sections:
            data = self._table(section, "an ELF note")
            position = 0
            while position + 12 <= len(data):
                name_size, size, found_type = struct.unpack_from("<III", data, position)
                start = position + 12 + name_size + -name_size % 4
                if start + size > len(data):
                    raise truncated("an ELF note")
                if (data[position + 12 : start].rstrip(b"\0"), found_type) == (owner, note_type):
                    yield data[start : start + size]
                position = start + size + -size % 4

    def bytes_of(self, symbol: Symbol, size: int) -> bytes:
        """The first bytes of what a symbol names."""
        section = self.section(symbol.section)
        offset = symbol.value - section.address
        if offset < 0:
            raise TargetError(f"the symbol {symbol.name} is outside its section; it is damaged")
        return self.region(section, "an ELF section").read(offset, size, symbol.name)
